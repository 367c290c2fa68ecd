#include "penstock/runtime/analysis/accumulators/token_counts.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/accumulators/by_key.h"
#include "penstock/runtime/analysis/accumulators/states.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

class TokenCounts : public ByKey<Count> {
 public:
  explicit TokenCounts(const std::vector<NodePtr>& inputs)
      : ByKey(inputs[0]->type->kind), weight_kind_(inputs.back()->type->kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    const Cells& tokens = *columns[0];
    PENSTOCK_ASSIGN_OR_RETURN(const Places places, Find(tokens));
    Count* const counts = places.states;
    const uint32_t* const ids = places.ids;
    if (columns.size() > 1) {
      return ForEachWeighted(
          tokens, *columns[1], weight_kind_,
          [&](size_t i, double weight) { counts[ids[i]].count += weight; });
    }
    if (tokens.present) {
      for (size_t i = 0; i < tokens.size; ++i)
        counts[ids[i]].count += tokens.present[i];
    } else {
      for (size_t i = 0; i < tokens.size; ++i) counts[ids[i]].count += 1;
    }
    return absl::OkStatus();
  }

 private:
  Kind weight_kind_;
};

class FrequentTokens final : public TokenCounts {
 public:
  FrequentTokens(const std::vector<NodePtr>& inputs, size_t counters)
      : TokenCounts(inputs), counters_(counters) {}

  absl::Status Merge(Accumulator& later) override {
    PENSTOCK_RETURN_IF_ERROR(TokenCounts::Merge(later));
    PENSTOCK_ASSIGN_OR_RETURN(Entries<Count>* const entries, Distinct());
    if (entries->states.size() > counters_) *entries = Pruned(*entries);
    return absl::OkStatus();
  }

 private:
  // Makes the tokens fit the counters. It finds the largest count among those
  // that have no room, and subtracts it from every count.
  Entries<Count> Pruned(const Entries<Count>& all) const {
    std::vector<Count> counts = all.states;
    std::ranges::nth_element(counts, counts.begin() + counters_, std::greater(),
                             &Count::count);
    const double cut = counts[counters_].count;
    Entries<Count> kept;
    for (size_t id = 0; id < all.states.size(); ++id) {
      const double count = all.states[id].count;
      // An overflow stays, to be reported.
      if (count <= cut && std::isfinite(count)) continue;
      kept.keys.Add(all.keys, id);
      kept.states.push_back({std::isfinite(count) ? count - cut : count});
    }
    return kept;
  }

  size_t counters_;
};

}  // namespace

Reduction CountTokens(const std::vector<NodePtr>& inputs) {
  return {"TokenCounts", "",
          [inputs] { return std::make_unique<TokenCounts>(inputs); }};
}

Reduction CountFrequentTokens(const std::vector<NodePtr>& inputs,
                              size_t counters) {
  return {"FrequentTokens", Encode(uint64_t{counters}), [inputs, counters] {
            return std::make_unique<FrequentTokens>(inputs, counters);
          }};
}

}  // namespace penstock::analysis::internal::analyzers
