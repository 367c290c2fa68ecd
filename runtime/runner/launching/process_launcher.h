// Runs each task as a process of this machine: a C++ component's program, a
// command, or the client of a container engine.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_LAUNCHER_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_LAUNCHER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/launching/placement.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// `engine` is as for ContainerEngine::Find(), and is looked for only once a
// task needs it. `run` must outlive the launcher.
absl::StatusOr<std::unique_ptr<Launcher>> NewProcessLauncher(
    PlacementRules rules, std::string engine, const RunContext& run);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_LAUNCHER_H_
