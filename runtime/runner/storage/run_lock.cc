#include "penstock/runtime/runner/storage/run_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <set>
#include <system_error>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kGrace = absl::Seconds(5);
constexpr absl::Duration kPoll = absl::Milliseconds(10);

std::set<pid_t> GroupsLoggingTo(const fs::path& folder) {
  std::set<pid_t> groups;
  std::error_code error;
  for (fs::directory_iterator at("/proc", error), end; at != end;
       at.increment(error)) {
    pid_t pid = 0;
    if (!absl::SimpleAtoi(at->path().filename().string(), &pid)) continue;
    for (const char* stream : {"fd/1", "fd/2"}) {
      const fs::path file = fs::read_symlink(at->path() / stream, error);
      if (file.extension() != ".log" || file.parent_path() != folder) continue;
      if (const pid_t group = getpgid(pid); group > 1 && group != getpgrp())
        groups.insert(group);
    }
  }
  return groups;
}

}  // namespace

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

absl::Status EndOrphans(const std::string& tasks_folder) {
  std::error_code error;
  const fs::path folder = fs::canonical(tasks_folder, error);
  if (error)
    return absl::ErrnoToStatus(error.value(), "cannot read " + tasks_folder);
  const absl::Time start = absl::Now();
  std::set<pid_t> asked;
  for (std::set<pid_t> groups; !(groups = GroupsLoggingTo(folder)).empty();
       absl::SleepFor(kPoll)) {
    const absl::Duration waited = absl::Now() - start;
    if (waited > 2 * kGrace) {
      return absl::FailedPreconditionError(absl::StrCat(
          "process group ", *groups.begin(), " still writes to a log in ",
          tasks_folder, ", and cannot be ended"));
    }
    for (const pid_t group : groups) {
      // A container engine passes SIGTERM on to its container, but not SIGKILL.
      if (asked.insert(group).second) kill(-group, SIGTERM);
      if (waited > kGrace) kill(-group, SIGKILL);
    }
  }
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal
