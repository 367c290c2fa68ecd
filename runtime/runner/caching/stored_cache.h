// The cache whose results are in a root's store. It also serves resumed runs.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_STORED_CACHE_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_STORED_CACHE_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/caching/cache.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/storage/database.h"
#include "penstock/runtime/runner/workflow/context.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

struct CacheOptions {
  // As in RunOptions.
  bool use_cache = true;
  std::vector<std::string> force;
  // Whether to stop reading large files.
  std::function<bool()> give_up;
};

// Adds a mistake for each of `force` that names a task that `workflow` lacks.
void CheckForced(const Workflow& workflow,
                 const std::vector<std::string>& force, Mistakes& mistakes);

// `database` is null in a dry run under a root that has none. The first three
// arguments must outlive the cache.
absl::StatusOr<std::unique_ptr<Cache>> NewStoredCache(Database* database,
                                                      const RunContext& run,
                                                      Launcher& launcher,
                                                      CacheOptions options);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_STORED_CACHE_H_
