// The jobs that profile the inputs, beside those of the first phase.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FITTING_PROFILE_JOBS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FITTING_PROFILE_JOBS_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/fitting/fitting.h"
#include "penstock/runtime/analysis/fitting/reduce.h"
#include "penstock/runtime/analysis/graph/encoding.h"

namespace penstock::analysis::internal {

// A profile never fails a fit. An input that the phase's analyzers do not need
// may be missing or faulty, and then has none.
class ProfileJobs {
 public:
  // There is a job for each input if the first phase of `fitting` is next and
  // the options ask for a profile. Otherwise there are none.
  ProfileJobs(const Fitting& fitting, const FitOptions& options);

  std::span<const Job> jobs() const { return jobs_; }

  // Does what Reduce() does, and runs these jobs in the same scan, unless that
  // drops rows.
  absl::StatusOr<Accumulators> ReduceWith(const Fitting& fitting,
                                          std::span<const Snapshot> data,
                                          const FitOptions& options);

  // Save() ends the part of a shard, and MergeShard() takes in the next part.
  void Save(Encoder& out) const;
  absl::Status MergeShard(Decoder& in);

  // Gives the profiles to `fitting`.
  void Finish(Fitting& fitting, int threads) const;

 private:
  void TryAlone(const Fitting& fitting, size_t begin, size_t end,
                std::span<const Snapshot> data, const FitOptions& options);

  // The first `needed_` jobs read columns that the analyzers read too, and the
  // same rows.
  std::vector<Job> jobs_;
  size_t needed_ = 0;
  // This is null for an input that could not be read.
  Accumulators totals_;
  bool has_shards_ = false;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FITTING_PROFILE_JOBS_H_
