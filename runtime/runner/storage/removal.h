// Deletes runs, and all that no kept run needs.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_REMOVAL_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_REMOVAL_H_

#include <cstdint>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/storage/sweep.h"

namespace penstock::runner::internal {

// Deletes the runs `ids`, sweeps, and rewrites the database without what was
// deleted. Returns the bytes of the files that went. It works on a full disk,
// provided that the caller does not have the store open.
absl::StatusOr<uint64_t> RemoveRuns(const std::string& root,
                                    const std::set<std::string>& ids,
                                    const SweepOptions& options);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_REMOVAL_H_
