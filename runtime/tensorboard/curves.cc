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
    const Sample sample = {count_++, point};
    last_ = sample;
    if (sample.index == 0) first_ = sample;
    if ((sample.index & (width_ - 1)) == 0) {
      stretches_.push_back({sample, sample});
      while (MostPoints() > max_points_) Halve();
    } else {
      stretches_.back().Merge({sample, sample});
    }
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
  // The number of points in a stretch is a power of two.
  int64_t width_ = 1;
  Sample first_;
  Sample last_;
  std::vector<Stretch> stretches_;
};

// The curves of one run. A training loop logs its tags in the same order at
// every step, so the tag that followed the last one before is tried first.
class RunCurves {
 public:
  Thinner& Of(std::string_view tag, size_t max_points) {
    Entry* entry = last_ == nullptr ? nullptr : last_->next;
    if (entry == nullptr || entry->tag != tag) {
      auto found = entries_.find(tag);
      if (found == entries_.end()) {
        found = entries_.emplace(tag, Entry{Thinner(max_points)}).first;
        found->second.tag = found->first;
      }
      entry = &found->second;
      if (last_ != nullptr) last_->next = entry;
    }
    last_ = entry;
    return entry->thinner;
  }

  // Moves the curves to the end of `curves`, and starts afresh.
  void Finish(const std::string& run, std::vector<Curve>& curves) {
    for (const auto& [tag, entry] : entries_) {
      curves.push_back(entry.thinner.Finish(run, tag));
    }
    entries_.clear();
    last_ = nullptr;
  }

 private:
  struct Entry {
    Thinner thinner;
    std::string_view tag;
    Entry* next = nullptr;
  };

  std::map<std::string, Entry, std::less<>> entries_;
  Entry* last_ = nullptr;
};

}  // namespace

Curves ReadCurves(std::string_view path, size_t max_points,
                  ReaderOptions options) {
  Curves result;
  std::string run;
  const char* run_address = nullptr;
  RunCurves curves;
  // The reader delivers one run after another, in the order of their names.
  // Each name stays at one address, which is quicker to compare than its text.
  result.status = Reader(path, std::move(options)).Read([&](const Value& read) {
    if (read.kind != ValueKind::kScalar) return;
    if (read.run.data() != run_address) {
      curves.Finish(run, result.curves);
      run = read.run;
      run_address = read.run.data();
    }
    curves.Of(read.tag, max_points)
        .Add({read.step, read.wall_time, read.scalar});
  });
  curves.Finish(run, result.curves);
  return result;
}

}  // namespace penstock::tensorboard
