// A cross-fitted mapper has the row's fold as its last operand. A fitted
// transform stores it so, and drops that operand to compute new rows.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_CROSS_FITTING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_CROSS_FITTING_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/fitted_transform.h"

namespace penstock::analysis::internal {

enum class RowOrigin : uint8_t { kUntold, kTraining, kNew };

// Whether any of the columns `roots` needs a fold.
bool IsCrossFitted(const std::vector<NodePtr>& roots);

// Changes `roots` so that they compute new rows, and need no fold.
void DropFolds(std::vector<NodePtr>& roots);

// Changes `roots` so that they compute a row as a new one if `condition` is
// true.
void DropFoldsWhere(const NodePtr& condition, std::vector<NodePtr>& roots);

// Fails if the results depend on where the rows come from, and the transform
// has not been told.
absl::Status CheckOriginIsTold(const FittedTransform& fitted);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_CROSS_FITTING_H_
