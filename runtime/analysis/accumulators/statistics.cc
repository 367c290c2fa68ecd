#include "penstock/runtime/analysis/accumulators/statistics.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/accumulators/elementwise.h"
#include "penstock/runtime/analysis/accumulators/states.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

// Value i goes to lane i % kLanes. That fixes the order of additions, and lets
// the compiler use vectors of any width.
constexpr size_t kLanes = 8;
using Lanes = std::array<double, kLanes>;

template <typename T, typename Visit>
void InLanes(std::span<const T> values, Visit visit) {
  const T* next = values.data();
  for (size_t rounds = values.size() / kLanes; rounds > 0;
       --rounds, next += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) visit(lane, next[lane]);
  }
  for (size_t i = 0; i < values.size() % kLanes; ++i) visit(0, next[i]);
}

double Total(const Lanes& lanes) {
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

struct NumberSum {
  bool empty() const { return count == 0; }
  void Merge(const NumberSum& later) {
    count += later.count;
    sum += later.sum;
  }
  absl::StatusOr<double> Get() const { return sum; }

  double count = 0;
  double sum = 0;
};

// Sums in 128 bits, so that only the total has to fit in 64, however the data
// is split.
struct IntegerSum {
  bool empty() const { return count == 0; }
  void Merge(const IntegerSum& later) {
    count += later.count;
    sum += later.sum;
  }
  absl::StatusOr<int64_t> Get() const {
    if (sum == static_cast<int64_t>(sum)) return static_cast<int64_t>(sum);
    return absl::OutOfRangeError("the sum does not fit in a 64-bit integer");
  }

  __int128 count = 0;
  __int128 sum = 0;
};

struct Tally {
  bool empty() const { return count == 0; }
  void Merge(const Tally& later) { count += later.count; }
  absl::StatusOr<int64_t> Get() const { return count; }

  int64_t count = 0;
};

// Each of these reduces one batch.

template <typename T>
Range<T> RangeOf(std::span<const T> values) {
  std::array<Range<T>, kLanes> lanes;
  InLanes(values, [&](size_t lane, T value) { lanes[lane].Add(value); });
  for (const Range<T>& lane : lanes) lanes[0].Merge(lane);
  return lanes[0];
}

template <Infinities kInfinities>
Range<double> NumberRange(const Cells& cells, Kind kind, Block& scratch) {
  return RangeOf(Numbers(cells, kind, kInfinities, scratch));
}

Range<int64_t> IntegerRange(const Cells& cells, Kind, Block& scratch) {
  return RangeOf(Integers(cells, scratch));
}

NumberSum SumNumbers(const Cells& cells, Kind kind, Block& scratch) {
  const auto values = Numbers(cells, kind, Infinities::kTake, scratch);
  Lanes sums = {};
  InLanes(values, [&](size_t lane, double value) { sums[lane] += value; });
  return {static_cast<double>(values.size()), Total(sums)};
}

IntegerSum SumIntegers(const Cells& cells, Kind, Block& scratch) {
  const auto values = Integers(cells, scratch);
  return {values.size(),
          std::accumulate(values.begin(), values.end(), __int128{0})};
}

Tally CountValues(const Cells& cells, Kind kind, Block& scratch) {
  size_t count = cells.size;
  if (kind == Kind::kNumber) {
    count = Numbers(cells, kind, Infinities::kTake, scratch).size();
  } else if (cells.present) {
    count =
        std::accumulate(cells.present, cells.present + cells.size, size_t{0});
  }
  return {static_cast<int64_t>(count)};
}

Tally CountRows(const Cells& cells, Kind, Block&) {
  return {static_cast<int64_t>(cells.rows)};
}

Moments MomentsOf(const Cells& cells, Kind kind, Block& scratch) {
  const auto values = Numbers(cells, kind, Infinities::kSkip, scratch);
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const auto mean_distance = [&](double from) {
    Lanes sums = {};
    InLanes(values,
            [&](size_t lane, double value) { sums[lane] += value - from; });
    return Total(sums) / count;
  };
  // Starting from one of the values makes a constant's variance exactly 0.
  const double centre = values[0] + mean_distance(values[0]);
  const double rest = mean_distance(centre);
  Lanes squares = {};
  InLanes(values, [&](size_t lane, double value) {
    const double distance = value - centre - rest;
    squares[lane] += distance * distance;
  });
  return {count, centre, rest, Total(squares)};
}

template <typename State>
using OfBatch = State (*)(const Cells&, Kind, Block&);

template <typename State>
class Single final : public Accumulator {
 public:
  Single(OfBatch<State> of_batch, Kind kind)
      : of_batch_(of_batch), kind_(kind) {}

  const State& state() const { return state_; }

  absl::Status Add(std::span<const Cells* const> columns) override {
    // A thread's accumulators share this, so it stays in the CPU's cache.
    thread_local Block scratch;
    state_.Merge(of_batch_(*columns[0], kind_, scratch));
    return absl::OkStatus();
  }

  absl::Status Merge(Accumulator& later) override {
    state_.Merge(static_cast<Single&>(later).state_);
    return absl::OkStatus();
  }

  void Save(Encoder& out) override { PutStructs<State>({state_}, out); }

  void Load(Decoder& in) override {
    const std::vector<State> states = GetStructs<State>(in);
    if (states.size() != 1) return in.Fail();
    state_ = states[0];
  }

 private:
  OfBatch<State> of_batch_;
  Kind kind_;
  State state_;
};

enum class IfEmpty { kNull, kZero, kQuietNull };

struct Request {
  std::string name;
  Scope scope;
  NodePtr x;
  IfEmpty if_empty;
};

template <typename State, typename T>
NodePtr StatisticNode(const Request& request, const char* reduction,
                      OfBatch<State> of_batch,
                      absl::StatusOr<T> (State::*get)() const) {
  return MakeInScope(
      request.scope, request.name, kTypeOf<T>, {request.x},
      {reduction, "",
       [of_batch, kind = request.x->type->kind] {
         return std::make_unique<Single<State>>(of_batch, kind);
       }},
      [get, if_empty = request.if_empty](
          Accumulator& total,
          std::vector<std::string>& warnings) -> absl::StatusOr<Frame> {
        const State& state = static_cast<Single<State>&>(total).state();
        if (state.empty() && if_empty != IfEmpty::kQuietNull)
          warnings.emplace_back(kNoValues);
        Array result("value", kTypeOf<T>);
        if (state.empty() && if_empty != IfEmpty::kZero) {
          result.AddNull();
        } else {
          PENSTOCK_ASSIGN_OR_RETURN(const T value, (state.*get)());
          Add(value, result);
        }
        return FrameOf(std::move(result));
      });
}

template <typename T>
auto End(Statistic statistic) {
  return statistic == Statistic::kMin ? &Range<T>::Min : &Range<T>::Max;
}

}  // namespace

