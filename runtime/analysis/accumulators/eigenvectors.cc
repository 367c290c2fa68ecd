// Householder reflections make the matrix tridiagonal, and implicit QR steps
// with Wilkinson's shift make that diagonal.

#include "penstock/runtime/analysis/accumulators/eigenvectors.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

// Counts as zero in a matrix whose largest item is 1.
constexpr double kNegligible = 1e-100;

double Dot(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

void AddScaled(double factor, std::span<const double> from,
               std::span<double> to) {
  for (size_t i = 0; i < from.size(); ++i) to[i] += factor * from[i];
}

double Magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values)
    largest = std::max(largest, std::abs(value));
  return largest;
}

// The original matrix A, as basis * A * transpose(basis).
struct Tridiagonal {
  std::vector<double> diagonal;
  // Item i joins rows i and i + 1.
  std::vector<double> beside;
  Square basis;
};

// Clears row k of `a` from column k + 2 on.
void Reflect(size_t k, Square& a, Square& basis) {
  const auto tail = [&](size_t row) {
    return std::span(a[row]).subspan(k + 1);
  };
  if (Magnitude(tail(k).subspan(1)) < kNegligible) return;
  std::vector<double> normal(tail(k).begin(), tail(k).end());
  a[k][k + 1] = -std::copysign(std::sqrt(Dot(normal, normal)), normal[0]);
  normal[0] -= a[k][k + 1];
  const double length = std::sqrt(Dot(normal, normal));
  for (double& item : normal) item /= length;

  std::vector<double> image(normal.size());
  std::vector<double> along(a.size());
  for (size_t i = 0; i < normal.size(); ++i) {
    AddScaled(normal[i], tail(k + 1 + i), image);
    AddScaled(normal[i], basis[k + 1 + i], along);
  }
  AddScaled(-Dot(normal, image), normal, image);
  for (size_t i = 0; i < normal.size(); ++i) {
    AddScaled(-2 * normal[i], image, tail(k + 1 + i));
    AddScaled(-2 * image[i], normal, tail(k + 1 + i));
    AddScaled(-2 * normal[i], along, basis[k + 1 + i]);
  }
}

Tridiagonal Tridiagonalize(Square a) {
  const size_t size = a.size();
  Tridiagonal result = {.basis = Square(size, std::vector<double>(size))};
  for (size_t k = 0; k < size; ++k) result.basis[k][k] = 1;
  for (size_t k = 0; k < size; ++k) {
    if (k + 2 < size) Reflect(k, a, result.basis);
    result.diagonal.push_back(a[k][k]);
    if (k + 1 < size) result.beside.push_back(a[k][k + 1]);
  }
  return result;
}

// Chases a bulge from row `first` down to row `last`.
void Step(size_t first, size_t last, Tridiagonal& matrix) {
  auto& [d, e, basis] = matrix;
  const double half = (d[last - 1] - d[last]) / 2;
  const double shift =
      d[last] - e[last - 1] * e[last - 1] /
                    (half + std::copysign(std::hypot(half, e[last - 1]), half));
  double x = d[first] - shift;
  double bulge = e[first];
  for (size_t k = first; k < last; ++k) {
    const double radius = std::hypot(x, bulge);
    const double c = radius == 0 ? 1 : x / radius;
    const double s = radius == 0 ? 0 : bulge / radius;
    if (k > first) e[k - 1] = radius;
    const double gap = d[k + 1] - d[k];
    const double moved = s * (s * gap + 2 * c * e[k]);
    d[k] += moved;
    d[k + 1] -= moved;
    x = e[k] = c * s * gap + (c * c - s * s) * e[k];
    if (k + 1 < last) {
      bulge = s * e[k + 1];
      e[k + 1] *= c;
    }
    double* upper = basis[k].data();
    double* lower = basis[k + 1].data();
    for (size_t i = 0; i < d.size(); ++i) {
      const double turned = c * upper[i] + s * lower[i];
      lower[i] = c * lower[i] - s * upper[i];
      upper[i] = turned;
    }
  }
}

absl::Status Diagonalize(Tridiagonal& matrix) {
  const auto joined = [&](size_t i) {
    return std::abs(matrix.beside[i]) >
           kNegligible + std::numeric_limits<double>::epsilon() *
                             (std::abs(matrix.diagonal[i]) +
                              std::abs(matrix.diagonal[i + 1]));
  };
  // About two steps for each row are usual.
  size_t steps_left = 60 * matrix.diagonal.size();
  for (size_t last = matrix.beside.size(); last > 0;) {
    size_t first = last;
    while (first > 0 && joined(first - 1)) --first;
    if (first > 0) matrix.beside[first - 1] = 0;
    if (first == last) {
      --last;
    } else if (steps_left-- == 0) {
      return absl::InternalError("the eigenvalues do not converge");
    } else {
      Step(first, last, matrix);
    }
  }
  return absl::OkStatus();
}

void FixSign(std::vector<double>& vector) {
  const double large = Magnitude(vector) * (1 - 1e-9);
  const double sign = std::copysign(
      1.0, *std::ranges::find_if(
               vector, [&](double item) { return std::abs(item) >= large; }));
  // Adding 0 turns -0 into 0.
  for (double& item : vector) item = sign * item + 0.0;
}

}  // namespace

absl::StatusOr<Square> Eigenvectors(Square matrix) {
  double scale = std::numeric_limits<double>::min();
  for (const std::vector<double>& row : matrix)
    scale = std::max(scale, Magnitude(row));
  for (std::vector<double>& row : matrix) {
    for (double& item : row) item /= scale;
  }
  Tridiagonal reduced = Tridiagonalize(std::move(matrix));
  PENSTOCK_RETURN_IF_ERROR(Diagonalize(reduced));

  std::vector<std::pair<double, size_t>> order;
  for (size_t i = 0; i < reduced.diagonal.size(); ++i)
    order.emplace_back(-reduced.diagonal[i], i);
  std::ranges::sort(order);
  Square vectors;
  for (const auto& [value, i] : order)
    FixSign(vectors.emplace_back(std::move(reduced.basis[i])));
  return vectors;
}

}  // namespace penstock::analysis::internal::analyzers
