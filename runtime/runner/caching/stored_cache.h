// The cache whose results are in a root's store. It also serves resumed runs.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_STORED_CACHE_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_STORED_CACHE_H_

#include <memory>

#include "penstock/runtime/runner/caching/cache.h"
#include "penstock/runtime/runner/caching/reuse_rules.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/observing/code_versions.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/storage/results.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// `results` is null in a dry run under a root that has no store. All arguments
// but the first must outlive the cache.
std::unique_ptr<Cache> NewStoredCache(ReuseRules rules, Results* results,
                                      const RunContext& run, Launcher& launcher,
                                      Digests& digests, CodeVersions& versions);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_STORED_CACHE_H_
