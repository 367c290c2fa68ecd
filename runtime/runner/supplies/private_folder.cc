#include "penstock/runtime/runner/supplies/private_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {
namespace {

constexpr char kPrivatePrefix[] = "penstock-values-";

int OpenPrivateFolder(const std::string& path) {
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// A run locks its folder before it puts anything there.
void RemoveAbandoned(const std::string& parent) {
  std::error_code error;
  for (std::filesystem::directory_iterator at(parent, error), end; at != end;
       at.increment(error)) {
    if (!at->path().filename().native().starts_with(kPrivatePrefix)) continue;
    const int fd = OpenPrivateFolder(at->path());
    if (fd < 0) continue;
    struct stat about = {};
    if (fstat(fd, &about) == 0 && about.st_uid == geteuid() &&
        faccessat(fd, "1", F_OK, 0) == 0 && flock(fd, LOCK_EX | LOCK_NB) == 0) {
      penstock::internal::ForceRemove(at->path()).IgnoreError();
    }
    close(fd);
  }
}

}  // namespace

PrivateFolder::~PrivateFolder() {
  if (path_.empty()) return;
  penstock::internal::ForceRemove(path_).IgnoreError();
  close(lock_);
}

absl::Status PrivateFolder::Create() {
  std::error_code ignored;
  const std::string parent = std::filesystem::canonical(
      access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp", ignored);
  RemoveAbandoned(parent);
  std::string path = absl::StrCat(parent, "/", kPrivatePrefix, "XXXXXX");
  if (mkdtemp(path.data()) == nullptr)
    return absl::ErrnoToStatus(errno, "cannot write to " + parent);
  path_ = path;
  lock_ = OpenPrivateFolder(path_);
  if (lock_ < 0 || flock(lock_, LOCK_SH) != 0)
    return absl::ErrnoToStatus(errno, "cannot lock " + path_);
  return absl::OkStatus();
}

absl::StatusOr<std::string> PrivateFolder::NewFolder() {
  const std::lock_guard lock(mutex_);
  if (path_.empty()) PENSTOCK_RETURN_IF_ERROR(Create());
  std::string folder = absl::StrCat(path_, "/", ++count_);
  if (mkdir(folder.c_str(), 0755) != 0)
    return absl::ErrnoToStatus(errno, "cannot create " + folder);
  return folder;
}

}  // namespace penstock::runner::internal
