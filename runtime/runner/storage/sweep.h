// Deletes the files under a root that no kept run refers to.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_SWEEP_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_SWEEP_H_

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/runner/storage/database.h"

namespace penstock::runner::internal {

struct SweepOptions {
  // Whether to look at kept runs and Python environments too, and not only at
  // deleted runs.
  bool everywhere = false;
  bool dry_run = false;
};

// Adds to `bytes` what it frees. Safe beside running runs.
absl::Status Sweep(Database& database, const SweepOptions& options,
                   uint64_t& bytes);

// Deletes the folders of the attempts that resuming run `id` has replaced, if
// the disk has less than twice their size free. Their logs stay. Hold its lock.
absl::Status MakeRoomToResume(Database& database, const std::string& id);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_SWEEP_H_
