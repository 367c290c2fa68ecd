#include "penstock/compiler/plan/selector.h"

#include <cstddef>
#include <string>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/cel/expression.h"

namespace penstock::internal {
namespace {

// Returns null if `dict` has no such field.
Json FieldOrNull(const Json& dict, const std::string& name) {
  const bool has_field =
      dict.kind() == Json::Kind::kDict && dict.dict().contains(name);
  return has_field ? dict.dict().at(name) : Json();
}

}  // namespace

void SelectField(const std::string& name, const Json& fallback,
                 Binding& binding) {
  binding.fallbacks.resize(binding.fields.size());
  for (Json& outer : binding.fallbacks) {
    if (outer.kind() == Json::Kind::kNull) continue;
    const Json inner = FieldOrNull(outer, name);
    outer = inner.kind() == Json::Kind::kNull ? fallback : inner;
  }
  binding.fields.push_back(name);
  binding.fallbacks.push_back(fallback);
}

void SelectPresence(const std::string& name, Binding& binding) {
  binding.fallbacks.resize(binding.fields.size());
  for (Json& outer : binding.fallbacks) {
    if (outer.kind() == Json::Kind::kNull) continue;
    outer = FieldOrNull(outer, name).kind() != Json::Kind::kNull;
  }
  binding.fields.push_back(name);
  binding.fallbacks.emplace_back(false);
  binding.is_presence = true;
}

std::string SelectorOf(const Binding& binding) {
  if (binding.fields.empty()) return "";
  std::string tests;
  std::string value = "parseJson(string_value)";
  for (size_t i = 0; i < binding.fields.size(); ++i) {
    const std::string key = Json(binding.fields[i]).ToString();
    const std::string owner = value;
    absl::StrAppend(&value, "[", key, "]");
    if (i >= binding.fallbacks.size() ||
        binding.fallbacks[i].kind() == Json::Kind::kNull) {
      continue;
    }
    absl::StrAppend(&tests, "!(", key, " in ", owner, ") || ", value,
                    " == null ? parseJson(",
                    ir::CelString(binding.fallbacks[i].ToString()), ") : ");
  }
  return tests + (binding.is_presence ? "true" : value);
}

}  // namespace penstock::internal
