// A deterministic, mergeable summary of how numbers are distributed.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_QUANTILE_SKETCH_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_QUANTILE_SKETCH_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/graph/encoding.h"

namespace penstock::analysis::internal::analyzers {

// The weight that the sketch places below any number is off by at most epsilon
// times the total, for every way of splitting and merging fewer than 2^63
// values.
//
// A summary is a sorted list of weighted points. Replacing neighbours of weight
// w by one of them moves a rank by at most w, or by w / 2 if it is their
// median. Values wait as they are until there is a block of 2^15, which becomes
// a summary of level 0 with an error of epsilon / 4. Two summaries of a level
// become one of the next, as in a binary counter, which adds epsilon / 64. So
// there are at most 48 such steps, and 64 / epsilon + 1 points on a level.
class QuantileSketch {
 public:
  explicit QuantileSketch(double epsilon) : epsilon_(epsilon) {}

  // Values are finite, and weights finite and positive.
  void Add(std::span<const double> values);
  void Add(double value, double weight);
  // `later` must have the same epsilon, and is of no use afterwards.
  void Merge(QuantileSketch& later);

  void Save(Encoder& out) const;
  void Load(Decoder& in);

  bool empty() const {
    return plain_.empty() && weighted_.empty() && levels_.empty();
  }
  // For each k from 1 to `buckets` - 1, the first value that brings the weight
  // above k / `buckets` of the total. The sketch must not be empty.
  absl::StatusOr<std::vector<double>> Boundaries(int64_t buckets) const;
  // Whether the sketch holds a value that is less than `value`.
  bool HasBelow(double value) const;

 private:
  // A point is a number with a weight, and a UnitPoint one whose weight is 1.
  // The number is kept as a `key`, an integer that sorts as the number does.
  struct UnitPoint {
    static constexpr double weight = 1;
    uint64_t key;
  };
  struct Point {
    uint64_t key;
    double weight;
  };
  using Summary = std::vector<Point>;

  template <typename T>
  void SummarizeIfFull(std::vector<T>& block);
  void Carry(Summary summary, size_t level);
  void Thin(Summary& summary) const;

  double epsilon_;
  std::vector<UnitPoint> plain_;
  std::vector<Point> weighted_;
  std::vector<Summary> levels_;
};

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_QUANTILE_SKETCH_H_
