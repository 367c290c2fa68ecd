#include "penstock/runtime/analysis/accumulators/eigenvectors.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// With vector instructions, or with blocks sized by the CPU's caches, the order
// of additions and so the last digits would depend on the machine.
#define EIGEN_DONT_VECTORIZE
#define EIGEN_NO_CPUID
#define EIGEN_DONT_PARALLELIZE
// A user's program may use Eigen with other settings. Under another name, these
// templates cannot be merged with those by the linker.
#define Eigen PenstockEigen  // NOLINT(readability-identifier-naming)
#include "Eigen/Eigenvalues"

namespace penstock::analysis::internal::analyzers {
namespace {

// Returns the index of the first item that has the greatest magnitude, give or
// take rounding.
size_t LeadingIndex(const double* items, size_t size) {
  double largest = 0;
  for (size_t i = 0; i < size; ++i)
    largest = std::max(largest, std::abs(items[i]));
  size_t first = 0;
  while (std::abs(items[first]) < largest * (1 - 1e-9)) ++first;
  return first;
}

}  // namespace

absl::StatusOr<Square> Eigenvectors(const Square& matrix) {
  const size_t size = matrix.size();
  Eigen::MatrixXd input(size, size);
  for (size_t i = 0; i < size; ++i)
    std::ranges::copy(matrix[i], input.data() + i * size);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(input);
  if (solver.info() != Eigen::Success)
    return absl::InternalError("the eigenvalues do not converge");

  const auto column = [&](size_t i) {
    return solver.eigenvectors().data() + i * size;
  };
  // Constant columns have equal eigenvalues, and this keeps them in order.
  std::vector<std::tuple<double, size_t, size_t>> order;
  for (size_t i = 0; i < size; ++i) {
    order.emplace_back(-solver.eigenvalues().data()[i],
                       LeadingIndex(column(i), size), i);
  }
  std::ranges::sort(order);

  Square vectors;
  for (const auto& [value, leading, i] : order) {
    const double sign = std::copysign(1.0, column(i)[leading]);
    // Adding 0 turns -0 into 0.
    for (double& item : vectors.emplace_back(column(i), column(i) + size))
      item = sign * item + 0.0;
  }
  return vectors;
}

}  // namespace penstock::analysis::internal::analyzers
