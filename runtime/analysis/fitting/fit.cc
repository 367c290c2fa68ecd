#include "penstock/runtime/analysis/fit.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitting/cache.h"
#include "penstock/runtime/analysis/fitting/fitting.h"
#include "penstock/runtime/analysis/fitting/profile_jobs.h"
#include "penstock/runtime/analysis/fitting/reduce.h"
#include "penstock/runtime/analysis/fitting/tracing.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/times/day_order.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/threads.h"

namespace penstock::analysis {
namespace {

using internal::Fitting;
using internal::Snapshot;
using internal::WithDayOrders;

absl::Status RunPhase(Fitting& fitting, const std::vector<Snapshot>& data,
                      const FitOptions& options) {
  internal::ProfileJobs profiles(fitting, options);
  PENSTOCK_ASSIGN_OR_RETURN(internal::Accumulators totals,
                            profiles.ReduceWith(fitting, data, options));
  const int threads = penstock::internal::ThreadCount(options.threads);
  profiles.Finish(fitting, threads);
  return fitting.FinishPhase(std::move(totals), threads);
}

std::vector<Dataset> DatasetsOf(const std::vector<Snapshot>& data) {
  std::vector<Dataset> datasets;
  datasets.reserve(data.size());
  for (const Snapshot& snapshot : data) datasets.push_back(snapshot.dataset);
  return datasets;
}

}  // namespace

absl::StatusOr<FittedTransform> Fit(const Plan& plan,
                                    const std::vector<Dataset>& given,
                                    const FitOptions& options) {
  const std::vector<Dataset> datasets =
      WithDayOrders(given, InputsOf(plan.internal_graph()));
  PENSTOCK_ASSIGN_OR_RETURN(Fitting fitting, Fitting::Start(plan));
  if (fitting.done()) {
    // A function with no analyzers needs no data, so the files need not exist.
    return fitting.Transform(
        internal::TakeConventions(datasets, options.threads)
            .value_or(internal::Conventions()));
  }
  PENSTOCK_ASSIGN_OR_RETURN(const auto data,
                            internal::TakeSnapshots(datasets, options));
  absl::Status status;
  while (status.ok() && !fitting.done())
    status = RunPhase(fitting, data, options);
  // A fit that fails may have added entries too.
  if (!options.cache.empty())
    internal::Cache(options.cache).Trim(options.max_cache_bytes);
  PENSTOCK_RETURN_IF_ERROR(status);
  PENSTOCK_ASSIGN_OR_RETURN(
      internal::Conventions conventions,
      internal::TakeConventions(datasets, options.threads));
  return fitting.Transform(std::move(conventions));
}

absl::StatusOr<FittedTransform> Fit(const Function& function,
                                    const std::vector<Dataset>& datasets,
                                    const FitOptions& options) {
  PENSTOCK_ASSIGN_OR_RETURN(const Plan plan, Plan::Of(function));
  return Fit(plan, datasets, options);
}

absl::StatusOr<std::vector<Dataset>> DatasetsToRead(
    const Plan& plan, const std::vector<Dataset>& given,
    const FitOptions& options) {
  std::vector<Dataset> missing;
  if (plan.phases().empty()) return missing;
  const std::vector<Dataset> datasets =
      WithDayOrders(given, InputsOf(plan.internal_graph()));
  PENSTOCK_ASSIGN_OR_RETURN(Fitting fitting, Fitting::Start(plan));
  PENSTOCK_ASSIGN_OR_RETURN(const auto data,
                            internal::TakeSnapshots(datasets, options));
  if (options.cache.empty()) return DatasetsOf(data);
  const internal::Cache cache(options.cache);
  while (true) {
    const internal::ProfileJobs profiles(fitting, options);
    for (const Snapshot& snapshot : data) {
      const auto cached = [&](const internal::Job& job) {
        return cache.Find(snapshot.fingerprint, job) != nullptr;
      };
      if (!std::ranges::all_of(fitting.jobs(), cached) ||
          !std::ranges::all_of(profiles.jobs(), cached))
        missing.push_back(snapshot.dataset);
    }
    if (fitting.phase() + 1 == fitting.phases()) return missing;
    if (!missing.empty()) return DatasetsOf(data);
    PENSTOCK_RETURN_IF_ERROR(RunPhase(fitting, data,
                                      {.threads = options.threads,
                                       .cache = options.cache,
                                       .stop = options.stop,
                                       .profile = options.profile}));
  }
}

}  // namespace penstock::analysis
