// Gives each task that has a checkpoint what it needs on a cluster.
// compiler/ir/checkpoints.h describes the result.

#ifndef PENSTOCK_COMPILER_LOWERING_FIT_CHECKPOINTS_H_
#define PENSTOCK_COMPILER_LOWERING_FIT_CHECKPOINTS_H_

#include <optional>
#include <string>

#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/plan/plan.h"
#include "penstock/sdk/options.h"

namespace penstock::internal {

// For a pipeline that configures no workspace, returns the one to add if a task
// has a checkpoint. A note at the first such task tells the user.
std::optional<Workspace> WorkspaceForCheckpoints(const PipelinePlan& plan);

// Whether `step` is a compiled pipeline whose workspace, of `size`, is such a
// one. The pipeline around it then need not configure one either.
bool HasAddedWorkspace(const PlanStep& step, const std::string& size);

// Changes the tasks and commands of the finished `document`, including those
// that came from compiled pipelines.
void FitCheckpoints(const PipelinePlan& plan, ir::Document& document);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_FIT_CHECKPOINTS_H_
