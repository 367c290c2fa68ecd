// What a task's container is given. Files have the same paths inside it as
// outside, so its command is the one that a dry run shows.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_CONTAINER_LAUNCH_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_CONTAINER_LAUNCH_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/containers/container_engine.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// A container with a new name, for a launch whose folder has been prepared.
absl::StatusOr<ContainerSpec> ContainerFor(const Launch& launch,
                                           const RunContext& run);

// Fails if the task moved an output to a place that went with its container.
absl::Status CheckOutputsOutlive(const ContainerSpec& container,
                                 const Ports& outputs);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_CONTAINER_LAUNCH_H_
