// Runs each attempt on a thread of its own: as a process of this machine, or in
// a container.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_LAUNCHER_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_LAUNCHER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/launching/placement.h"
#include "penstock/runtime/runner/observing/code_versions.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// RunOptions describes these.
struct LauncherOptions {
  PlacementRules rules;
  std::string engine;
  std::optional<std::vector<std::string>> only_variables;
  // See Environment.
  Variables masks;
};

// The engine is looked for only once a task needs it. The last three arguments
// must outlive the launcher. Destroying it ends all processes that tasks left.
absl::StatusOr<std::unique_ptr<Launcher>> NewProcessLauncher(
    LauncherOptions options, const RunContext& run, Digests& digests,
    CodeVersions& versions);

// Returns how many attempts this process has the file descriptors for.
int MostAttemptsAtOnce();

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PROCESS_LAUNCHER_H_
