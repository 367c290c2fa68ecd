// Reads and removes what another program left behind, which may be a pipe, a
// device or a folder without permissions. Nothing here waits for that program.

#ifndef PENSTOCK_SDK_BASE_TASK_FILES_H_
#define PENSTOCK_SDK_BASE_TASK_FILES_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace penstock::internal {

// Fails with InvalidArgument if `path` leads to a pipe, a socket or a device.
// The message reads on from a name, as in "is a named pipe, not a file".
absl::Status CheckNotSpecial(const std::string& path);

// Is ReadFile() for a path that must lead to a regular file.
absl::StatusOr<std::string> ReadRegularFile(const std::string& path);

// Removes `path` and all under it, read-only folders too. It follows no link,
// and succeeds if there is nothing.
absl::Status ForceRemove(const std::string& path);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_TASK_FILES_H_
