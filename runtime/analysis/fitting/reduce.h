// One phase's pass over the data.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FITTING_REDUCE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FITTING_REDUCE_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/fitting/fitting.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/source.h"

namespace penstock::analysis::internal {

// A dataset as it was when the fit began.
struct Snapshot {
  Dataset dataset;
  Stamp stamp;
  // The digest of the data, or empty if the fit has no cache.
  std::string fingerprint;
};

absl::StatusOr<std::vector<Snapshot>> TakeSnapshots(
    std::span<const Dataset> datasets, const FitOptions& options);

// The accumulators of this phase's jobs over all the data. Each dataset is
// scanned once, for the jobs that the cache lacks.
absl::StatusOr<Accumulators> Reduce(const Fitting& fitting,
                                    std::span<const Snapshot> data,
                                    const FitOptions& options);

// Merges `later` into `total`. Either may be null.
absl::Status MergeInto(const Job& job, std::unique_ptr<Accumulator>& total,
                       std::unique_ptr<Accumulator> later);

// Returns the merged conventions of all the datasets.
absl::StatusOr<Conventions> TakeConventions(std::span<const Dataset> datasets,
                                            int threads);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FITTING_REDUCE_H_
