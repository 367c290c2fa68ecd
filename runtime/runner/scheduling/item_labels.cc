#include "penstock/runtime/runner/scheduling/item_labels.h"

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::runner::internal {
namespace {

constexpr size_t kLongestValue = 32;
constexpr size_t kLongestItem = 80;

using LeafValues = std::map<std::string, const Json*>;

void AddLeaves(const Json& value, const std::string& name, LeafValues& leaves) {
  if (!value.is_object() || value.empty()) {
    leaves[name] = &value;
    return;
  }
  for (const auto& [key, field] : value.items())
    AddLeaves(field, name.empty() ? key : absl::StrCat(name, ".", key), leaves);
}

LeafValues LeavesOf(const Json& item) {
  LeafValues leaves;
  AddLeaves(item, "", leaves);
  return leaves;
}

// Long text keeps its end, since that is where paths differ.
std::string ShortText(const Json& value) {
  std::string text = ir::ParameterText(value);
  if (!value.is_string()) return text;
  if (text.size() > kLongestValue) {
    size_t start = text.size() - kLongestValue;
    // No cut may fall inside a character of UTF-8.
    while (start < text.size() &&
           penstock::internal::IsContinuationByte(text[start]))
      ++start;
    text.replace(0, start, "...");
  }
  const bool is_plain = !text.empty() && std::ranges::none_of(text, [](char c) {
    return absl::ascii_iscntrl(c) || c == ',' || c == '"' || c == '[' ||
           c == ']';
  });
  return is_plain
             ? text
             : Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

ItemLabels::ItemLabels(const Iterator& iterator, const Payload& items)
    : iterator_(iterator), items_(items) {
  if (!items.known || !items.artifacts.empty() || items.parameter.size() < 2 ||
      !ItemAt(0).is_object()) {
    return;
  }
  LeafValues shared = LeavesOf(ItemAt(0));
  const size_t count = shared.size();
  for (size_t i = 1; i < items.parameter.size() && !shared.empty(); ++i) {
    const LeafValues own = LeavesOf(ItemAt(i));
    std::erase_if(shared, [&](const auto& leaf) {
      const auto found = own.find(leaf.first);
      return found == own.end() || *found->second != *leaf.second;
    });
  }
  if (shared.size() == count) return;
  for (const auto& [name, value] : shared) shared_fields_.insert(name);
}

// The compiler may have wrapped the user's item, to number it or to index it.
const Json& ItemLabels::ItemAt(size_t index) const {
  const Json* item = &items_.parameter[index];
  if (ir::IsNumberedItem(iterator_.item_input) && item->contains("item"))
    item = &item->at("item");
  const bool is_indexed = item->size() == 2 && item->contains("item") &&
                          item->value("index", Json()) == index;
  return is_indexed ? item->at("item") : *item;
}

std::string ItemLabels::Of(size_t index) {
  if (!items_.known) return "*";
  std::vector<std::string> parts;
  if (items_.artifacts.empty()) {
    for (const auto& [name, value] : LeavesOf(ItemAt(index))) {
      if (shared_fields_.contains(name)) continue;
      parts.push_back(absl::StrCat(name.empty() ? iterator_.item_name : name,
                                   "=", ShortText(*value)));
    }
  }
  std::string text = absl::StrJoin(parts, ",");
  if (text.empty() || text.size() > kLongestItem)
    return absl::StrCat("index=", index);
  if (!hashes_.insert(std::hash<std::string>()(text)).second)
    absl::StrAppend(&text, ",index=", index);
  return text;
}

}  // namespace penstock::runner::internal
