// Keeps a quantile sketch for each key.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/accumulators/keys.h"
#include "penstock/runtime/analysis/accumulators/quantile_sketch.h"
#include "penstock/runtime/analysis/accumulators/quantiles.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/keyed_buckets.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal::analyzers {
namespace {

class SketchesByKey final : public Accumulator {
 public:
  SketchesByKey(double epsilon, Kind kind, Kind key_kind)
      : epsilon_(epsilon), kind_(kind), key_kind_(key_kind) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    const Cells& x = *columns[0];
    const Cells& keys = *columns[1];
    return ForEachPair(x, keys, [&](size_t i, size_t j) {
      const double value = NumberAt(x, kind_, i);
      if (!std::isfinite(value)) return;
      SketchOf(key_kind_ == Kind::kText ? keys.Text(j)
                                        : BytesOf(keys.values<int64_t>()[j]))
          .Add({&value, 1});
    });
  }

  absl::Status Merge(Accumulator& later) override {
    for (auto& [key, sketch] : static_cast<SketchesByKey&>(later).sketches_)
      SketchOf(key).Merge(sketch);
    return absl::OkStatus();
  }

  void Save(Encoder& out) override {
    out.Put<uint64_t>(sketches_.size());
    for (const std::string_view key : SortedKeys()) {
      out.Put(key);
      sketches_.at(key).Save(out);
    }
  }

  void Load(Decoder& in) override {
    for (size_t left = in.GetCount(); left > 0 && in.ok(); --left) {
      QuantileSketch& sketch = SketchOf(in.GetText());
      sketch.Load(in);
      if (sketch.empty()) in.Fail();
    }
  }

  absl::StatusOr<Frame> Extract(int64_t buckets,
                                std::vector<std::string>& warnings) const {
    if (sketches_.empty()) warnings.emplace_back(kNoValues);
    Array keys("key", {key_kind_});
    Array lists("value", {Kind::kNumber, true});
    for (const std::string_view key : SortedKeys()) {
      key_kind_ == Kind::kText ? keys.AddText(key)
                               : keys.AddInteger(IntegerOf(key));
      PENSTOCK_ASSIGN_OR_RETURN(const std::vector<double> boundaries,
                                sketches_.at(key).Boundaries(buckets));
      for (const double boundary : boundaries) lists.AddNumber(boundary);
      lists.EndList();
    }
    return FrameOf(std::move(keys), std::move(lists));
  }

 private:
  static int64_t IntegerOf(std::string_view key) {
    return Decoder(key).Get<int64_t>();
  }

  QuantileSketch& SketchOf(std::string_view key) {
    return sketches_.try_emplace(key, epsilon_).first->second;
  }

  std::vector<std::string_view> SortedKeys() const {
    std::vector<std::string_view> keys;
    keys.reserve(sketches_.size());
    for (const auto& [key, sketch] : sketches_) keys.push_back(key);
    key_kind_ == Kind::kText ? std::ranges::sort(keys)
                             : std::ranges::sort(keys, {}, IntegerOf);
    return keys;
  }

  double epsilon_;
  Kind kind_;
  Kind key_kind_;
  // No sketch is empty. An integer key is kept as its 8 bytes.
  absl::flat_hash_map<std::string, QuantileSketch> sketches_;
};

}  // namespace

NodePtr MakeQuantilesPerKey(NodePtr x, NodePtr key, int64_t buckets,
                            const QuantileOptions& options) {
  const std::vector<NodePtr> inputs = {std::move(x), std::move(key)};
  const absl::StatusOr<double> epsilon = EpsilonFor(buckets, options.epsilon);
  if (!epsilon.ok()) {
    return MakeMistake("QuantilesPerKey", kTable, inputs,
                       std::string(epsilon.status().message()));
  }
  return MakeAnalyzer(
      "QuantilesPerKey", kTable, inputs,
      {"SketchesByKey", Encode(*epsilon),
       [epsilon = *epsilon, kind = inputs[0]->type->kind,
        key_kind = inputs[1]->type->kind] {
         return std::make_unique<SketchesByKey>(epsilon, kind, key_kind);
       }},
      [buckets](Accumulator& total, std::vector<std::string>& warnings) {
        return static_cast<SketchesByKey&>(total).Extract(buckets, warnings);
      },
      Encode(buckets));
}

NodePtr MakeBucketsPerKey(NodePtr x, NodePtr key, NodePtr boundaries,
                          std::optional<int64_t> default_id) {
  const Type type = {Kind::kInteger, x->type->list};
  return MakeMapper("BucketizePerKey", type,
                    {std::move(x), std::move(key), std::move(boundaries)},
                    Encode(default_id.has_value(), default_id.value_or(0)));
}

}  // namespace penstock::analysis::internal::analyzers
