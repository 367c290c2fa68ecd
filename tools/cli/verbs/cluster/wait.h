// Follows a cluster's run to its end.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_WAIT_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_WAIT_H_

#include "absl/status/status.h"
#include "penstock/runtime/client/client.h"
#include "penstock/tools/cli/verbs/cluster/flags.h"

namespace penstock::cli {

// Prints each change of a task on standard error, and keeps `run` up to date.
// Fails unless the run succeeds. Outlasts an outage of five time-outs.
absl::Status Wait(client::Client& client, const ServerFlags& server,
                  client::Run& run);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_WAIT_H_
