// The kernels of mappers.h.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_EXPRESSIONS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_EXPRESSIONS_H_

#include "penstock/runtime/analysis/graph/kernel.h"

namespace penstock::analysis::internal {

void AddArithmeticKernels(KernelRegistry& kernels);
void AddSelectionKernels(KernelRegistry& kernels);
void AddConversionKernels(KernelRegistry& kernels);
void AddTextKernels(KernelRegistry& kernels);
void AddPatternKernels(KernelRegistry& kernels);
void AddListKernels(KernelRegistry& kernels);
void AddListValueKernels(KernelRegistry& kernels);
void AddTokenKernels(KernelRegistry& kernels);
// This also extends kernels of arithmetic and conversions, so it comes after
// them.
void AddTimeKernels(KernelRegistry& kernels);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_EXPRESSIONS_H_
