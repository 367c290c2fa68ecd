// The files that a container shares with the host, and where a path leads as
// the container sees it.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_MOUNTS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_MOUNTS_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace penstock::runner::internal {

struct Mount {
  enum class Kind {
    // These are read-only.
    kInput,
    kCopy,      // It goes when the attempt ends.
    kChanging,  // Other tasks may be writing to it.
    // These are writable.
    kWorkspace,
    kOwnFolder,
    kCheckpoint,
    kClaim,
  };

  bool is_writable() const { return kind >= Kind::kWorkspace; }

  // A path of the host, with no link in it.
  std::string source;
  Kind kind = Kind::kInput;
};

// By their paths in the container.
using Mounts = std::map<std::string, Mount, std::less<>>;

// Returns the innermost mount that is at or above `path`, or null.
const Mounts::value_type* MountThatHolds(const Mounts& mounts,
                                         std::string_view path);

// Where a path leads.
struct SharedPlace {
  // The path in the container, with no link in it.
  std::string inside;
  // Null if only the container has that path, or if links go round in a circle.
  const Mount* mount = nullptr;
  // The path on the host, with no link in it. It may not exist.
  std::string outside;
  bool exists = false;
  // Whether the way there never left the first mount that it entered. The links
  // on such a way mean the same wherever that mount is.
  bool stayed = true;
};

// Follows an absolute path as the container would. It looks at no file of the
// host that is outside the mounts, and takes all else to be plain folders.
SharedPlace FollowInContainer(const Mounts& mounts, const std::string& path);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_MOUNTS_H_
