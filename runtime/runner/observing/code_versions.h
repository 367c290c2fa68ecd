// Keeps the tasks of one run from using two versions of a program.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_CODE_VERSIONS_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_CODE_VERSIONS_H_

#include <map>
#include <mutex>
#include <string>

#include "penstock/runtime/runner/workflow/paths.h"

namespace penstock::runner::internal {

// Thread-safe.
class CodeVersions {
 public:
  // Returns whether `state` is that in which the run first used the file.
  bool Agrees(const std::string& path, const std::string& state) {
    const std::lock_guard lock(mutex_);
    return states_.try_emplace(path, state).first->second == state;
  }

  // Forgets what is at and under `path`, since the pipeline itself changes it.
  void Forget(const std::string& path) {
    const std::lock_guard lock(mutex_);
    auto at = states_.lower_bound(path);
    while (at != states_.end() && at->first.starts_with(path)) {
      at = IsWithin(at->first, path) ? states_.erase(at) : std::next(at);
    }
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> states_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_CODE_VERSIONS_H_
