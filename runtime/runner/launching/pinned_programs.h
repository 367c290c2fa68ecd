// Keeps a run's C++ components at the version that they had when it started.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PINNED_PROGRAMS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PINNED_PROGRAMS_H_

#include <sys/stat.h>

#include <map>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/observing/code_versions.h"
#include "penstock/runtime/runner/observing/digests.h"

namespace penstock::runner::internal {

// It holds each program open, so the old version is still there when a build
// has put a new file in its place.
class PinnedPrograms {
 public:
  struct Pinned {
    // The path by which to start it now.
    std::string file;
    // What it holds, as Digests::StateOf() gives it.
    std::string state;
    bool was_replaced = false;
  };

  // The arguments must outlive it.
  PinnedPrograms(Digests& digests, CodeVersions& versions)
      : digests_(digests), versions_(versions) {}
  ~PinnedPrograms();

  // Thread-safe, as is Find().
  absl::Status Pin(const std::string& path);

  // Pins the program if that has not been done. Fails if the old version is
  // lost, because it was overwritten in place.
  absl::StatusOr<Pinned> Find(const std::string& path);

 private:
  struct Program {
    int descriptor = -1;
    struct stat info = {};
    // The path with no links in it.
    std::string real_path;
    std::once_flag once;
    absl::StatusOr<std::string> state;
  };

  Digests& digests_;
  CodeVersions& versions_;
  std::mutex mutex_;
  std::map<std::string, Program> programs_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PINNED_PROGRAMS_H_
