// Decides where each task runs, and words what that means for the user.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PLACEMENT_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PLACEMENT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// What the user allows. RunOptions describes the members.
struct PlacementRules {
  ir::HostAccess host_access;
  bool on_host = false;
  bool in_images = false;
};

struct Placement {
  enum class Kind : uint8_t { kProgram, kHost, kImage, kVolumeStep };

  Kind kind = Kind::kImage;
  // For kProgram: the path of the C++ component's binary.
  std::string program;
};

// No input can change the answer.
absl::StatusOr<Placement> Place(const Container& container,
                                const PlacementRules& rules);

// Returns what lets each task of `workflow` run where `rules` put it. Its paths
// are absolute.
ir::HostAccess AccessInUse(const Workflow& workflow,
                           const PlacementRules& rules,
                           const std::string& working_directory);

// Adds a mistake for each reason that some task cannot run. `find_engine` is
// called only if a task needs one.
void CheckPlacements(const Workflow& workflow, const PlacementRules& rules,
                     absl::FunctionRef<absl::Status()> find_engine,
                     Mistakes& mistakes);

// A sentence for each setting that has no effect here, which names its tasks.
std::vector<std::string> IgnoredSettings(const Workflow& workflow,
                                         const PlacementRules& rules);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PLACEMENT_H_
