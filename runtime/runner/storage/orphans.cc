#include "penstock/runtime/runner/storage/orphans.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <set>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {

std::string TagOfRun(const std::string& tasks_folder) {
  struct stat info = {};
  stat(tasks_folder.c_str(), &info);
  return absl::StrCat(info.st_dev, ".", info.st_ino, ".");
}

void KillTagged(std::string_view start) {
  const std::string tag = absl::StrCat(kTagVariable, "=", start);
  std::set<pid_t> killed;
  size_t before = 0;
  // One may have forked while the list was being read.
  do {
    before = killed.size();
    std::error_code error;
    for (std::filesystem::directory_iterator entry("/proc", error), end;
         !error && entry != end; entry.increment(error)) {
      pid_t pid = 0;
      if (!absl::SimpleAtoi(entry->path().filename().native(), &pid)) continue;
      const std::string variables =
          penstock::internal::ReadFile(entry->path() / "environ").value_or("");
      if (absl::StrContains('\0' + variables, '\0' + tag) &&
          kill(pid, SIGKILL) == 0) {
        killed.insert(pid);
      }
    }
  } while (killed.size() > before);
}

absl::Status EndOrphans(const std::string& tasks_folder) {
  const int folder =
      open(tasks_folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) {
    if (errno == ENOENT) return absl::OkStatus();
    return absl::ErrnoToStatus(errno, "cannot read " + tasks_folder);
  }
  const absl::Cleanup unlock = [folder] { close(folder); };
  // A keeper gives a container engine a minute.
  const absl::Time deadline = absl::Now() + absl::Seconds(90);
  while (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (absl::Now() > deadline) {
      return absl::FailedPreconditionError(
          absl::StrCat("a task of ", tasks_folder,
                       " is still running, and cannot be ended"));
    }
    absl::SleepFor(absl::Milliseconds(5));
  }
  KillTagged(TagOfRun(tasks_folder));
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal
