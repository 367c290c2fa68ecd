// Records as the store keeps them: CBOR, since paths need not be UTF-8.
//
// The functions that read throw the JSON library's exceptions on damaged data.
// Those of rows.h turn the exceptions into a status.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_ENCODING_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_ENCODING_H_

#include <string>
#include <string_view>

#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/store.h"

namespace penstock::runner::internal {

std::string Pack(const nlohmann::json& value);
nlohmann::json Unpack(std::string_view bytes);

nlohmann::json ToJson(const Ports& ports);
nlohmann::json ToJson(const TaskRecord& task);
// Without its folder and IR file, which follow from the root.
nlohmann::json ToJson(const RunInfo& run);

TaskRecord TaskFromJson(const nlohmann::json& value);
RunInfo RunFromJson(const nlohmann::json& value);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_ENCODING_H_
