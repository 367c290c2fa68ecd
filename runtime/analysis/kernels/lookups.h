// The kernels of ../lookups.h.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_LOOKUPS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_LOOKUPS_H_

#include "penstock/runtime/analysis/graph/kernel.h"

namespace penstock::analysis::internal {

void AddBucketKernels(KernelRegistry& kernels);
void AddKeyKernels(KernelRegistry& kernels);
void AddKeyedBucketKernel(KernelRegistry& kernels);
void AddWeightKernels(KernelRegistry& kernels);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_LOOKUPS_H_
