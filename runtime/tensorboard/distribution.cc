#include "penstock/runtime/tensorboard/distribution.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace penstock::tensorboard {
namespace {

// Magnitude m is the range from kEdges[m] up to kEdges[m + 1]. The buckets are
// the negative magnitudes, largest first, and then the positive ones.
constexpr size_t kMagnitudes = 775;
constexpr auto kEdges = [] {
  std::array<double, kMagnitudes + 1> edges = {0, 1e-12};
  for (size_t m = 2; m < kMagnitudes; ++m) edges[m] = edges[m - 1] * 1.1;
  edges.back() = std::numeric_limits<double>::infinity();
  return edges;
}();

// A double's exponent and next four bits name a cell too narrow to hold two
// edges, so a table and one comparison replace a search.
constexpr int kCellShift = 48;
constexpr uint64_t Cell(double size) {
  return std::bit_cast<uint64_t>(size) >> kCellShift;
}
constexpr uint64_t kFirstCell = Cell(kEdges[1]) - 1;
constexpr uint64_t kLastCell = Cell(kEdges[kMagnitudes - 1]) + 1;
constexpr auto kMagnitudeOfCell = [] {
  std::array<uint16_t, kLastCell - kFirstCell + 1> table = {};
  uint16_t m = 0;
  for (uint64_t cell = kFirstCell; cell <= kLastCell; ++cell) {
    if (std::bit_cast<double>(cell << kCellShift) >= kEdges[m + 1]) ++m;
    table[cell - kFirstCell] = m;
  }
  return table;
}();

double LeftEdge(size_t bucket) {
  return bucket < kMagnitudes ? -kEdges[kMagnitudes - bucket]
                              : kEdges[bucket - kMagnitudes];
}

}  // namespace

Distribution::Distribution() : counts_(2 * kMagnitudes) {}

void Distribution::Add(double value) {
  if (!std::isfinite(value)) return;
  const double size = std::abs(value);
  size_t m = kMagnitudeOfCell[std::clamp(Cell(size), kFirstCell, kLastCell) -
                              kFirstCell];
  m += size >= kEdges[m + 1];
  ++counts_[value < 0 ? kMagnitudes - 1 - m : kMagnitudes + m];
  min_ = std::min(min_, value);
  max_ = std::max(max_, value);
}

std::vector<Distribution::Bucket> Distribution::Buckets() const {
  std::vector<Bucket> buckets;
  for (size_t i = 0; i < counts_.size(); ++i) {
    if (counts_[i] == 0) continue;
    const double left = std::max(LeftEdge(i), min_);
    if (!buckets.empty() && counts_[i - 1] == 0) {
      buckets.push_back({buckets.back().right, left, 0});
    }
    buckets.push_back({left, std::min(LeftEdge(i + 1), max_), counts_[i]});
  }
  return buckets;
}

}  // namespace penstock::tensorboard
