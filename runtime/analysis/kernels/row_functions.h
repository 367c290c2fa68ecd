// The kernel of ../row_function.h. Its operands are the function's name and
// version, as literals, and then the arguments.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_ROW_FUNCTIONS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_ROW_FUNCTIONS_H_

#include <span>

#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/graph/kernel.h"

namespace penstock::analysis::internal {

// Whether computing `columns` runs a user's function.
bool CallsRowFunction(std::span<const NodePtr> columns);

void AddRowFunctionKernel(KernelRegistry& kernels);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_ROW_FUNCTIONS_H_
