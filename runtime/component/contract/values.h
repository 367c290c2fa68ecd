// Converts the JSON of the executor contract to the types of ports, and checks
// what goes back. Each message is a predicate ("is 1.5, not an integer") for
// the caller to put the port's name before.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CONTRACT_VALUES_H_
#define PENSTOCK_RUNTIME_COMPONENT_CONTRACT_VALUES_H_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "nlohmann/json_fwd.hpp"
#include "penstock/runtime/component/ports.h"

namespace penstock::internal {

inline constexpr int kMaxValueDepth = 100;

// Follows `keys` down through nested objects. Returns a JSON null if one is
// missing.
const nlohmann::json& Member(const nlohmann::json& json,
                             std::initializer_list<std::string_view> keys);

// Says that `json` is not what is `wanted`, such as "a list".
absl::Status WrongKind(const nlohmann::json& json, std::string_view wanted);

absl::Status Decode(const nlohmann::json& json, std::string& value);
absl::Status Decode(const nlohmann::json& json, int64_t& value);
absl::Status Decode(const nlohmann::json& json, double& value);
absl::Status Decode(const nlohmann::json& json, bool& value);
absl::Status Decode(const nlohmann::json& json, nlohmann::json& value);
absl::Status Decode(const nlohmann::json& json, TaskStatus& value);
absl::Status Decode(const nlohmann::json& json, InputArtifact& value);
template <typename T>
absl::Status Decode(const nlohmann::json& json, std::vector<T>& values);

// Fails if a google.protobuf.Value cannot hold `json` exactly.
absl::Status CheckRepresentable(const nlohmann::json& json);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CONTRACT_VALUES_H_
