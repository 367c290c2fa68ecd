#include "penstock/tools/history/fields.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace penstock::history {
namespace {

constexpr size_t kMaxItemsApart = 8;

bool IsShortListOfStructs(const nlohmann::json& value) {
  return value.is_array() && !value.empty() && value.size() <= kMaxItemsApart &&
         std::all_of(value.begin(), value.end(),
                     [](const auto& item) { return item.is_object(); });
}

}  // namespace

void AddFields(const std::string& name, const nlohmann::json& value,
               Fields& fields) {
  if (value.is_object() && !value.empty()) {
    for (const auto& [key, field] : value.items()) {
      // Quotes tell the key "a.b" from the field b of the key "a".
      const bool is_plain = key.find_first_of(".[") == key.npos;
      AddFields(absl::StrCat(name, ".", is_plain ? key : JsonText(key)), field,
                fields);
    }
  } else if (IsShortListOfStructs(value)) {
    for (size_t i = 0; i < value.size(); ++i)
      AddFields(absl::StrCat(name, "[", i, "]"), value[i], fields);
  } else {
    fields[name] = value;
  }
}

Fields ValuesOf(const runner::Ports& ports) {
  Fields values = ports.parameters;
  for (const auto& [name, port] : ports.artifacts) {
    nlohmann::json uris = nlohmann::json::array();
    for (const runner::Artifact& item : port.items) uris.push_back(item.uri);
    values[name] = port.is_list || uris.size() != 1 ? uris : uris.front();
  }
  return values;
}

std::string JsonText(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string ValueText(const nlohmann::json& value) {
  const auto* string = value.get_ptr<const std::string*>();
  if (string != nullptr && !string->empty()) return *string;
  // The same number is 5 as a default in the IR, and 5.0 as a user's value.
  std::string text = JsonText(value);
  if (value.is_number() && text.ends_with(".0")) text.resize(text.size() - 2);
  return text;
}

std::string ScoreText(const nlohmann::json& number) {
  if (!number.is_number_float()) return JsonText(number);
  const auto value = number.get<double>();
  const bool is_long = std::abs(value) >= 1e5 && std::abs(value) < 1e15;
  return is_long ? absl::StrFormat("%.0f", value)
                 : absl::StrFormat("%.6g", value);
}

}  // namespace penstock::history
