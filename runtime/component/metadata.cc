#include "penstock/runtime/component/metadata.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "nlohmann/json.hpp"

namespace penstock {

void Metadata::Set(std::string_view key, std::string_view text) {
  SetJson(key, text);
}

template <typename T>
void Metadata::SetScalar(std::string_view key, T value) {
  SetJson(key, value);
}
template void Metadata::SetScalar(std::string_view, bool);
template void Metadata::SetScalar(std::string_view, double);
template void Metadata::SetScalar(std::string_view, int64_t);
template void Metadata::SetScalar(std::string_view, uint64_t);

void Metadata::SetJson(std::string_view key, nlohmann::json value) {
  values_[std::string(key)] =
      std::make_shared<const nlohmann::json>(std::move(value));
}

std::optional<double> Metadata::Number(std::string_view key) const {
  const auto found = values_.find(key);
  if (found == values_.end()) return std::nullopt;
  const nlohmann::json& value = *found->second;
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (value.is_number()) return value.get<double>();
  return std::nullopt;
}

std::optional<std::string> Metadata::Text(std::string_view key) const {
  const auto found = values_.find(key);
  if (found == values_.end() || !found->second->is_string())
    return std::nullopt;
  return found->second->get<std::string>();
}

nlohmann::json Metadata::ToJson() const {
  nlohmann::json object = nlohmann::json::object();
  for (const auto& [key, value] : values_) object[key] = *value;
  return object;
}

}  // namespace penstock
