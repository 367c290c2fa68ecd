// Makes what a container left safe for the host to read.
//
// A link means one thing in a container and another outside: /etc/passwd is the
// image's there, and the user's here. So each link is followed as the container
// saw it, and is then kept, rewritten, replaced by a copy, or removed.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_OUTPUTS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_OUTPUTS_H_

#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/containers/mounts.h"
#include "penstock/runtime/runner/records.h"

namespace penstock::runner::internal {

// Leaves only links that lead, on the host too, to the task's own folder or its
// inputs. A link to a file that can change or go, as in the workspace, becomes
// a copy, which is first made in `scratch`. A link to anything else is removed,
// and so is a device; the error then names the first.
absl::Status SettleOutputLinks(const Mounts& mounts, const std::string& folder,
                               const std::string& scratch);

// Returns a mark for each link that leads out of the workspace, and each
// device. Processes may make those, so the ones from before a container are not
// its own.
absl::StatusOr<std::set<std::string>> MarkWorkspaceLinks(
    const Mounts& mounts, const std::string& workspace);

// Does for the workspace what SettleOutputLinks() does, but copies nothing, and
// leaves the links that have one of the `marks`.
absl::Status SettleWorkspaceLinks(const Mounts& mounts,
                                  const std::string& workspace,
                                  const std::set<std::string>& marks);

// Gives each artifact that the task moved the path that it has on the host. One
// in the workspace is copied to `folder`. Fails for a place that went with the
// container.
absl::Status SettleMovedOutputs(const Mounts& mounts, const std::string& folder,
                                Ports& outputs);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_OUTPUTS_H_
