#include "penstock/runtime/tensorboard/curves.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/runtime/tensorboard/reader.h"
#include "penstock/runtime/tensorboard/value.h"

namespace penstock::tensorboard {
namespace {

struct Sample {
  int64_t index = 0;
  CurvePoint point;
};

// A stretch stands for consecutive points of a curve. It keeps only their
// lowest and highest finite values, if there are any.
struct Stretch {
  Sample low;
  Sample high;

  void Merge(const Stretch& later) {
    if (!std::isfinite(later.low.point.value)) return;
    if (!std::isfinite(low.point.value)) *this = later;
    if (later.low.point.value < low.point.value) low = later.low;
    if (later.high.point.value > high.point.value) high = later.high;
  }
};

// Reduces a curve of unknown length to a bounded number of stretches. Whenever
// there are too many, each pair of neighbours becomes one.
class Thinner {
 public:
  explicit Thinner(size_t max_points)
      : max_points_(std::max<size_t>(max_points, 6)) {}

  void Add(const CurvePoint& point) {
    last_ = {count_++, point};
    if (last_.index == 0) first_ = last_;
    if (last_.index % width_ == 0) {
      stretches_.push_back({last_, last_});
    } else {
      stretches_.back().Merge({last_, last_});
    }
    while (MostPoints() > max_points_) Halve();
  }

  Curve Finish(const std::string& run, const std::string& tag) const {
    Curve curve = {.run = run, .tag = tag, .count = count_};
    int64_t next = 0;
    const auto keep = [&](const Sample& sample) {
      if (sample.index < next) return;
      next = sample.index + 1;
      curve.points.push_back(sample.point);
      if (!std::isfinite(sample.point.value)) return;
      curve.min = std::fmin(curve.min, sample.point.value);
      curve.max = std::fmax(curve.max, sample.point.value);
    };
    keep(first_);
    for (const auto& [low, high] : stretches_) {
      keep(low.index < high.index ? low : high);
      keep(low.index < high.index ? high : low);
    }
    keep(last_);
    return curve;
  }

 private:
  size_t MostPoints() const {
    return width_ == 1 ? stretches_.size() : 2 * stretches_.size() + 2;
  }

  void Halve() {
    for (size_t i = 1; i < stretches_.size(); ++i) {
      if (i % 2 == 0) {
        stretches_[i / 2] = stretches_[i];
      } else {
        stretches_[i / 2].Merge(stretches_[i]);
      }
    }
    stretches_.resize((stretches_.size() + 1) / 2);
    width_ *= 2;
  }

  size_t max_points_;
  int64_t count_ = 0;
  int64_t width_ = 1;
  Sample first_;
  Sample last_;
  std::vector<Stretch> stretches_;
};

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;

template <typename T, typename... Arguments>
T& FindOrAdd(ByName<T>& map, std::string_view name, Arguments... arguments) {
  const auto found = map.find(name);
  if (found != map.end()) return found->second;
  return map.try_emplace(std::string(name), arguments...).first->second;
}

}  // namespace

Curves ReadCurves(std::string_view path, size_t max_points,
                  ReaderOptions options) {
  ByName<ByName<Thinner>> runs;
  Curves result;
  result.status = Reader(path, std::move(options)).Read([&](const Value& read) {
    if (read.kind != ValueKind::kScalar) return;
    FindOrAdd(FindOrAdd(runs, read.run), read.tag, max_points)
        .Add({read.step, read.wall_time, read.scalar});
  });
  for (const auto& [run, tags] : runs) {
    for (const auto& [tag, thinner] : tags) {
      result.curves.push_back(thinner.Finish(run, tag));
    }
  }
  return result;
}

}  // namespace penstock::tensorboard
