#include "penstock/runtime/analysis/accumulators/quantile_sketch.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/accumulators/radix.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/graph/cells.h"

namespace penstock::analysis::internal::analyzers {
namespace {

constexpr size_t kBlock = size_t{1} << 15;
constexpr uint64_t kSign = uint64_t{1} << 63;

uint64_t KeyOf(double value) {
  // Adding 0 turns -0 into 0.
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return bits ^ (kSign | -(bits >> 63));
}

double ValueOf(uint64_t key) {
  return std::bit_cast<double>(key & kSign ? key ^ kSign : ~key);
}

template <typename T>
double WeightOf(std::span<T> items) {
  if constexpr (sizeof(T) == sizeof(T::key)) {
    return static_cast<double>(items.size());
  } else {
    double total = 0;
    for (const T& item : items) total += item.weight;
    return total;
  }
}

}  // namespace

template <typename T>
void QuantileSketch::SummarizeIfFull(std::vector<T>& block) {
  if (block.size() < kBlock) return;
  const double limit = WeightOf<T>(block) * (epsilon_ / 4);
  thread_local Block spare;
  Summary summary;
  // A light group needs no sorting, since any of its values can stand for it.
  SplitByKey<T>(
      block, {spare.Get<T>(block.size()), block.size()},
      [&](std::span<T> group) { return WeightOf(group) <= limit; },
      [&](std::span<T> group, std::span<T>) {
        const double weight = WeightOf(group);
        if (summary.empty() || summary.back().weight + weight > limit)
          return summary.push_back({group[0].key, weight});
        // Keeping the first key always would pull every boundary down.
        Point& last = summary.back();
        if (summary.size() % 2 == 0) last.key = group[0].key;
        last.weight += weight;
      });
  block.clear();
  Carry(std::move(summary), 0);
}

void QuantileSketch::Add(std::span<const double> values) {
  const size_t before = plain_.size();
  // A sketch that gets whole batches will soon have a block.
  if (values.size() >= kBatchRows / 2) plain_.reserve(kBlock + kBatchRows);
  plain_.resize(before + values.size());
  UnitPoint* next = plain_.data() + before;
  for (const double value : values) *next++ = {KeyOf(value)};
  SummarizeIfFull(plain_);
}

void QuantileSketch::Add(double value, double weight) {
  weighted_.push_back({KeyOf(value), weight});
  SummarizeIfFull(weighted_);
}

void QuantileSketch::Carry(Summary summary, size_t level) {
  for (; level < levels_.size() && !levels_[level].empty(); ++level) {
    const Summary earlier = std::exchange(levels_[level], {});
    Summary both(earlier.size() + summary.size());
    std::ranges::merge(earlier, summary, both.begin(), {}, &Point::key,
                       &Point::key);
    Thin(both);
    summary = std::move(both);
  }
  if (level >= levels_.size()) levels_.resize(level + 1);
  levels_[level] = std::move(summary);
}

void QuantileSketch::Thin(Summary& summary) const {
  if (static_cast<double>(summary.size()) <= 64 / epsilon_) return;
  const double limit = WeightOf<Point>(summary) * (epsilon_ / 32);
  size_t kept = 0;
  for (size_t begin = 0, end = 0; begin < summary.size(); begin = end) {
    double weight = summary[end++].weight;
    while (end < summary.size() && weight + summary[end].weight <= limit)
      weight += summary[end++].weight;
    size_t median = begin;
    double reached = summary[median].weight;
    while (median + 1 < end && reached < weight / 2)
      reached += summary[++median].weight;
    summary[kept++] = {summary[median].key, weight};
  }
  summary.resize(kept);
}

void QuantileSketch::Merge(QuantileSketch& later) {
  plain_.insert(plain_.end(), later.plain_.begin(), later.plain_.end());
  SummarizeIfFull(plain_);
  weighted_.insert(weighted_.end(), later.weighted_.begin(),
                   later.weighted_.end());
  SummarizeIfFull(weighted_);
  for (size_t level = 0; level < later.levels_.size(); ++level) {
    if (!later.levels_[level].empty())
      Carry(std::move(later.levels_[level]), level);
  }
}

void QuantileSketch::Save(Encoder& out) const {
  PutStructs(plain_, out);
  PutStructs(weighted_, out);
  out.Put<uint64_t>(levels_.size());
  for (const Summary& summary : levels_) PutStructs(summary, out);
}

void QuantileSketch::Load(Decoder& in) {
  plain_ = GetStructs<UnitPoint>(in);
  weighted_ = GetStructs<Point>(in);
  levels_.resize(in.GetCount(sizeof(uint64_t)));
  for (Summary& summary : levels_) summary = GetStructs<Point>(in);
  if (!levels_.empty() && levels_.back().empty()) in.Fail();
}

bool QuantileSketch::HasBelow(double value) const {
  const auto any_below = [key = KeyOf(value)](const auto& points) {
    return std::ranges::any_of(
        points, [&](const auto& point) { return point.key < key; });
  };
  return any_below(plain_) || any_below(weighted_) ||
         std::ranges::any_of(levels_, any_below);
}

absl::StatusOr<std::vector<double>> QuantileSketch::Boundaries(
    int64_t buckets) const {
  Summary points = weighted_;
  for (const UnitPoint& value : plain_)
    points.push_back({value.key, UnitPoint::weight});
  for (const Summary& summary : levels_)
    points.insert(points.end(), summary.begin(), summary.end());
  std::ranges::stable_sort(points, {}, &Point::key);
  const double total = WeightOf<Point>(points);
  if (!std::isfinite(total * static_cast<double>(buckets)))
    return absl::OutOfRangeError(
        "the weights are too large: float64 overflows");

  std::vector<double> boundaries;
  size_t index = 0;
  double reached = points[0].weight;
  for (int64_t k = 1; k < buckets; ++k) {
    while (index + 1 < points.size() &&
           reached * static_cast<double>(buckets) <=
               total * static_cast<double>(k)) {
      reached += points[++index].weight;
    }
    boundaries.push_back(ValueOf(points[index].key));
  }
  return boundaries;
}

}  // namespace penstock::analysis::internal::analyzers
