// Lets a process see folders at other paths, as a container does. It gets a
// mount namespace of its own, so nothing changes for other processes.
//
// A path such as /data may not exist, and only root could create it. So the
// process gets a new root in memory, to which each entry of the real root is
// bound, and /data is made there. For /mnt/data the same is then done to /mnt.
//
// New entries directly in / and in such a parent therefore last only for the
// task. An output that is a link into a mounted folder leads nowhere for other
// tasks. For a user other than root the namespace is inside a user namespace,
// in which `sudo` does not work.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_MOUNTS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_MOUNTS_H_

#include <string>
#include <vector>

#include "penstock/runtime/runner/launching/containers/mounts.h"

namespace penstock::runner::internal {

// Whether this system lets this user make a mount namespace. It tries once.
bool ProcessesCanMount();

// Returns the steps for EnterMounts(), as words. `stage` is an empty folder,
// which stays empty for other processes.
std::vector<std::string> PlanMounts(const Mounts& mounts,
                                    const std::string& stage,
                                    const std::string& working_directory);

// Takes the steps, which end with null, in this process, which must have one
// thread. Returns 0 or an errno. It is safe after vfork().
int EnterMounts(const char* const* steps);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_MOUNTS_H_
