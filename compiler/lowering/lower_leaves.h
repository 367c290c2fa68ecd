// The components of containers and importers.

#ifndef PENSTOCK_COMPILER_LOWERING_LOWER_LEAVES_H_
#define PENSTOCK_COMPILER_LOWERING_LOWER_LEAVES_H_

#include <string>

#include "penstock/compiler/lowering/component_table.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// `program_image` is the image of bodies in C++, unless it is empty.
Leaf LowerContainer(const PipelinePlan& plan, StepId step,
                    const std::string& program_image);

Leaf LowerImporter(const PipelinePlan& plan, StepId step);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_LOWER_LEAVES_H_
