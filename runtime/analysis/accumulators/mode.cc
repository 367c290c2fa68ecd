// Finds the most frequent value by counting every distinct one.

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/accumulators/by_key.h"
#include "penstock/runtime/analysis/accumulators/keys.h"
#include "penstock/runtime/analysis/accumulators/states.h"
#include "penstock/runtime/analysis/accumulators/token_counts.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/imputing.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

// Counts numbers or Booleans under integer keys. A number's key is its bits.
class ValueCounts final : public ByKey<Count> {
 public:
  explicit ValueCounts(Kind kind) : ByKey(Kind::kInteger), kind_(kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    const Cells& x = *columns[0];
    thread_local Block scratch;
    auto* keys = scratch.Get<int64_t>(x.size);
    size_t count = 0;
    for (size_t i = 0; i < x.size; ++i) {
      if (!x.Has(i)) continue;
      if (kind_ == Kind::kBoolean) {
        keys[count++] = x.values<uint8_t>()[i];
      } else if (const double value = x.values<double>()[i];
                 std::isfinite(value)) {
        // Adding 0 turns -0 into 0.
        keys[count++] = std::bit_cast<int64_t>(value + 0.0);
      }
    }
    if (count == 0) return absl::OkStatus();
    PENSTOCK_ASSIGN_OR_RETURN(const Places places,
                              FindByValue({count, count, keys}));
    for (size_t i = 0; i < count; ++i) places.states[places.ids[i]].count += 1;
    return absl::OkStatus();
  }

 private:
  Kind kind_;
};

bool HasLesserValue(const KeyList& keys, Kind kind, size_t a, size_t b) {
  if (kind == Kind::kText) return keys.Text(a) < keys.Text(b);
  if (kind != Kind::kNumber) return keys.Integer(a) < keys.Integer(b);
  return std::bit_cast<double>(keys.Integer(a)) <
         std::bit_cast<double>(keys.Integer(b));
}

absl::StatusOr<Frame> MostFrequent(ByKey<Count>& total, Kind kind,
                                   std::vector<std::string>& warnings) {
  PENSTOCK_ASSIGN_OR_RETURN(const Entries<Count>* const entries,
                            total.Distinct());
  std::optional<size_t> best;
  double most = 0;
  for (size_t id = 0; id < entries->states.size(); ++id) {
    const double count = entries->states[id].count;
    const bool wins_tie =
        best && count == most && HasLesserValue(entries->keys, kind, id, *best);
    if (count > most || wins_tie) {
      best = id;
      most = count;
    }
  }
  Array result("value", {kind});
  if (!best) {
    warnings.emplace_back(kNoValues);
    result.AddNull();
  } else if (kind == Kind::kNumber) {
    result.AddNumber(std::bit_cast<double>(entries->keys.Integer(*best)));
  } else {
    entries->keys.CopyTo(*best, result);
  }
  return FrameOf(std::move(result));
}

}  // namespace

NodePtr MakeMode(NodePtr x) {
  const Kind kind = x->type->kind;
  const std::vector<NodePtr> inputs = {std::move(x)};
  return MakeAnalyzer(
      "Mode", Type{kind}, inputs,
      kind == Kind::kText || kind == Kind::kInteger
          ? CountTokens(inputs)
          : Reduction{"ValueCounts", "",
                      [kind] { return std::make_unique<ValueCounts>(kind); }},
      [kind](Accumulator& total, std::vector<std::string>& warnings) {
        return MostFrequent(static_cast<ByKey<Count>&>(total), kind, warnings);
      });
}

}  // namespace penstock::analysis::internal::analyzers
