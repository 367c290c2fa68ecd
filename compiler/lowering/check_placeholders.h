// Checks the placeholders that reach the IR from a user's own text: a command,
// an image, a resource, a default, or the URI or metadata of an importer. The
// loader of specs finds most of these mistakes sooner, but it cannot see text
// that is joined from pieces, or that a task sets.

#ifndef PENSTOCK_COMPILER_LOWERING_CHECK_PLACEHOLDERS_H_
#define PENSTOCK_COMPILER_LOWERING_CHECK_PLACEHOLDERS_H_

#include "penstock/compiler/ir/proto/pipeline_spec.pb.h"
#include "penstock/compiler/lowering/component_table.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Reports, at the place of `step`, each placeholder in its container or
// importer that is ill-formed or names no port.
void CheckPlaceholders(const PipelinePlan& plan, StepId step, const Leaf& leaf);

// Does the same for the defaults of the inputs that the container task `step`
// leaves out. `component` is what the task was lowered to.
void CheckDefaultPlaceholders(const PipelinePlan& plan, StepId step,
                              const ml_pipelines::ComponentSpec& component);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_CHECK_PLACEHOLDERS_H_
