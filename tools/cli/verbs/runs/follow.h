// `runs logs --follow`: prints the logs of a run as they grow.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUNS_FOLLOW_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUNS_FOLLOW_H_

#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/tools/cli/verbs/runs/commands.h"

namespace penstock::cli {

// Prints the logs of the tasks that `flags` choose, from their start, and
// returns when the run with this `id` has ended or its process has died.
absl::Status FollowLogs(runner::Store& store, const std::string& id,
                        const RunsFlags& flags);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUNS_FOLLOW_H_
