// A folder for values that must not be stored, but that a task needs as files.

#ifndef PENSTOCK_RUNTIME_RUNNER_SUPPLIES_PRIVATE_FOLDER_H_
#define PENSTOCK_RUNTIME_RUNNER_SUPPLIES_PRIVATE_FOLDER_H_

#include <mutex>
#include <string>

#include "absl/status/statusor.h"

namespace penstock::runner::internal {

// It is in memory, under /dev/shm, unless the system lacks that. It is made at
// its first use and removed with this object. If the process is killed, the
// user's next run that makes one removes it. Thread-safe.
class PrivateFolder {
 public:
  PrivateFolder() = default;
  PrivateFolder(const PrivateFolder&) = delete;
  PrivateFolder& operator=(const PrivateFolder&) = delete;
  ~PrivateFolder();

  // Returns a new, empty folder inside it.
  absl::StatusOr<std::string> NewFolder();

 private:
  absl::Status Create();

  std::mutex mutex_;
  std::string path_;
  // This holds a lock on the folder, which tells other runs that it is in use.
  int lock_ = -1;
  int count_ = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SUPPLIES_PRIVATE_FOLDER_H_
