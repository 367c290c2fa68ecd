// Runs tasks as processes of this machine, whatever their image.

#ifndef PENSTOCK_RUNTIME_RUNNER_INTERNAL_PROCESS_LAUNCHER_H_
#define PENSTOCK_RUNTIME_RUNNER_INTERNAL_PROCESS_LAUNCHER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/runtime/runner/internal/launcher.h"

namespace penstock::runner::internal {

// It runs the programs and executors of `access`, and with `all_on_host` any
// other command. Its Check() must pass before it starts anything.
absl::StatusOr<std::unique_ptr<Launcher>> NewProcessLauncher(
    ir::HostAccess access, bool all_on_host);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_INTERNAL_PROCESS_LAUNCHER_H_
