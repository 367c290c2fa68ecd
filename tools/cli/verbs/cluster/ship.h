// Gets all that a run needs to where the cluster can read it.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_SHIP_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_SHIP_H_

#include "absl/status/status.h"
#include "penstock/tools/cli/verbs/cluster/submission.h"

namespace penstock::cli {

// Pushes the image, pins the tags in the IR, and puts copies in the store in
// place of the local files among the parameters. Sets `run_ir` if there is
// evidence that lets the run reuse results.
absl::Status Ship(Submission& submission);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_SHIP_H_
