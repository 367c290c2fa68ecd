#include "penstock/runtime/runner/launching/python/shared_folders.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Whoever fills a folder locks the first of these, and writes the second last.
constexpr char kFillLock[] = "lock";
constexpr char kCompleteMark[] = "complete";

// It polls, since a blocked flock() could not be stopped.
absl::Status AwaitLock(int fd, int kind, const std::string& folder,
                       Stopper& stop) {
  while (flock(fd, kind | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) {
      return absl::ErrnoToStatus(errno, "cannot lock " + folder);
    }
    if (stop.requests() > 0) return absl::CancelledError("it was stopped");
    absl::SleepFor(absl::Milliseconds(20));
  }
  return absl::OkStatus();
}

absl::Status RemoveAllButLock(const std::string& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->path().filename() != kFillLock) remove_all(entry->path(), error);
    if (error) break;
  }
  return absl::ErrnoToStatus(error.value(), "cannot empty " + folder);
}

}  // namespace

SharedFolders::~SharedFolders() {
  for (const auto& [folder, fd] : held_) close(fd);
}

absl::Status SharedFolders::Hold(const std::string& folder, Stopper& stop) {
  while (true) {
    {
      const std::lock_guard lock(mutex_);
      if (held_.contains(folder)) return absl::OkStatus();
    }
    std::error_code error;
    std::filesystem::create_directories(
        std::filesystem::path(folder).parent_path(), error);
    // The folder is private even if the root is one that others can read.
    if (!error && mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST)
      error.assign(errno, std::generic_category());
    if (error) {
      return absl::ErrnoToStatus(error.value(), "cannot create " + folder);
    }
    const int fd = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT) continue;
    if (fd < 0) return absl::ErrnoToStatus(errno, "cannot open " + folder);
    absl::Cleanup closer = [fd] { close(fd); };
    PENSTOCK_RETURN_IF_ERROR(AwaitLock(fd, LOCK_SH, folder, stop));
    // A cleaner may have removed the folder before the lock was taken.
    struct stat locked = {};
    struct stat present = {};
    if (fstat(fd, &locked) == 0 && stat(folder.c_str(), &present) == 0 &&
        locked.st_ino == present.st_ino) {
      const std::lock_guard lock(mutex_);
      if (held_.emplace(folder, fd).second) std::move(closer).Cancel();
    }
  }
}

absl::Status SharedFolders::Provide(const std::string& folder, Stopper& stop,
                                    absl::FunctionRef<absl::Status()> fill) {
  PENSTOCK_RETURN_IF_ERROR(Hold(folder, stop));
  const std::string mark = folder + "/" + kCompleteMark;
  if (access(mark.c_str(), F_OK) == 0) return absl::OkStatus();

  const std::string lock = folder + "/" + kFillLock;
  const int fd = open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd < 0) return absl::ErrnoToStatus(errno, "cannot create " + lock);
  const absl::Cleanup unlock = [fd] {
    // A child that was forked meanwhile may have a copy of the descriptor.
    flock(fd, LOCK_UN);
    close(fd);
  };
  PENSTOCK_RETURN_IF_ERROR(AwaitLock(fd, LOCK_EX, folder, stop));
  if (access(mark.c_str(), F_OK) == 0) return absl::OkStatus();
  PENSTOCK_RETURN_IF_ERROR(RemoveAllButLock(folder));
  if (absl::Status status = fill(); !status.ok()) {
    RemoveAllButLock(folder).IgnoreError();
    return status;
  }
  return penstock::internal::ReplaceFile(mark, "");
}

}  // namespace penstock::runner::internal
