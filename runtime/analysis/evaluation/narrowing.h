// Turns an output into float32, by the rules in floats.h.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_NARROWING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_NARROWING_H_

#include <cstddef>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The number of floats in a row of an output that FloatColumns has accepted.
inline size_t FloatsIn(const Field& output) {
  return output.type.list ? static_cast<size_t>(*output.shape.width) : 1;
}

// Writes the floats of row r of `cells` from floats[r * stride] on.
absl::Status Narrow(const Field& output, const Cells& cells, float* floats,
                    size_t stride);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_NARROWING_H_
