// Walks, copies and edits folders whose links cannot be trusted. A "real" path
// is absolute and has no link in it. These functions fail, and do not follow,
// if a running container swaps a part of one for a link.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_TREES_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_TREES_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace penstock::runner::internal {

struct SpecialFile {
  std::string path;
  // What a link holds. It is empty for a device.
  std::string target;
};

// Returns the links and devices at or under a real path, apart from those under
// the folder `skipped`. Folders that cannot be entered are passed over.
absl::StatusOr<std::vector<SpecialFile>> FindSpecialFiles(
    const std::string& path, const std::string& skipped = "");

// Lets the owner list and enter every folder at or under a real path.
void OpenUpFolders(const std::string& path);

// Returns the names of the files that count as part of the artifact at `path`
// although they are beside it, such as PATH.pkl.
std::vector<std::string> NamesBeside(const std::string& path);

// A file as a task names it, and its real path.
struct NamedFile {
  std::string name;
  std::string real;
};

// Copies a file or folder to the new path `to`, with each link replaced by what
// it leads to. `locate` is asked about each entry, and one for which it returns
// NotFound is left out. A link to a folder above itself stays a link.
absl::Status CopyThroughLinks(
    const NamedFile& from, const std::string& to,
    absl::FunctionRef<absl::StatusOr<NamedFile>(const NamedFile&)> locate);

// Each of these removes the link or device at `path`, whose folder is real. The
// last two put something else there.
absl::Status RemoveSpecialFile(const std::string& path);
absl::Status ReplaceByLink(const std::string& path, const std::string& target);
absl::Status ReplaceByMoving(const std::string& path, const std::string& from);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_TREES_H_
