// Holds the compiler's result against the version that is to run it.

#ifndef PENSTOCK_COMPILER_CHECK_VERSION_H_
#define PENSTOCK_COMPILER_CHECK_VERSION_H_

#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Reports each feature of `document` that `plan.kfp` lacks, at the line of the
// user's program that brought it in. It looks at the IR and not at the plan, so
// it also sees into embedded pipelines and the steps that the compiler adds.
void CheckVersion(const PipelinePlan& plan, const ir::Document& document);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_CHECK_VERSION_H_
