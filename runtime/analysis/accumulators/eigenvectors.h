// The eigenvectors of a symmetric matrix.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_EIGENVECTORS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_EIGENVECTORS_H_

#include <vector>

#include "absl/status/statusor.h"

namespace penstock::analysis::internal::analyzers {

using Square = std::vector<std::vector<double>>;

// Gives orthonormal rows, by descending eigenvalue. In each, the first item
// whose magnitude is within a relative 1e-9 of the greatest is positive.
// `matrix` is finite. The time is cubic in its size.
absl::StatusOr<Square> Eigenvectors(Square matrix);

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_EIGENVECTORS_H_
