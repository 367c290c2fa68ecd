// Ends the processes of a run whose runner died.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_ORPHANS_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_ORPHANS_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace penstock::runner::internal {

// Every task's process has this variable. It finds them again if their keeper
// was killed too.
inline constexpr char kTagVariable[] = "PENSTOCK_TASK_TAG";

// Returns how the tags of a run's tasks start. A moved run keeps it, and a copy
// has another.
std::string TagOfRun(const std::string& tasks_folder);

// Kills every process whose tag starts with `start`.
void KillTagged(std::string_view start);

// Waits until the run's keepers have ended its tasks and containers, and kills
// the tasks that have no keeper. The run must not be going on.
absl::Status EndOrphans(const std::string& tasks_folder);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_ORPHANS_H_
