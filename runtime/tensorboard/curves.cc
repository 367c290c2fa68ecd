#include "penstock/runtime/tensorboard/curves.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/runtime/tensorboard/internal/find_runs.h"
#include "penstock/runtime/tensorboard/internal/problems.h"
#include "penstock/runtime/tensorboard/internal/run_reader.h"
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

  bool empty() const { return entries_.empty(); }

  void AppendTo(std::vector<Curve>& curves, const std::string& run) const {
    for (const auto& [tag, entry] : entries_) {
      curves.push_back(entry.thinner.Finish(run, tag));
    }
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
  internal::Problems problems;
  for (const auto& [run, files] :
       internal::FindRuns(std::string(path), problems)) {
    if (options.wants_run && !options.wants_run(run)) continue;
    RunCurves curves;
    bool may_abandon = false;
    const std::function<void(const Value&)> add = [&](const Value& value) {
      if (value.kind == ValueKind::kScalar) {
        curves.Of(value.tag, max_points)
            .Add({value.step, value.wall_time, value.scalar});
      } else if (value.kind == ValueKind::kResume && !curves.empty()) {
        may_abandon = true;
      }
    };
    // A run of one file has seldom resumed, so the scan for resumptions is left
    // out. If there turns out to be one, the run is read again.
    const bool guesses = !options.keep_abandoned && files.size() == 1;
    internal::RunReader(run).Read(
        files, {options.keep_abandoned || guesses, options.max_record_bytes,
                add, problems});
    if (guesses && may_abandon) {
      curves = RunCurves();
      internal::Problems reported_already;
      internal::RunReader(run).Read(
          files, {/*keep_abandoned=*/false, options.max_record_bytes, add,
                  reported_already});
    }
    curves.AppendTo(result.curves, run);
  }
  result.status = problems.ToStatus();
  return result;
}

}  // namespace penstock::tensorboard
