#include "penstock/runtime/component/internal/roc.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace penstock::internal {
namespace {

// Metadata reaches later tasks on their command lines, so it must stay small.
constexpr size_t kMaxPoints = 500;

// How many examples score `threshold` or more.
struct Count {
  int64_t negatives = 0;
  int64_t positives = 0;
  double threshold = 0;
};

std::vector<Count> CountByThreshold(const std::vector<int>& labels,
                                    const std::vector<double>& scores) {
  std::vector<std::pair<double, int>> examples(labels.size());
  for (size_t i = 0; i < labels.size(); ++i) {
    examples[i] = {scores[i], labels[i]};
  }
  std::ranges::sort(examples, std::greater());
  std::vector<Count> counts;
  Count count;
  for (const auto& [score, label] : examples) {
    ++(label == 1 ? count.positives : count.negatives);
    count.threshold = score;
    if (!counts.empty() && counts.back().threshold == score) counts.pop_back();
    counts.push_back(count);
  }
  return counts;
}

bool IsMidway(const Count& before, const Count& count, const Count& after) {
  return before.negatives + after.negatives == 2 * count.negatives &&
         before.positives + after.positives == 2 * count.positives;
}

// Reduces a curve to a bounded number of points. Along the curve, the sum of
// the two rates rises from 0 to 2. That range is cut into equal stretches, and
// the first and last point of each are kept, so that long jumps stay where they
// are.
std::vector<RocPoint> Thin(const std::vector<RocPoint>& points) {
  const auto stretch = [&](size_t i) {
    const double sum =
        points[i].false_positive_rate + points[i].true_positive_rate;
    return std::min(static_cast<size_t>(sum * kMaxPoints / 4),
                    (kMaxPoints / 2) - 1);
  };
  std::vector<RocPoint> kept;
  for (size_t i = 0; i < points.size(); ++i) {
    if (i == 0 || i + 1 == points.size() || stretch(i - 1) != stretch(i + 1)) {
      kept.push_back(points[i]);
    }
  }
  return kept;
}

}  // namespace

std::vector<RocPoint> ComputeRoc(const std::vector<int>& labels,
                                 const std::vector<double>& scores) {
  const std::vector<Count> counts = CountByThreshold(labels, scores);
  const auto negatives = static_cast<double>(counts.back().negatives);
  const auto positives = static_cast<double>(counts.back().positives);
  const double top = counts.front().threshold;
  const double above_all = std::max(
      top + 1, std::nextafter(top, std::numeric_limits<double>::max()));
  std::vector<RocPoint> points = {{.threshold = above_all}};
  for (size_t i = 0; i < counts.size(); ++i) {
    if (i > 0 && i + 1 < counts.size() &&
        IsMidway(counts[i - 1], counts[i], counts[i + 1])) {
      continue;
    }
    points.push_back({static_cast<double>(counts[i].negatives) / negatives,
                      static_cast<double>(counts[i].positives) / positives,
                      counts[i].threshold});
  }
  return points.size() > kMaxPoints ? Thin(points) : points;
}

}  // namespace penstock::internal
