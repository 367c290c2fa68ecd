// The kernel of ../target_encoding.h. Its operands are:
//
//   0. The key.
//   1. A table of the keys that are not null, each with a list of encodings.
//   2. A matrix with two more such lists, for null and for unseen keys.
//   3. The fold, which new rows lack.
//
// A list has the encoding from all the data, and then for each fold from 0 the
// encoding from all other folds.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TARGET_ENCODING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TARGET_ENCODING_H_

#include <cstddef>

#include "penstock/runtime/analysis/graph/kernel.h"

namespace penstock::analysis::internal {

inline constexpr char kTargetEncode[] = "TargetEncode";
inline constexpr size_t kFoldOperand = 3;

void AddTargetEncodingKernel(KernelRegistry& kernels);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TARGET_ENCODING_H_
