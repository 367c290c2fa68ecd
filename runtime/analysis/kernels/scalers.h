// The kernels of the scalers in ../features.h.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_SCALERS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_SCALERS_H_

#include <string>
#include <string_view>

#include "penstock/runtime/analysis/fallback.h"
#include "penstock/runtime/analysis/graph/kernel.h"

namespace penstock::analysis::internal {

// The parameters of a scaler. Its operands are x, maybe a key, and two
// statistics or tables: mean and variance, or minimum and maximum.
struct Scaling {
  // Says what is wrong with the parameters, or is empty if nothing is.
  std::string_view Fault() const;
  std::string ToBytes() const;

  double low = 0;
  double high = 1;
  Fallback constant;
  Fallback empty;
  Fallback unseen;
};

// Whether `mapper` is the name of a scaler.
bool IsScaler(std::string_view mapper);

void AddScalerKernels(KernelRegistry& kernels);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_SCALERS_H_
