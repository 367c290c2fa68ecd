// Counts values for a histogram, in constant memory.
//
//   penstock::tensorboard::Distribution weights;
//   for (const auto& layer : layers) weights.Add(layer.weights);
//   writer.Histogram("weights", step, weights);

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_DISTRIBUTION_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_DISTRIBUTION_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <ranges>
#include <vector>

namespace penstock::tensorboard {

template <typename T>
concept NumberRange =
    std::ranges::input_range<const T> &&
    std::convertible_to<std::ranges::range_value_t<const T>, double>;

// Values are counted in two ways, and the histogram uses the one that tells
// more of them apart. In the first, each bucket is a tenth wider than its
// neighbour on the side of zero, for magnitudes from 1e-12 to 1e20. The second
// is a grid of up to 256 equal cells over the values' range, however narrow
// that is. NaN and infinities are left out. Not thread-safe.
class Distribution {
 public:
  Distribution();

  // This constructor is implicit, so that Writer::Histogram also takes a range
  // of numbers.
  template <NumberRange Values>
  Distribution(const Values& values) : Distribution() {
    Add(values);
  }
  Distribution(std::initializer_list<double> values) : Distribution() {
    Add(values);
  }

  void Add(double value);

  template <NumberRange Values>
  void Add(const Values& values) {
    for (const auto& value : values) Add(static_cast<double>(value));
  }

  // The rest is for Penstock's own use.
  struct Bucket {
    double left;
    double right;
    uint64_t count;
  };
  // Returns the buckets from the least value to the greatest, with one empty
  // bucket for each gap.
  std::vector<Bucket> Buckets() const;

 private:
  // Extends the range to `value`, and merges the grid's cells until it fits.
  void Widen(double value);

  std::vector<uint64_t> counts_;
  std::vector<uint64_t> grid_;
  // The number of cells in a unit. It is a power of two, so edges are exact.
  double scale_ = 0x1p1022;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
};

}  // namespace penstock::tensorboard

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_DISTRIBUTION_H_
