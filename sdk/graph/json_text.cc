#include "penstock/sdk/graph/json_text.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "nlohmann/json.hpp"

namespace penstock {
namespace internal {
namespace {

using Tree = nlohmann::ordered_json;

Tree ToTree(const Json& value) {
  switch (value.kind()) {
    case Json::Kind::kNull:
      return nullptr;
    case Json::Kind::kBoolean:
      return value.boolean();
    case Json::Kind::kInteger:
      return value.integer();
    case Json::Kind::kDouble:
      return value.number();
    case Json::Kind::kString:
      return value.string();
    case Json::Kind::kList: {
      Tree items = Tree::array();
      for (const Json& item : value.list()) items.push_back(ToTree(item));
      return items;
    }
    case Json::Kind::kDict:
      break;
  }
  // The keys are already distinct, so the map's linear search is passed over.
  Tree::object_t fields;
  for (const auto& [key, field] : value.dict()) {
    fields.emplace_back(key, ToTree(field));
  }
  return fields;
}

Json FromTree(const Tree& tree) {
  if (tree.is_boolean()) return tree.get<bool>();
  if (tree.is_number_unsigned()) return tree.get<uint64_t>();
  if (tree.is_number_integer()) return tree.get<int64_t>();
  if (tree.is_number()) return tree.get<double>();
  if (tree.is_string()) return tree.get<std::string>();
  if (tree.is_array()) {
    List items;
    for (const Tree& item : tree) items.push_back(FromTree(item));
    return items;
  }
  if (!tree.is_object()) return nullptr;
  Dict fields;
  for (const auto& [key, field] : tree.items()) fields[key] = FromTree(field);
  return fields;
}

}  // namespace

std::optional<Json> ParseJson(std::string_view text) {
  bool too_deep = false;
  const auto watch_depth = [&](int depth, Tree::parse_event_t, Tree&) {
    too_deep |= depth > kMaxParsedDepth;
    return !too_deep;
  };
  const Tree tree = Tree::parse(text, watch_depth, /*allow_exceptions=*/false);
  if (too_deep || tree.is_discarded()) return std::nullopt;
  return FromTree(tree);
}

}  // namespace internal

// This is not in json.cc, so that only one file includes the JSON library.
std::string Json::ToString() const {
  return internal::ToTree(*this).dump(-1, ' ', /*ensure_ascii=*/false,
                                      internal::Tree::error_handler_t::replace);
}

}  // namespace penstock
