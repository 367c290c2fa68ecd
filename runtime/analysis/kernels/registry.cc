#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/expressions.h"
#include "penstock/runtime/analysis/kernels/lookups.h"
#include "penstock/runtime/analysis/kernels/row_functions.h"
#include "penstock/runtime/analysis/kernels/scalers.h"
#include "penstock/runtime/analysis/kernels/target_encoding.h"

namespace penstock::analysis::internal {

const KernelRegistry& AllKernels() {
  static const KernelRegistry* const kAll = [] {
    auto* kernels = new KernelRegistry;
    AddArithmeticKernels(*kernels);
    AddSelectionKernels(*kernels);
    AddConversionKernels(*kernels);
    AddTextKernels(*kernels);
    AddPatternKernels(*kernels);
    AddListKernels(*kernels);
    AddListValueKernels(*kernels);
    AddTokenKernels(*kernels);
    AddTimeKernels(*kernels);
    AddBucketKernels(*kernels);
    AddKeyKernels(*kernels);
    AddKeyedBucketKernel(*kernels);
    AddTargetEncodingKernel(*kernels);
    AddRowFunctionKernel(*kernels);
    AddScalerKernels(*kernels);
    AddWeightKernels(*kernels);
    return kernels;
  }();
  return *kAll;
}

}  // namespace penstock::analysis::internal
