// Follows a cluster's run to its end.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_WAIT_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_WAIT_H_

#include "absl/status/status.h"
#include "penstock/runtime/client/client.h"
#include "penstock/tools/cli/verbs/cluster/flags.h"
#include "penstock/tools/cli/verbs/cluster/report.h"

namespace penstock::cli {

// Prints each change of a task on standard error, and keeps `report` up to
// date. Fails unless the run and all its tasks succeed. It gives up after five
// time-outs without an answer, or without an image that a task needs.
absl::Status Wait(client::Client& client, const ServerFlags& server,
                  RunReport& report);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_WAIT_H_
