// Mends the links between the files of runs after the root has moved.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_MOVED_LINKS_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_MOVED_LINKS_H_

#include "absl/status/status.h"
#include "penstock/runtime/runner/storage/database.h"

namespace penstock::runner::internal {

// A task that links its output to its input writes the root's path into the
// link. If the root is not where the store last saw it, this points such links
// to the files of this root, and away from those of the original.
absl::Status MendMovedLinks(Database& database);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_MOVED_LINKS_H_
