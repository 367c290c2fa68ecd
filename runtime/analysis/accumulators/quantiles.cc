#include "penstock/runtime/analysis/accumulators/quantiles.h"

#include <algorithm>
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
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/accumulators/elementwise.h"
#include "penstock/runtime/analysis/accumulators/quantile_sketch.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

constexpr int64_t kMaxBuckets = 1'000'000;

class Sketching final : public Accumulator {
 public:
  Sketching(double epsilon, Kind kind, Kind weight_kind)
      : sketch_(epsilon), kind_(kind), weight_kind_(weight_kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    const Cells& x = *columns[0];
    if (columns.size() == 1) {
      thread_local Block scratch;
      sketch_.Add(Numbers(x, kind_, Infinities::kSkip, scratch));
      return absl::OkStatus();
    }
    return ForEachWeighted(x, *columns[1], weight_kind_,
                           [&](size_t i, double weight) {
                             const double value = NumberAt(x, kind_, i);
                             if (std::isfinite(value))
                               sketch_.Add(value, weight);
                           });
  }

  absl::Status Merge(Accumulator& later) override {
    sketch_.Merge(static_cast<Sketching&>(later).sketch_);
    return absl::OkStatus();
  }

  void Save(Encoder& out) override { sketch_.Save(out); }
  void Load(Decoder& in) override { sketch_.Load(in); }

  absl::StatusOr<Frame> Extract(int64_t buckets,
                                std::vector<std::string>& warnings) const {
    Array result("boundary", {Kind::kNumber});
    if (sketch_.empty()) {
      warnings.emplace_back(kNoValues);
    } else {
      PENSTOCK_ASSIGN_OR_RETURN(const std::vector<double> boundaries,
                                sketch_.Boundaries(buckets));
      for (const double boundary : boundaries) result.AddNumber(boundary);
      if (!boundaries.empty() && !sketch_.HasBelow(boundaries.back())) {
        warnings.push_back(absl::StrCat(
            "every boundary is the least value, ", boundaries.back(),
            ", so a feature of these buckets is constant"));
      }
    }
    return FrameOf(std::move(result));
  }

 private:
  QuantileSketch sketch_;
  Kind kind_;
  Kind weight_kind_;
};

}  // namespace

absl::StatusOr<double> EpsilonFor(int64_t buckets,
                                  std::optional<double> epsilon) {
  if (buckets < 1 || buckets > kMaxBuckets) {
    return absl::InvalidArgumentError(
        absl::StrCat("the number of buckets must be from 1 to ", kMaxBuckets,
                     ", but is ", buckets));
  }
  if (!epsilon) return std::min(0.01, 1 / static_cast<double>(buckets));
  if (*epsilon >= 1e-6 && *epsilon <= 0.5) return *epsilon;
  return absl::InvalidArgumentError(
      absl::StrCat("epsilon must be from 1e-6 to 0.5, but is ", *epsilon));
}

NodePtr MakeQuantiles(Scope scope, NodePtr x, NodePtr weights, int64_t buckets,
                      const QuantileOptions& options) {
  std::vector<NodePtr> inputs = {std::move(x)};
  if (weights) inputs.push_back(std::move(weights));
  const absl::StatusOr<double> checked = EpsilonFor(buckets, options.epsilon);
  if (!checked.ok()) {
    return MakeMistake(
        scope == Scope::kWhole ? "Quantiles" : "ElementwiseQuantiles", kTable,
        inputs, std::string(checked.status().message()));
  }
  const double epsilon = *checked;
  return MakeInScope(
      scope, "Quantiles", kTable, inputs,
      {"QuantileSketch", Encode(epsilon),
       [epsilon, kind = inputs[0]->type->kind,
        weight_kind = inputs.back()->type->kind] {
         return std::make_unique<Sketching>(epsilon, kind, weight_kind);
       }},
      [buckets](Accumulator& total, std::vector<std::string>& warnings) {
        return static_cast<Sketching&>(total).Extract(buckets, warnings);
      },
      Encode(buckets));
}

}  // namespace penstock::analysis::internal::analyzers
