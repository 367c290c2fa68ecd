#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/accumulators/statistics.h"
#include "penstock/runtime/analysis/accumulators/values.h"
#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/graph/node.h"

namespace penstock::analysis::internal::analyzers {
namespace {

constexpr int64_t kMaxBins = 1'000'000;

std::vector<double> EvenEdges(double low, double high, size_t bins) {
  // In a long double the span cannot overflow, and whole edges are exact.
  const long double span = static_cast<long double>(high) - low;
  std::vector<double> edges(bins + 1, high);
  for (size_t i = 0; i < bins; ++i)
    edges[i] = static_cast<double>(low + span * i / bins);
  return edges;
}

// Counts values between edges. If it is given no edges, it spreads them evenly
// over the range that its second and third columns hold.
class Binning final : public Accumulator {
 public:
  Binning(Kind kind, size_t bins, std::vector<double> edges)
      : kind_(kind), edges_(std::move(edges)), counts_(bins) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    const auto values =
        Numbers(*columns[0], kind_, Infinities::kTake, scratch_);
    if (values.empty()) return absl::OkStatus();
    if (edges_.empty()) {
      if (!columns[1]->Has(0)) return absl::OkStatus();
      edges_ = EvenEdges(columns[1]->values<double>()[0],
                         columns[2]->values<double>()[0], counts_.size());
    }
    const auto inner = std::span(edges_).subspan(1, counts_.size() - 1);
    for (const double value : values)
      ++counts_[std::ranges::upper_bound(inner, value) - inner.begin()];
    return absl::OkStatus();
  }

  absl::Status Merge(Accumulator& other) override {
    auto& later = static_cast<Binning&>(other);
    if (edges_.empty()) edges_ = std::move(later.edges_);
    for (size_t i = 0; i < counts_.size(); ++i) counts_[i] += later.counts_[i];
    return absl::OkStatus();
  }

  void Save(Encoder& out) override {
    out.Put(edges_);
    out.Put(counts_);
  }

  void Load(Decoder& in) override {
    const size_t bins = counts_.size();
    edges_ = in.GetVector<double>();
    counts_ = in.GetVector<int64_t>();
    if (counts_.size() != bins ||
        (!edges_.empty() && edges_.size() != bins + 1))
      in.Fail();
  }

  static absl::StatusOr<Frame> Extract(Accumulator& accumulator,
                                       std::vector<std::string>& warnings) {
    const auto& total = static_cast<Binning&>(accumulator);
    if (std::ranges::max(total.counts_) == 0) warnings.emplace_back(kNoValues);
    Frame frame = {Array("low", {Kind::kNumber}),
                   Array("high", {Kind::kNumber}),
                   Array("count", {Kind::kInteger})};
    for (size_t i = 0; i + 1 < total.edges_.size(); ++i) {
      frame[0].AddNumber(total.edges_[i]);
      frame[1].AddNumber(total.edges_[i + 1]);
      frame[2].AddInteger(total.counts_[i]);
    }
    return frame;
  }

 private:
  Kind kind_;
  std::vector<double> edges_;
  std::vector<int64_t> counts_;
  Block scratch_;
};

NodePtr HistogramNode(const std::vector<NodePtr>& inputs, int64_t bins,
                      const std::vector<double>& edges) {
  if (bins < 1 || bins > kMaxBins) {
    return MakeMistake("Histogram", kTable, {inputs[0]},
                       absl::StrCat("the number of bins must be from 1 to ",
                                    kMaxBins, ", but is ", bins));
  }
  return MakeAnalyzer("Histogram", kTable, inputs,
                      {"Histogram", Encode(bins, edges),
                       [kind = inputs[0]->type->kind, bins, edges] {
                         return std::make_unique<Binning>(kind, bins, edges);
                       }},
                      Binning::Extract);
}

}  // namespace

NodePtr MakeHistogram(NodePtr x, const std::vector<double>& edges) {
  if (edges.size() < 2 ||
      !std::ranges::all_of(edges,
                           [](double edge) { return std::isfinite(edge); }) ||
      std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end()) {
    return MakeMistake(
        "Histogram", kTable, {std::move(x)},
        "it needs two or more edges, finite and strictly ascending");
  }
  return HistogramNode({std::move(x)}, static_cast<int64_t>(edges.size()) - 1,
                       edges);
}

NodePtr MakeEvenHistogram(NodePtr x, int64_t bins) {
  return HistogramNode({x, MakeFiniteExtreme(Statistic::kMin, x),
                        MakeFiniteExtreme(Statistic::kMax, x)},
                       bins, {});
}

}  // namespace penstock::analysis::internal::analyzers
