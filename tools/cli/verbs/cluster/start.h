// The part of `submit` that talks to the server.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_START_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_START_H_

#include "absl/status/status.h"
#include "penstock/runtime/client/client.h"
#include "penstock/tools/cli/verbs/cluster/submission.h"

namespace penstock::cli {

// Uploads the IR unless the server has it, and makes the run or the schedule.
absl::Status Start(client::Client& client, const Submission& submission);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_START_H_
