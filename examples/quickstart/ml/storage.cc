#include "penstock/examples/quickstart/ml/storage.h"

#include <cerrno>
#include <cmath>
#include <fstream>
#include <string>

#include "absl/status/status.h"
#include "nlohmann/json.hpp"
#include "penstock/examples/quickstart/ml/softmax.h"
#include "penstock/examples/quickstart/ml/table.h"

namespace quickstart {

using Json = nlohmann::json;

static void to_json(Json& json, const Row& row) {
  json = Json::array({row.label, row.values});
}

static void from_json(const Json& json, Row& row) {
  json.at(0).get_to(row.label);
  // JSON has no NaN, so a missing value was written as null.
  for (const Json& value : json.at(1)) {
    row.values.push_back(value.is_null() ? std::nan("") : value.get<double>());
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Table, features, classes, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Softmax, features, classes, means, scales,
                                   weights)

namespace {

constexpr char kTableFormat[] = "quickstart-table/1";
constexpr char kModelFormat[] = "quickstart-softmax/1";

// A step's outputs count only once it succeeds, so nothing reads half a file.
absl::Status Write(Json json, const char* format, const std::string& path) {
  json["format"] = format;
  std::ofstream file(path);
  file << json << '\n';
  file.close();
  if (!file) return absl::ErrnoToStatus(errno, "cannot write " + path);
  return absl::OkStatus();
}

template <typename T>
absl::Status Read(const std::string& path, const char* format, T& value) {
  std::ifstream file(path);
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path);
  try {
    const Json json = Json::parse(file);
    if (json.at("format") != format) {
      return absl::InvalidArgumentError(path + " is not " + format);
    }
    json.get_to(value);
    return absl::OkStatus();
  } catch (const Json::exception& error) {
    return absl::InvalidArgumentError(path + ": " + error.what());
  }
}

}  // namespace

absl::Status Save(const Table& table, const std::string& path) {
  return Write(table, kTableFormat, path);
}

absl::Status Save(const Softmax& model, const std::string& path) {
  return Write(model, kModelFormat, path);
}

absl::Status Load(const std::string& path, Table& table) {
  return Read(path, kTableFormat, table);
}

absl::Status Load(const std::string& path, Softmax& model) {
  return Read(path, kModelFormat, model);
}

}  // namespace quickstart
