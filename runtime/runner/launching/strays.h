// Ends the processes that left their task's process group, as `timeout` and
// daemons do. They are known by a variable that they inherited.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_STRAYS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_STRAYS_H_

#include <string_view>

namespace penstock::runner::internal {

inline constexpr char kTagVariable[] = "PENSTOCK_TASK_TAG";

// Kills every process whose kTagVariable starts with `prefix`. It looks at all
// processes of the machine, so it is too slow to follow every task.
void KillStrays(std::string_view prefix);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_STRAYS_H_
