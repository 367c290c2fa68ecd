// The small partial results that are kept for a column, or for each key.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_STATES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_STATES_H_

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace penstock::analysis::internal::analyzers {

// A number of values, or a sum of weights.
struct Count {
  bool empty() const { return count == 0; }
  void Merge(const Count& later) { count += later.count; }

  double count = 0;
};

// The least and the greatest of the values that are not NaN.
template <typename T>
struct Range {
  using Limits = std::numeric_limits<T>;

  bool empty() const { return min > max; }
  void Add(T value) { Merge({value, value}); }
  void Merge(const Range& later) {
    min = std::min(min, later.min);
    max = std::max(max, later.max);
  }
  // Adding 0 turns -0 into 0: which of the two was kept depends on the order.
  absl::StatusOr<T> Min() const { return min + 0; }
  absl::StatusOr<T> Max() const { return max + 0; }

  T min = Limits::has_infinity ? Limits::infinity() : Limits::max();
  T max = Limits::has_infinity ? -Limits::infinity() : Limits::min();
};

// The count, mean and spread of some values. The mean is kept in two parts, as
// `centre + rest`. Were it one double, the variance of values far from zero,
// such as timestamps, would depend on how the data was split.
struct Moments {
  bool empty() const { return count == 0; }
  // Ignores NaN and infinities.
  void Add(double value) {
    if (std::isfinite(value)) Merge({1, value});
  }
  void Merge(const Moments& later) {
    if (later.empty()) return;
    if (empty()) {
      *this = later;
      return;
    }
    const double distance = (later.centre - centre) + (later.rest - rest);
    const double step = distance * (later.count / (count + later.count));
    squares += later.squares + distance * step * count;
    count += later.count;
    rest += step;
    const double moved = centre + rest;
    rest -= moved - centre;
    centre = moved;
  }
  absl::StatusOr<double> Mean() const { return Finite(centre + rest); }
  absl::StatusOr<double> Variance() const { return Finite(squares / count); }

  static absl::StatusOr<double> Finite(double result) {
    if (std::isfinite(result)) return result;
    return absl::OutOfRangeError("the values are too large: float64 overflows");
  }

  double count = 0;
  double centre = 0;
  double rest = 0;
  // The sum of squared distances from the mean.
  double squares = 0;
};

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_STATES_H_
