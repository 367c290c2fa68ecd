// Follows a path as the kernel would for one of a task's processes, and tells
// whose file it leads to.

#ifndef PENSTOCK_RUNTIME_RUNNER_OBSERVING_PATH_RESOLVER_H_
#define PENSTOCK_RUNTIME_RUNNER_OBSERVING_PATH_RESOLVER_H_

#include <sys/stat.h>
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace penstock::runner::internal {

// What a file is to the task.
enum class Zone : uint8_t {
  kOutside,
  // It is an input artifact, is inside one, or is where a link in one leads.
  kInput,
  // It is another file of the task that made an input.
  kBesideInput,
  // It is in the task's own folder, or is its log.
  kOwn,
  // It is under /proc or /sys, or is a device.
  kMachine,
};

struct Waypoint {
  std::string path;
  // This is VersionOf() a link when it was followed, and 0 for a folder.
  uint64_t version = 0;
};

// Where a path leads.
struct Destination {
  bool exists() const { return error == 0; }

  // Only its last part can be a link. If the path breaks off, this is the first
  // part that is missing.
  std::string path = "/";
  Zone zone = Zone::kOutside;
  // These are what lstat() gives.
  int error = 0;
  struct stat info = {};
  // Whether this is the path's last part, so that a call could create it.
  bool is_last = true;
  // Whether it stays the same wherever the working directory is.
  bool is_absolute = true;
  // The links that were followed, and the folders that were left by "..".
  std::vector<Waypoint> passed;
};

class PathResolver {
 public:
  enum class Last : uint8_t {
    kKeep,
    kFollow,
    // As kFollow, but a file in an input folder is not examined.
    kFollowOutsideInputs,
  };

  // Gives a zone to `path` and to what is under it. Returns the path as a
  // Destination has it.
  std::string SetZone(const std::string& path, Zone zone, Last last);

  // Makes the targets of all links under an input count as that input.
  void ClaimLinks(const std::string& input);

  // `path` is absolute. `process` says what /proc/self stands for.
  // `named_absolutely` is false if the task gave only the part of it that
  // follows the working directory.
  Destination Resolve(std::string_view path, Last last, pid_t process,
                      bool named_absolutely = true);

  // Call this when a folder or a link may have moved.
  void ForgetFolders() { folders_.clear(); }

 private:
  Destination ResolveFolder(std::string_view folder);
  void Walk(std::string_view rest, Last last, Destination& at);
  void Step(std::string_view name, Last last, Destination& at);
  void FollowLink(Destination& at);
  Zone ZoneOf(std::string_view path) const;

  absl::flat_hash_map<std::string, Zone> zones_ = {{"/proc", Zone::kMachine},
                                                   {"/sys", Zone::kMachine}};
  // Where each folder leads, by its path as a task spelt it.
  absl::flat_hash_map<std::string, Destination> folders_;

  // These describe the current call of Resolve().
  pid_t process_ = 0;
  int links_followed_ = 0;
  bool passed_proc_ = false;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_OBSERVING_PATH_RESOLVER_H_
