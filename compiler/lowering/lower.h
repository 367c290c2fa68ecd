// Writes a finished plan as IR.

#ifndef PENSTOCK_COMPILER_LOWERING_LOWER_H_
#define PENSTOCK_COMPILER_LOWERING_LOWER_H_

#include <string>

#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// The plan must have no errors. Lowering adds those that show only in the
// finished components. `program_image` is the image of bodies in C++, unless it
// is empty.
void Lower(const PipelinePlan& plan, const std::string& program_image,
           ir::Document& document, ir::HostAccess& host_access);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_LOWER_H_
