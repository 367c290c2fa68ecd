#include "penstock/runtime/runner/storage/run_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "absl/strings/str_cat.h"

namespace penstock::runner::internal {

namespace fs = std::filesystem;

absl::StatusOr<std::unique_ptr<RunLock>> RunLock::Take(
    const std::string& run_folder) {
  const fs::path path = fs::path(run_folder) / kLockFile;
  const int fd = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0)
    return absl::ErrnoToStatus(errno, "cannot write " + path.string());
  std::unique_ptr<RunLock> lock(new RunLock(fd));
  struct flock whole = {.l_type = F_WRLCK};
  if (fcntl(fd, F_OFD_SETLK, &whole) == 0) return lock;
  if (errno != EAGAIN && errno != EACCES)
    return absl::ErrnoToStatus(errno, "cannot lock " + path.string());
  return absl::FailedPreconditionError(absl::StrCat(
      "run ", path.parent_path().filename().string(), " is still running"));
}

bool RunLock::IsHeld(const std::string& run_folder) {
  const int fd =
      open((fs::path(run_folder) / kLockFile).c_str(), O_RDONLY | O_CLOEXEC);
  // In doubt, nothing may be deleted.
  if (fd < 0) return errno != ENOENT;
  struct flock whole = {.l_type = F_WRLCK};
  const bool held =
      fcntl(fd, F_OFD_GETLK, &whole) != 0 || whole.l_type != F_UNLCK;
  close(fd);
  return held;
}

RunLock::~RunLock() {
  // A child that another thread is starting shares the descriptor for a moment.
  struct flock whole = {.l_type = F_UNLCK};
  fcntl(fd_, F_OFD_SETLK, &whole);
  close(fd_);
}

}  // namespace penstock::runner::internal
