// The server's JSON as the client's structs. Unknown fields are ignored. A
// missing ID or a field of the wrong kind gives kDataLoss.

#ifndef PENSTOCK_RUNTIME_CLIENT_INTERNAL_ANSWERS_H_
#define PENSTOCK_RUNTIME_CLIENT_INTERNAL_ANSWERS_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "nlohmann/json_fwd.hpp"
#include "penstock/runtime/client/client.h"

namespace penstock::client::internal {

absl::Status Read(const nlohmann::json& answer, Experiment& experiment);
absl::Status Read(const nlohmann::json& answer, Pipeline& pipeline);
absl::Status Read(const nlohmann::json& answer, PipelineVersion& version);
absl::Status Read(const nlohmann::json& answer, Run& run);
absl::Status Read(const nlohmann::json& answer, RecurringRun& run);

// Passes each item of the list under `key` to `read_item`. The token of the
// next page is empty on the last page.
absl::Status ReadPage(
    const nlohmann::json& answer, const char* key,
    absl::FunctionRef<absl::Status(const nlohmann::json&)> read_item,
    std::string& next_page_token);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_INTERNAL_ANSWERS_H_
