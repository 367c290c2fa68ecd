// The tables of the store, and the upgrade from an earlier format.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_SCHEMA_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_SCHEMA_H_

#include <cstdint>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/storage/database.h"

namespace penstock::runner::internal {

inline constexpr int64_t kFormat = 2;

// Call these in a transaction. Upgrading fails while a run is going on, since
// that run would go on writing the earlier format.
absl::Status CreateTables(Database& database);
absl::Status UpgradeFormat1(Database& database);

// Format 1 holds absolute paths. Returns the roots that its logs were under.
absl::StatusOr<std::set<std::string>> RootsOfFormat1(Database& database);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_SCHEMA_H_
