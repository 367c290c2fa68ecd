// Turns records into the bytes of a row, and back.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_ROWS_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_ROWS_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/storage/database.h"
#include "penstock/runtime/runner/store.h"

namespace penstock::runner::internal {

// These return the bytes to give to Pieces::Fold(), with the root taken out of
// all paths. They run no query.
std::string Serialize(const Database& database, const TaskRecord& task);
std::string Serialize(const Database& database, const RunInfo& run);

// These read a column, in either format, within the query that gave it. They
// fail with DataLoss if it is damaged.
absl::StatusOr<TaskRecord> ReadTask(Database& database,
                                    std::string_view column);
absl::StatusOr<RunInfo> ReadRunInfo(Database& database,
                                    std::string_view column);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_ROWS_H_
