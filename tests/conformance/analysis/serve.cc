// serve FITTED [KEPT...] prints each kept frame, and then the result for each
// row on standard input. All are lines of JSON.

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace {

using Json = nlohmann::json;

Json ToJson(const Array& array) {
  Json rows = Json::array();
  for (size_t row = 0; row < array.rows(); ++row) {
    Json items = Json::array();
    for (size_t i = array.Begin(row); i < array.End(row); ++i) {
      items.push_back(array.IsNull(i)                    ? Json()
                      : array.type().kind == Kind::kText ? Json(array.Text(i))
                      : array.type().kind == Kind::kNumber
                          ? Json(array.numbers()[i])
                          : Json(array.integers()[i]));
    }
    rows.push_back(array.type().list ? items : items[0]);
  }
  return rows;
}

template <typename T>
Json Output(const Row& row, const Field& field) {
  const auto to_json = [](const auto& item) {
    return item ? Json(*item) : Json();
  };
  if (!field.type.list) return to_json(row.Get<T>(field.name).value());
  const auto list = row.Get<std::vector<T>>(field.name).value();
  if (!list) return nullptr;
  Json items = Json::array();
  for (size_t i = 0; i < list->size(); ++i)
    items.push_back(to_json((*list)[i]));
  return items;
}

absl::Status Serve(const std::string& path,
                   const std::vector<std::string>& kept) {
  const auto fitted = FittedTransform::Load(path);
  if (!fitted.ok()) return fitted.status();
  for (const std::string& name : kept) {
    const Frame* frame = fitted->Kept(name);
    if (!frame) return absl::NotFoundError("nothing is kept as " + name);
    Json arrays;
    for (const Array& array : *frame) arrays[array.name()] = ToJson(array);
    std::cout << arrays << '\n';
  }
  Row row(*fitted);
  for (std::string line; std::getline(std::cin, line);) {
    const Json request = Json::parse(line);
    for (const auto& [name, value] : request.items()) {
      if (value.is_null()) {
        row.SetNull(name);
      } else if (value.is_string()) {
        row.Set(name, value.get<std::string>());
      } else {
        row.Set(name, value.get<double>());
      }
    }
    if (absl::Status status = row.Run(); !status.ok()) return status;
    Json result;
    for (const Field& field : fitted->outputs()) {
      result[field.name] =
          field.type.kind == Kind::kText     ? Output<std::string>(row, field)
          : field.type.kind == Kind::kNumber ? Output<double>(row, field)
                                             : Output<int64_t>(row, field);
    }
    std::cout << result << '\n';
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace penstock::analysis

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const absl::Status status =
      penstock::analysis::Serve(argv[1], {argv + 2, argv + argc});
  if (!status.ok()) std::cerr << "error: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
