#include "penstock/runtime/analysis/formats/csv/json_lists.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

using Json = nlohmann::json;

// Stops at whatever is not a flat list, so nesting costs nothing.
class ItemReader final : public Json::json_sax_t {
 public:
  explicit ItemReader(TextArena& arena) : arena_(arena) {}

  bool null() override { return Add("", false); }
  bool boolean(bool value) override { return Add(value ? "true" : "false"); }
  bool number_integer(int64_t value) override {
    return Add(absl::StrCat(value));
  }
  bool number_unsigned(uint64_t value) override {
    return Add(absl::StrCat(value));
  }
  bool number_float(double, const std::string& text) override {
    return Add(text);
  }
  bool string(std::string& text) override { return Add(text); }
  bool start_array(size_t) override { return !std::exchange(in_list_, true); }
  bool end_array() override { return std::exchange(in_list_, false); }

  bool binary(Json::binary_t&) override { return false; }
  bool start_object(size_t) override { return false; }
  bool key(std::string&) override { return false; }
  bool end_object() override { return false; }
  bool parse_error(size_t, const std::string&,
                   const Json::exception&) override {
    return false;
  }

  std::vector<std::string_view> items;
  std::vector<uint8_t> present;

 private:
  bool Add(std::string_view text, bool is_present = true) {
    items.push_back(arena_.Copy(text));
    present.push_back(is_present);
    return in_list_;
  }

  TextArena& arena_;
  bool in_list_ = false;
};

}  // namespace

std::optional<Misfit> SplitJsonLists(const Cells& in, Buffer& out) {
  out.text.Clear();
  ItemReader reader(out.text);
  auto* offsets = out.offsets.Get<uint32_t>(in.rows + 1);
  offsets[0] = 0;
  for (size_t row = 0; row < in.rows; ++row) {
    if (in.Has(row) && !Json::sax_parse(in.Text(row), &reader)) {
      return Misfit{row, absl::StrCat(Quoted(in.Text(row)),
                                      " is not a flat list in JSON, such as "
                                      "[1, 2] or [\"a\", \"b\"]")};
    }
    offsets[row + 1] = reader.items.size();
  }
  std::ranges::copy(reader.items,
                    out.Like<std::string_view>({.rows = in.rows,
                                                .size = reader.items.size(),
                                                .offsets = offsets,
                                                .list_present = in.present}));
  std::ranges::copy(reader.present, out.Present());
  return std::nullopt;
}

std::string JsonString(std::string_view text) { return Json(text).dump(); }

}  // namespace penstock::analysis::internal
