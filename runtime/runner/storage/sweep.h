// Deletes the files under a root that no kept run refers to.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_SWEEP_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_SWEEP_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/storage/database.h"

namespace penstock::runner::internal {

enum class SweepScope { kDeletedRuns, kAllRuns };

// Returns the bytes that it freed. Safe beside running runs.
absl::StatusOr<uint64_t> Sweep(Database& database, SweepScope scope);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_SWEEP_H_
