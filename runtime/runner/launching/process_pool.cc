#include "penstock/runtime/runner/launching/process_pool.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Returns 0 or an errno value.
int SpawnGroup(char* const* argv, char* const* envp, int output_fd,
               int error_fd, pid_t& pid) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output_fd, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, error_fd, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY,
                                   0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  // The child must not inherit the signals that this process blocks or ignores.
  sigset_t none;
  sigemptyset(&none);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP |
                                            POSIX_SPAWN_SETSIGMASK |
                                            POSIX_SPAWN_SETSIGDEF);

  const int error =
      posix_spawnp(&pid, argv[0], &files, &attributes, argv, envp);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

absl::Status ExitStatus(int code) {
  if (code == 0) return absl::OkStatus();
  return absl::UnknownError(absl::StrCat("exit status ", code));
}

absl::StatusOr<std::unique_ptr<ProcessPool>> ProcessPool::Create() {
  const int wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (wake_fd < 0)
    return absl::ErrnoToStatus(errno, "cannot create an eventfd");
  return std::unique_ptr<ProcessPool>(new ProcessPool(wake_fd));
}

ProcessPool::~ProcessPool() {
  for (const auto& [id, child] : children_) Reap(child).IgnoreError();
  close(wake_fd_);
}

absl::Status ProcessPool::Start(
    uint64_t id, std::vector<std::string> command,
    const std::map<std::string, std::string>& environment,
    const std::string& log, absl::Duration timeout) {
  const int log_fd =
      open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (log_fd < 0) return absl::ErrnoToStatus(errno, "cannot write " + log);
  const absl::Cleanup close_log = [log_fd] { close(log_fd); };
  return Spawn(id, std::move(command), environment, log_fd, log_fd, timeout);
}

absl::Status ProcessPool::Spawn(
    uint64_t id, std::vector<std::string> command,
    const std::map<std::string, std::string>& environment, int output_fd,
    int error_fd, absl::Duration timeout) {
  if (command.empty())
    return absl::InvalidArgumentError("its command is empty");
  std::vector<char*> argv;
  for (std::string& argument : command) {
    if (argument.find('\0') != std::string::npos) {
      return absl::InvalidArgumentError(absl::StrCat(
          "argument ", argv.size(), " of its command holds a NUL byte"));
    }
    argv.push_back(argument.data());
  }
  argv.push_back(nullptr);

  std::vector<std::string> assignments;
  assignments.reserve(environment.size());
  std::vector<char*> envp;
  for (const auto& [name, value] : environment) {
    envp.push_back(
        assignments.emplace_back(absl::StrCat(name, "=", value)).data());
  }
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!environment.contains(
            std::string(*variable, std::strcspn(*variable, "=")))) {
      envp.push_back(*variable);
    }
  }
  envp.push_back(nullptr);

  Child child{.timeout = timeout, .deadline = absl::Now() + timeout};
  if (const int error = SpawnGroup(argv.data(), envp.data(), output_fd,
                                   error_fd, child.pid)) {
    if (error == E2BIG) {
      return absl::InvalidArgumentError(
          "its command is too long: Linux takes 128 KiB in one argument, so "
          "pass large values as artifacts");
    }
    return absl::ErrnoToStatus(error, "cannot start " + command.front());
  }
  child.pidfd = static_cast<int>(syscall(SYS_pidfd_open, child.pid, 0));
  if (child.pidfd < 0) {
    const int error = errno;
    Reap(child).IgnoreError();
    return absl::ErrnoToStatus(error, "cannot watch its process");
  }
  children_[id] = child;
  return absl::OkStatus();
}

void ProcessPool::Stop(uint64_t id) {
  Child& child = children_.at(id);
  kill(-child.pid, child.stopping ? SIGKILL : SIGTERM);
  child.stopping = true;
  child.deadline = absl::InfiniteFuture();
  child.kill_time = absl::Now() + kStopGrace;
}

std::vector<ProcessPool::Ended> ProcessPool::Wait(absl::Duration timeout) {
  const absl::Time now = absl::Now();
  std::vector<pollfd> fds;
  for (auto& [id, child] : children_) {
    // One that ended in time may have waited for this call.
    if (pollfd fd{.fd = child.pidfd, .events = POLLIN};
        child.deadline <= now && poll(&fd, 1, 0) <= 0) {
      child.timed_out = true;
      Stop(id);
    }
    if (child.kill_time <= now) {
      kill(-child.pid, SIGKILL);
      child.kill_time = absl::InfiniteFuture();
    }
    timeout = std::min({timeout, child.kill_time - now, child.deadline - now});
    fds.push_back({.fd = child.pidfd, .events = POLLIN});
  }
  fds.push_back({.fd = wake_fd_, .events = POLLIN});
  const timespec limit = absl::ToTimespec(
      std::clamp(timeout, absl::ZeroDuration(), absl::Hours(1)));
  if (ppoll(fds.data(), fds.size(), &limit, nullptr) <= 0) return {};

  if (eventfd_t count; fds.back().revents != 0) eventfd_read(wake_fd_, &count);
  std::vector<Ended> ended;
  auto fd = fds.begin();
  for (auto child = children_.begin(); child != children_.end(); ++fd) {
    if (fd->revents == 0) {
      ++child;
      continue;
    }
    ended.push_back({child->first, Reap(child->second)});
    child = children_.erase(child);
  }
  return ended;
}

void ProcessPool::Wake() const { eventfd_write(wake_fd_, 1); }

absl::Status ProcessPool::Reap(const Child& child) {
  // Until the leader is reaped, no other group can have its number.
  kill(-child.pid, SIGKILL);
  if (child.pidfd >= 0) close(child.pidfd);
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child.pid, &status, 0)) < 0) {
    return absl::ErrnoToStatus(errno, "cannot learn how its process ended");
  }
  if (child.timed_out) {
    return absl::DeadlineExceededError("timed out after " +
                                       absl::FormatDuration(child.timeout));
  }
  if (WIFSIGNALED(status)) {
    return absl::AbortedError(absl::StrCat("killed by signal ",
                                           WTERMSIG(status), " (",
                                           strsignal(WTERMSIG(status)), ")"));
  }
  return ExitStatus(WEXITSTATUS(status));
}

absl::StatusOr<std::string> OutputOf(std::vector<std::string> command,
                                     absl::Duration timeout) {
  const int output = memfd_create("output", MFD_CLOEXEC);
  if (output < 0) return absl::ErrnoToStatus(errno, "cannot keep its output");
  const absl::Cleanup close_output = [output] { close(output); };
  const int errors = memfd_create("errors", MFD_CLOEXEC);
  if (errors < 0) return absl::ErrnoToStatus(errno, "cannot keep its output");
  const absl::Cleanup close_errors = [errors] { close(errors); };
  const auto text_of = [](int fd) {
    return penstock::internal::ReadFile(absl::StrCat("/proc/self/fd/", fd));
  };

  PENSTOCK_ASSIGN_OR_RETURN(const auto pool, ProcessPool::Create());
  PENSTOCK_RETURN_IF_ERROR(
      pool->Spawn(0, std::move(command), {}, output, errors, timeout));
  std::vector<ProcessPool::Ended> ended;
  while (ended.empty()) ended = pool->Wait(absl::InfiniteDuration());
  const absl::Status& status = ended.front().status;
  if (status.ok()) return text_of(output);
  std::string reason = text_of(errors).value_or("");
  absl::StripAsciiWhitespace(&reason);
  if (reason.empty()) return status;
  return absl::Status(status.code(), reason.substr(0, reason.find('\n')));
}

}  // namespace penstock::runner::internal
