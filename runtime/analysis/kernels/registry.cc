#include "penstock/runtime/analysis/internal/kernel.h"

namespace penstock::analysis::internal {

const KernelRegistry& AllKernels() {
  static const KernelRegistry* const kAll = [] {
    auto* kernels = new KernelRegistry;
    return kernels;
  }();
  return *kAll;
}

}  // namespace penstock::analysis::internal
