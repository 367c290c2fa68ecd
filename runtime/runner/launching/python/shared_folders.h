// Folders that are filled once, and then used by any number of tasks and runs.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_SHARED_FOLDERS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_SHARED_FOLDERS_H_

#include <map>
#include <mutex>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "penstock/runtime/runner/launching/stopper.h"

namespace penstock::runner::internal {

// Thread-safe. Until it is destroyed, it holds a shared flock on each folder
// that it was asked for, which keeps `runs clean` away.
class SharedFolders {
 public:
  SharedFolders() = default;
  SharedFolders(const SharedFolders&) = delete;
  SharedFolders& operator=(const SharedFolders&) = delete;
  ~SharedFolders();

  // Returns when `folder` is complete. If it is not, and nobody else is filling
  // it, this empties it and calls `fill`.
  absl::Status Provide(const std::string& folder, Stopper& stop,
                       absl::FunctionRef<absl::Status()> fill);

 private:
  absl::Status Hold(const std::string& folder, Stopper& stop);

  std::mutex mutex_;
  std::map<std::string, int> held_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_SHARED_FOLDERS_H_
