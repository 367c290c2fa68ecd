#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/accumulators/by_key.h"
#include "penstock/runtime/analysis/accumulators/keys.h"
#include "penstock/runtime/analysis/accumulators/states.h"
#include "penstock/runtime/analysis/accumulators/statistics.h"
#include "penstock/runtime/analysis/accumulators/token_counts.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

template <typename State>
class ValuesByKey final : public ByKey<State> {
 public:
  ValuesByKey(Kind kind, Kind key_kind) : ByKey<State>(key_kind), kind_(kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    const Cells& x = *columns[0];
    PENSTOCK_ASSIGN_OR_RETURN(const auto places, this->Find(*columns[1]));
    return ForEachPair(x, *columns[1], [&](size_t i, size_t key) {
      State& state = places.states[places.ids[key]];
      if constexpr (std::is_same_v<State, Range<int64_t>>) {
        state.Add(x.values<int64_t>()[i]);
      } else {
        state.Add(NumberAt(x, kind_, i));
      }
    });
  }

 private:
  Kind kind_;
};

class RowsByKey final : public ByKey<Count> {
 public:
  using ByKey::ByKey;

  absl::Status Add(std::span<const Cells* const> columns) override {
    const Cells& x = *columns[0];
    PENSTOCK_ASSIGN_OR_RETURN(const Places places, FindByValue(x));
    for (size_t row = 0; row < x.rows; ++row) {
      ++rows_;
      for (size_t i = x.Begin(row); i < x.End(row); ++i) {
        if (!x.Has(i)) continue;
        const uint32_t id = places.ids[i];
        if (id >= last_row_.size()) last_row_.resize(size_t{id} + 1);
        places.states[id].count += std::exchange(last_row_[id], rows_) != rows_;
      }
    }
    return absl::OkStatus();
  }

 private:
  uint64_t rows_ = 0;
  // For each id, the last row that held it, counted from 1.
  std::vector<uint64_t> last_row_;
};

void SortByKey(const KeyList& keys, Kind kind, std::vector<uint32_t>& ids) {
  std::ranges::sort(ids, [&](uint32_t a, uint32_t b) {
    if (kind == Kind::kInteger) return keys.Integer(a) < keys.Integer(b);
    return keys.Prefix(a) != keys.Prefix(b) ? keys.Prefix(a) < keys.Prefix(b)
                                            : keys.Text(a) < keys.Text(b);
  });
}

// `get(state)` returns the result for one key, as a StatusOr<T>.
template <typename State, typename T, typename Get>
Extraction TableOf(Get get) {
  return [get](Accumulator& accumulator,
               std::vector<std::string>& warnings) -> absl::StatusOr<Frame> {
    auto& total = static_cast<ByKey<State>&>(accumulator);
    PENSTOCK_ASSIGN_OR_RETURN(const Entries<State>* const entries,
                              total.Distinct());
    std::vector<uint32_t> ids;
    for (uint32_t id = 0; id < entries->states.size(); ++id) {
      if (!entries->states[id].empty()) ids.push_back(id);
    }
    if (ids.empty()) warnings.emplace_back(kNoValues);
    SortByKey(entries->keys, total.key_kind(), ids);
    Array keys("key", {total.key_kind()});
    Array values("value", kTypeOf<T>);
    for (const uint32_t id : ids) {
      entries->keys.CopyTo(id, keys);
      PENSTOCK_ASSIGN_OR_RETURN(const T value, get(entries->states[id]));
      Add(value, values);
    }
    return FrameOf(std::move(keys), std::move(values));
  };
}

template <typename T>
Extraction TableOfCounts() {
  return TableOf<Count, T>([](const Count& state) -> absl::StatusOr<T> {
    return static_cast<T>(state.count);
  });
}

template <typename State, typename T>
NodePtr PerKeyNode(Statistic statistic, const char* reduction,
                   const std::vector<NodePtr>& inputs,
                   absl::StatusOr<T> (State::*get)() const) {
  return MakeAnalyzer(
      absl::StrCat(NameOf(statistic), "PerKey"), kTable, inputs,
      {reduction, "",
       [kind = inputs[0]->type->kind, key_kind = inputs[1]->type->kind] {
         return std::make_unique<ValuesByKey<State>>(kind, key_kind);
       }},
      TableOf<State, T>(std::mem_fn(get)));
}

template <typename T>
NodePtr MakeExtreme(Statistic statistic, const std::vector<NodePtr>& inputs) {
  return PerKeyNode(
      statistic, "RangePerKey", inputs,
      statistic == Statistic::kMin ? &Range<T>::Min : &Range<T>::Max);
}

}  // namespace

NodePtr MakeCountPerKey(NodePtr key) {
  const std::vector<NodePtr> inputs = {std::move(key)};
  return MakeAnalyzer("CountPerKey", kTable, inputs, CountTokens(inputs),
                      TableOfCounts<int64_t>());
}

NodePtr MakePerKey(Statistic statistic, NodePtr x, NodePtr key) {
  const std::vector<NodePtr> inputs = {std::move(x), std::move(key)};
  if (statistic == Statistic::kMin || statistic == Statistic::kMax) {
    return inputs[0]->type->kind == Kind::kInteger
               ? MakeExtreme<int64_t>(statistic, inputs)
               : MakeExtreme<double>(statistic, inputs);
  }
  return PerKeyNode(
      statistic, "MomentsPerKey", inputs,
      statistic == Statistic::kMean ? &Moments::Mean : &Moments::Variance);
}

NodePtr MakeDocumentFrequency(NodePtr x) {
  const Kind kind = x->type->kind;
  return MakeAnalyzer(
      "DocumentFrequency", kTable, {std::move(x)},
      {"RowsPerKey", "", [kind] { return std::make_unique<RowsByKey>(kind); }},
      TableOfCounts<double>());
}

}  // namespace penstock::analysis::internal::analyzers
