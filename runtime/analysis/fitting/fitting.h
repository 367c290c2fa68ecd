// The state of a fit between its scans.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FITTING_FITTING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FITTING_FITTING_H_

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/graph/accumulator.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/plan.h"

namespace penstock::analysis::internal {

// One accumulator of a scan.
struct Job {
  // Covers the reduction, and its inputs with the earlier results in them.
  std::string key;
  // Of input columns, constants and mappers.
  std::vector<NodePtr> inputs;
  // Those that share it.
  std::vector<NodePtr> analyzers;

  std::unique_ptr<Accumulator> Make() const {
    return analyzers[0]->reduction.make();
  }
};

// One for each job.
using Accumulators = std::vector<std::unique_ptr<Accumulator>>;

class Fitting {
 public:
  static absl::StatusOr<Fitting> Start(Plan plan);

  // Goes on from what Save() wrote for the same plan.
  static absl::StatusOr<Fitting> Resume(Plan plan, Decoder& in);
  // Writes the results of the finished phases.
  void Save(Encoder& out) const;

  int phase() const { return phase_; }
  int phases() const { return static_cast<int>(plan_.phases().size()); }
  bool done() const { return phase_ == phases(); }
  // Those of this phase.
  std::span<const Job> jobs() const { return jobs_; }

  // Takes the accumulators of all data, and goes on to the next phase.
  absl::Status FinishPhase(Accumulators totals, int threads);

  // Once done.
  absl::StatusOr<FittedTransform> Transform() const;

 private:
  explicit Fitting(Plan plan) : plan_(std::move(plan)) {}

  absl::Status BeginPhase();
  std::vector<const Node*> AnalyzersOf(int phase) const;
  absl::StatusOr<NodePtr> Resolve(const NodePtr& node) const;
  std::vector<NodePtr> ResolvedInputs(const Node& node) const;

  Plan plan_;
  int phase_ = 0;
  std::vector<Job> jobs_;
  // By digest, each node up to this level, with what is the same in every row
  // replaced by a constant.
  absl::flat_hash_map<std::string_view, NodePtr> resolved_;
  std::vector<std::string> warnings_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FITTING_FITTING_H_
