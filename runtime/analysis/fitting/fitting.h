// The state of a fit between its scans.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FITTING_FITTING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FITTING_FITTING_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/graph/accumulator.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/plan.h"

namespace penstock::analysis::internal {

// One reduction that a scan of the data computes.
struct Job {
  // Identifies the job in the cache. It covers the reduction and its inputs,
  // including the results of earlier phases that those use, and the conditions
  // that drop rows.
  std::string key;
  // The columns to reduce. Their graphs hold only inputs, constants and
  // mappers.
  std::vector<NodePtr> inputs;
  // The analyzers that take their results from this job's accumulator.
  std::vector<NodePtr> analyzers;
  // Whether a user's function decides which rows the job sees.
  bool has_custom_drops = false;

  // The key cannot cover a user's code, so a job that runs any is not cached.
  bool IsCacheable() const;
  std::unique_ptr<Accumulator> Make() const {
    return analyzers[0]->reduction.make();
  }
};

// An accumulator for each job of a phase, in the same order.
using Accumulators = std::vector<std::unique_ptr<Accumulator>>;

class Fitting {
 public:
  // `version` is an earlier one only to finish what an earlier release began.
  static absl::StatusOr<Fitting> Start(Plan plan,
                                       uint32_t version = kFitVersion);

  // Goes on from what Save() wrote for the same plan.
  static absl::StatusOr<Fitting> Resume(Plan plan, uint32_t version,
                                        Decoder& in);
  // Writes the results of the finished phases.
  void Save(Encoder& out) const;

  const Plan& plan() const { return plan_; }
  uint32_t version() const { return version_; }
  int phase() const { return phase_; }
  int phases() const { return static_cast<int>(plan_.phases().size()); }
  bool done() const { return phase_ == phases(); }
  // The jobs of the current phase.
  std::span<const Job> jobs() const { return jobs_; }
  // Returns a copy whose scan runs other jobs. It cannot finish the phase.
  Fitting WithJobs(std::vector<Job> jobs) const;
  // Works like WithJobs(), but the copy's scan drops no rows.
  Fitting OnAllRows(std::vector<Job> jobs) const;
  // Takes what EncodeProfiles() gave, for the transform to keep.
  void set_profile(std::string profile) { profile_ = std::move(profile); }

  // The conditions that drop rows from the current phase's scan.
  std::span<const NodePtr> drops() const { return drops_; }

  // Takes the accumulators of all data, and goes on to the next phase.
  absl::Status FinishPhase(Accumulators totals, int threads);

  // Returns the fitted transform. All phases must be finished.
  // `conventions` are those of all the data.
  absl::StatusOr<FittedTransform> Transform(Conventions conventions) const;

 private:
  Fitting(Plan plan, uint32_t version)
      : plan_(std::move(plan)), version_(version) {}

  absl::Status BeginPhase();
  void ResolveDrops();
  std::vector<const Node*> AnalyzersOf(int phase) const;
  absl::StatusOr<NodePtr> Resolve(const NodePtr& node) const;
  std::vector<NodePtr> ResolvedInputs(const Node& node) const;

  Plan plan_;
  uint32_t version_;
  int phase_ = 0;
  std::vector<Job> jobs_;
  std::vector<NodePtr> drops_;
  // By digest, each node up to this level, with what is the same in every row
  // replaced by a constant.
  absl::flat_hash_map<std::string_view, NodePtr> resolved_;
  std::vector<std::string> warnings_;
  std::string profile_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FITTING_FITTING_H_
