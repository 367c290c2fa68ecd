// The named values that travel with an artifact.

#ifndef PENSTOCK_RUNTIME_COMPONENT_METADATA_H_
#define PENSTOCK_RUNTIME_COMPONENT_METADATA_H_

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "nlohmann/json_fwd.hpp"

namespace penstock {

// The named values that describe an artifact. Copies are independent. Only
// callers of SetJson and ToJson need to include "nlohmann/json.hpp".
class Metadata {
 public:
  // Each setter replaces the key's earlier value.
  void Set(std::string_view key, std::string_view text);

  template <typename T>
    requires std::is_arithmetic_v<T>
  void Set(std::string_view key, T value) {
    if constexpr (std::same_as<T, bool>) {
      SetScalar<bool>(key, value);
    } else if constexpr (std::floating_point<T>) {
      SetScalar<double>(key, value);
    } else if constexpr (std::signed_integral<T>) {
      SetScalar<int64_t>(key, value);
    } else {
      SetScalar<uint64_t>(key, value);
    }
  }

  void SetJson(std::string_view key, nlohmann::json value);

  // Empty if the key is missing or holds another kind of value. A Boolean reads
  // as the number 0 or 1, which is what a cluster turns it into.
  std::optional<double> Number(std::string_view key) const;
  std::optional<std::string> Text(std::string_view key) const;

  // Returns all keys and values as a JSON object.
  nlohmann::json ToJson() const;

 private:
  template <typename T>
  void SetScalar(std::string_view key, T value);

  // The values are behind pointers, so that a component's body need not compile
  // the JSON library's large header.
  std::map<std::string, std::shared_ptr<const nlohmann::json>, std::less<>>
      values_;
};

}  // namespace penstock

#endif  // PENSTOCK_RUNTIME_COMPONENT_METADATA_H_
