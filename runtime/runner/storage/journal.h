// Writes one run, and the records of its tasks, to the store.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_JOURNAL_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_JOURNAL_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/storage/database.h"
#include "penstock/runtime/runner/storage/run_lock.h"
#include "penstock/runtime/runner/store.h"

namespace penstock::runner::internal {

class Journal {
 public:
  // Both lock the run and mark it as running. `database` must outlive the
  // journal. Begin() creates the run's folders. Resume() ends the tasks that an
  // earlier start left running, and forgets its records but not its results.
  static absl::StatusOr<std::unique_ptr<Journal>> Begin(Database& database,
                                                        RunInfo run);
  static absl::StatusOr<std::unique_ptr<Journal>> Resume(Database& database,
                                                         RunInfo run);

  ~Journal();

  // 1, and one more for each time that the run was resumed.
  int64_t starts() const { return starts_; }

  // The record reaches the store by the next Flush().
  void Record(const TaskRecord& task);
  // Once a write has failed, so does every call.
  absl::Status Flush();

  // Records how the run ended, and unlocks it.
  absl::Status End(const RunResult& result);

 private:
  Journal(Database& database, RunInfo run);

  // A transaction that gives up the reserve if it needs the room.
  absl::Status Write(absl::FunctionRef<absl::Status()> body);
  absl::Status WritePending();
  absl::Status WriteRun();

  Database& database_;
  RunInfo run_;
  std::unique_ptr<RunLock> lock_;
  // A file with no name, which holds the room to record that a task failed
  // because it filled the disk.
  int reserve_ = -1;
  int64_t number_ = 0;
  int64_t starts_ = 1;
  // It has the latest record of each task that has changed.
  std::vector<TaskRecord> pending_;
  Metrics metrics_;
  absl::Status status_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_JOURNAL_H_
