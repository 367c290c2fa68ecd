// Finds the eigenvectors of a symmetric matrix with Eigen, and gives them a
// fixed order and sign. Eigen is slow to compile, so only this library has it.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_EIGENVECTORS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_EIGENVECTORS_H_

#include <vector>

#include "absl/status/statusor.h"

namespace penstock::analysis::internal::analyzers {

using Square = std::vector<std::vector<double>>;

// Gives orthonormal rows, by descending eigenvalue. In each, the first item
// whose magnitude is within a relative 1e-9 of the greatest is positive.
// `matrix` must be finite and not empty. The time is cubic in its size.
absl::StatusOr<Square> Eigenvectors(const Square& matrix);

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_EIGENVECTORS_H_
