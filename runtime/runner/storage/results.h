// The results that later tasks may reuse, as the store keeps them. The cache
// decides what a result's key and evidence mean.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_RESULTS_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_RESULTS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/storage/database.h"

namespace penstock::runner::internal {

struct StoredResult {
  // The id of the run that did the work.
  std::string maker;
  // It has the command, outputs, log, attempts and times. Paths under the root
  // are those of today, also if the root has moved.
  TaskRecord record;
  // The pieces that Add() was given.
  std::vector<std::string> evidence;
};

// The results as one run sees them. Thread-safe. A damaged row is passed over,
// and so are the results of format 1, whose tasks were never observed.
class Results {
 public:
  using Id = int64_t;

  // `database` must outlive it. A dry run writes nothing, and need not be in
  // the store.
  static absl::StatusOr<std::unique_ptr<Results>> Open(Database& database,
                                                       const std::string& run,
                                                       bool dry_run);

  // Returns the result that an earlier start of this run has for a task.
  absl::StatusOr<std::optional<Id>> OfThisRun(const std::string& task_path);

  // Returns up to 100 results of other runs that have this key, and each only
  // once, however many runs took it. Those of `task_path` come first, and the
  // newest before the others.
  absl::StatusOr<std::vector<Id>> WithKey(const std::string& key,
                                          const std::string& task_path);

  // Returns the newest result of a task, whatever its key.
  absl::StatusOr<std::optional<Id>> Latest(const std::string& task_path);

  // Returns nothing if the result is damaged, or was deleted meanwhile.
  absl::StatusOr<std::optional<StoredResult>> Load(Id id);

  // Keeps this run's result for the task `record.path`, in place of an earlier
  // one. Equal pieces of evidence are stored once for all results.
  absl::Status Add(const std::string& key, const TaskRecord& record,
                   const std::vector<std::string>& evidence);

  // Makes another run's result this run's too, which keeps its files when that
  // run is deleted. Returns whether the result was still there.
  absl::StatusOr<bool> Adopt(Id id, const std::string& task_path);

  // The cache's notes on the digests of the files in a folder, or else "".
  // Cleaning drops the notes of a folder that is gone.
  absl::StatusOr<std::string> LoadDigests(const std::string& folder);
  absl::Status SaveDigests(const std::string& folder, const std::string& notes);

 private:
  Results(Database& database, std::string run, bool dry_run)
      : database_(database), run_(std::move(run)), dry_run_(dry_run) {}

  absl::StatusOr<std::optional<Id>> FindOne(std::string_view sql,
                                            Database::Arguments arguments);

  Database& database_;
  const std::string run_;
  const bool dry_run_;
  // The run's row, or 0 for a dry run that has none.
  int64_t number_ = 0;
  // The newest result that the store had when this start of the run began.
  Id newest_ = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_RESULTS_H_
