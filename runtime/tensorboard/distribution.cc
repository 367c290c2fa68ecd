#include "penstock/runtime/tensorboard/distribution.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <utility>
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

// Returns the grid's cell that holds `value`, when cells are 1 / `scale` wide.
int64_t GridCell(double value, double scale) {
  const double scaled = value * scale;
  const auto cell = static_cast<int64_t>(scaled);
  // The product of a tiny negative value may have been rounded to zero.
  return cell -
         (scaled < static_cast<double>(cell) || (value < 0 && cell == 0));
}

// A grid's counts are a ring, so they stay in place as its range moves.
constexpr int64_t kGridCells = 256;
size_t Slot(int64_t cell) { return cell & (kGridCells - 1); }

// Returns the buckets `first` to `last`, trimmed to the values' range.
template <typename Count, typename Edge>
std::vector<Distribution::Bucket> Collect(int64_t first, int64_t last,
                                          double min, double max, Count count,
                                          Edge left_edge) {
  std::vector<Distribution::Bucket> buckets;
  for (int64_t i = first; i <= last; ++i) {
    if (count(i) == 0) continue;
    const double left = std::max(left_edge(i), min);
    if (!buckets.empty() && count(i - 1) == 0) {
      buckets.push_back({buckets.back().right, left, 0});
    }
    buckets.push_back({left, std::min(left_edge(i + 1), max), count(i)});
  }
  return buckets;
}

}  // namespace

Distribution::Distribution() : counts_(2 * kMagnitudes), grid_(kGridCells) {}

void Distribution::Add(double value) {
  if (!std::isfinite(value)) return;
  const double size = std::abs(value);
  size_t m = kMagnitudeOfCell[std::clamp(Cell(size), kFirstCell, kLastCell) -
                              kFirstCell];
  m += size >= kEdges[m + 1];
  ++counts_[value < 0 ? kMagnitudes - 1 - m : kMagnitudes + m];
  if (value < min_ || value > max_) Widen(value);
  ++grid_[Slot(GridCell(value, scale_))];
}

void Distribution::Widen(double value) {
  const double min = std::min(min_, value);
  const double max = std::max(max_, value);
  double scale = scale_;
  // Cells need be no narrower than the spacing of doubles at the greatest size.
  // That also keeps their numbers within an integer.
  if (const double size = std::max(-min, max); size * scale >= 0x1p53) {
    scale = std::ldexp(1, 52 - std::ilogb(size));
  }
  while (GridCell(max, scale) - GridCell(min, scale) >= kGridCells) scale /= 2;

  if (scale != scale_ && min_ <= max_) {
    const int halvings = std::min(std::ilogb(scale_) - std::ilogb(scale), 63);
    std::vector<uint64_t> merged(kGridCells);
    const int64_t last = GridCell(max_, scale_);
    for (int64_t cell = GridCell(min_, scale_); cell <= last; ++cell) {
      merged[Slot(cell >> halvings)] += grid_[Slot(cell)];
    }
    grid_ = std::move(merged);
  }
  scale_ = scale;
  min_ = min;
  max_ = max;
}

std::vector<Distribution::Bucket> Distribution::Buckets() const {
  const auto occupied = [](const std::vector<uint64_t>& counts) {
    return std::ssize(counts) - std::ranges::count(counts, 0);
  };
  if (occupied(grid_) > occupied(counts_)) {
    return Collect(
        GridCell(min_, scale_), GridCell(max_, scale_), min_, max_,
        [&](int64_t cell) { return grid_[Slot(cell)]; },
        [&](int64_t cell) { return static_cast<double>(cell) / scale_; });
  }
  return Collect(
      0, std::ssize(counts_) - 1, min_, max_,
      [&](int64_t bucket) { return counts_[bucket]; }, LeftEdge);
}

}  // namespace penstock::tensorboard
