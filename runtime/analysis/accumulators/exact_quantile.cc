// Finds a quantile exactly in two phases, and holds few of the values.
//
// The first phase makes a sketch, which gives a bracket: two values between
// which the quantile is sure to lie. The second counts the values below the
// bracket and at its ends, and keeps only those inside. For example, the median
// of 1,000,001 values has the index 500,000. If 499,000 values are below the
// bracket and 3 are at its low end, the median has the index 997 among those
// that were kept.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/accumulators/quantile_sketch.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/imputing.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

// Each end of a bracket is asked for one epsilon and at most one step away from
// the quantile, and may be one more epsilon off. So the share of values inside
// is at most 4 * kBracketEpsilon + 2 / kBracketSteps, which is below 1 / 200.
constexpr double kBracketEpsilon = 1e-3;
constexpr int64_t kBracketSteps = 4096;

class Bracketing final : public Accumulator {
 public:
  explicit Bracketing(Kind kind) : kind_(kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    thread_local Block scratch;
    const auto values = Numbers(*columns[0], kind_, Infinities::kSkip, scratch);
    sketch_.Add(values);
    count_ += values.size();
    return absl::OkStatus();
  }

  absl::Status Merge(Accumulator& other) override {
    auto& later = static_cast<Bracketing&>(other);
    sketch_.Merge(later.sketch_);
    count_ += later.count_;
    return absl::OkStatus();
  }

  void Save(Encoder& out) override {
    out.Put(count_);
    sketch_.Save(out);
  }
  void Load(Decoder& in) override {
    count_ = in.Get<uint64_t>();
    sketch_.Load(in);
  }

  // Returns a list of the two ends. An end is infinite if the quantile is too
  // near the least or the greatest value for the sketch to tell.
  absl::StatusOr<Frame> Bracket(double share) const {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    if (!sketch_.empty()) {
      PENSTOCK_ASSIGN_OR_RETURN(const std::vector<double> steps,
                                sketch_.Boundaries(kBracketSteps));
      // The two values around the quantile are within 2 places of share * n.
      const double margin = kBracketEpsilon + 2 / static_cast<double>(count_);
      const double first = std::floor((share - margin) * kBracketSteps);
      const double last = std::ceil((share + margin) * kBracketSteps);
      if (first >= 1) low = steps[static_cast<size_t>(first) - 1];
      if (last < kBracketSteps) high = steps[static_cast<size_t>(last) - 1];
    }
    Array ends("value", {Kind::kNumber, true});
    ends.AddNumber(low);
    ends.AddNumber(high);
    ends.EndList();
    return FrameOf(std::move(ends));
  }

 private:
  Kind kind_;
  QuantileSketch sketch_{kBracketEpsilon};
  uint64_t count_ = 0;
};

// Its columns are the values and the bracket.
class BracketedValues final : public Accumulator {
 public:
  explicit BracketedValues(Kind kind) : kind_(kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    const double low = low_ = columns[1]->values<double>()[0];
    const double high = high_ = columns[1]->values<double>()[1];
    thread_local Block scratch;
    const auto values = Numbers(*columns[0], kind_, Infinities::kSkip, scratch);
    uint64_t below = 0;
    for (const double value : values) {
      below += value < low;
      // One comparison is rarely true, where two would each be hard to predict.
      if (std::clamp(value, low, high) != value) continue;
      if (value == low) {
        ++at_low_;
      } else if (value == high) {
        ++at_high_;
      } else {
        inside_.push_back(value);
      }
    }
    below_ += below;
    count_ += values.size();
    return absl::OkStatus();
  }

  absl::Status Merge(Accumulator& other) override {
    const auto& later = static_cast<BracketedValues&>(other);
    // One that has had no batch does not know the bracket.
    if (later.count_ == 0) return absl::OkStatus();
    low_ = later.low_;
    high_ = later.high_;
    count_ += later.count_;
    below_ += later.below_;
    at_low_ += later.at_low_;
    at_high_ += later.at_high_;
    inside_.insert(inside_.end(), later.inside_.begin(), later.inside_.end());
    return absl::OkStatus();
  }

  void Save(Encoder& out) override {
    for (const double end : {low_, high_}) out.Put(end);
    for (const uint64_t n : {count_, below_, at_low_, at_high_}) out.Put(n);
    out.Put(inside_);
  }
  void Load(Decoder& in) override {
    for (double* end : {&low_, &high_}) *end = in.Get<double>();
    for (uint64_t* n : {&count_, &below_, &at_low_, &at_high_})
      *n = in.Get<uint64_t>();
    inside_ = in.GetVector<double>();
  }

  absl::StatusOr<Frame> Select(double share,
                               std::vector<std::string>& warnings) {
    Array result("value", {Kind::kNumber});
    if (count_ == 0) {
      warnings.emplace_back(kNoValues);
      result.AddNull();
      return FrameOf(std::move(result));
    }
    const double place = share * static_cast<double>(count_ - 1);
    const auto before = ValueAt(static_cast<uint64_t>(std::floor(place)));
    const auto after = ValueAt(static_cast<uint64_t>(std::ceil(place)));
    if (!before || !after) {
      return absl::AbortedError(
          "the column gave other values when it was read again");
    }
    // Adding 0 turns -0 into 0: which of the two is found depends on the order.
    result.AddNumber(std::lerp(*before, *after, place - std::floor(place)) + 0);
    return FrameOf(std::move(result));
  }

 private:
  // The sorted value at `index`, or nothing if that is outside the bracket.
  std::optional<double> ValueAt(uint64_t index) {
    if (index < below_) return std::nullopt;
    index -= below_;
    if (index < at_low_) return low_;
    index -= at_low_;
    if (index < inside_.size()) {
      std::ranges::nth_element(inside_, inside_.begin() + index);
      return inside_[index];
    }
    if (index - inside_.size() < at_high_) return high_;
    return std::nullopt;
  }

  Kind kind_;
  double low_ = 0;
  double high_ = 0;
  uint64_t count_ = 0;
  uint64_t below_ = 0;
  // If the ends are equal, their values count as `at_low_`.
  uint64_t at_low_ = 0;
  uint64_t at_high_ = 0;
  std::vector<double> inside_;
};

}  // namespace

NodePtr MakeQuantile(std::string name, NodePtr x, double share) {
  if (!(share >= 0 && share <= 1)) {
    return MakeMistake(
        std::move(name), kTypeOf<double>, {std::move(x)},
        absl::StrCat("the share must be from 0 to 1, but is ", share));
  }
  const Kind kind = x->type->kind;
  NodePtr bracket = MakeAnalyzer(
      "Bracket", kTypeOf<std::vector<double>>, {x},
      {"Bracketing", Encode(kBracketEpsilon),
       [kind] { return std::make_unique<Bracketing>(kind); }},
      [share](Accumulator& total, std::vector<std::string>&) {
        return static_cast<Bracketing&>(total).Bracket(share);
      },
      Encode(share));
  return MakeAnalyzer(
      std::move(name), kTypeOf<double>, {std::move(x), std::move(bracket)},
      {"BracketedValues", "",
       [kind] { return std::make_unique<BracketedValues>(kind); }},
      [share](Accumulator& total, std::vector<std::string>& warnings) {
        return static_cast<BracketedValues&>(total).Select(share, warnings);
      },
      Encode(share));
}

}  // namespace penstock::analysis::internal::analyzers
