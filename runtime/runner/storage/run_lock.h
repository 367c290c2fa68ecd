// Tells a run that is going on from one whose process died.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_RUN_LOCK_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_RUN_LOCK_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace penstock::runner::internal {

// Names in a run's folder.
inline constexpr char kLockFile[] = "lock";
inline constexpr char kIrFile[] = "pipeline.yaml";
inline constexpr char kHostAccessFile[] = "host_access.json";
inline constexpr char kTasksFolder[] = "tasks";
inline constexpr char kCheckpointsFolder[] = "checkpoints";
inline constexpr char kWorkspaceFolder[] = "workspace";

// The kernel releases it however the process ends. Tasks do not inherit it.
class RunLock {
 public:
  // Fails with FailedPrecondition if it is held, even by this process.
  static absl::StatusOr<std::unique_ptr<RunLock>> Take(
      const std::string& run_folder);
  static bool IsHeld(const std::string& run_folder);
  ~RunLock();

 private:
  explicit RunLock(int fd) : fd_(fd) {}

  const int fd_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_RUN_LOCK_H_