const char* NameOf(Statistic statistic) {
  constexpr std::array kNames = {"Min",  "Max",  "Sum",
                                 "Size", "Mean", "Variance"};
  return kNames[static_cast<size_t>(statistic)];
}

NodePtr MakeStatistic(Statistic statistic, Scope scope, NodePtr x) {
  const bool integers = x->type->kind == Kind::kInteger;
  const bool adds =
      statistic == Statistic::kSum || statistic == Statistic::kSize;
  const Request request = {NameOf(statistic), scope, std::move(x),
                           adds ? IfEmpty::kZero : IfEmpty::kNull};
  switch (statistic) {
    case Statistic::kMin:
    case Statistic::kMax:
      return integers ? StatisticNode(request, "Range", IntegerRange,
                                      End<int64_t>(statistic))
                      : StatisticNode(request, "Range",
                                      NumberRange<Infinities::kTake>,
                                      End<double>(statistic));
    case Statistic::kSum:
      return integers
                 ? StatisticNode(request, "Sum", SumIntegers, &IntegerSum::Get)
                 : StatisticNode(request, "Sum", SumNumbers, &NumberSum::Get);
    case Statistic::kSize:
      return StatisticNode(request, "Size", CountValues, &Tally::Get);
    case Statistic::kMean:
    case Statistic::kVariance:
      break;
  }
  return StatisticNode(
      request, "Moments", MomentsOf,
      statistic == Statistic::kMean ? &Moments::Mean : &Moments::Variance);
}

NodePtr MakeRowCount(NodePtr x) {
  return StatisticNode(
      {"RowCount", Scope::kWhole, std::move(x), IfEmpty::kZero}, "RowCount",
      CountRows, &Tally::Get);
}

NodePtr MakeFiniteExtreme(Statistic statistic, NodePtr x) {
  return StatisticNode({absl::StrCat("Finite", NameOf(statistic)),
                        Scope::kWhole, std::move(x), IfEmpty::kQuietNull},
                       "FiniteRange", NumberRange<Infinities::kSkip>,
                       End<double>(statistic));
}

}  // namespace penstock::analysis::internal::analyzers
