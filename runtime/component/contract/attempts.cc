#include "penstock/runtime/component/contract/attempts.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "penstock/runtime/component/contract/cluster.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::internal {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr char kRetryIndex[] = "KFP_RETRY_INDEX";
constexpr int kSignalStatus = 128;

// The signal handler shares these. Each is 0 while there is none.
std::atomic<int> stop_signal = 0;
std::atomic<pid_t> running_group = 0;

void ForwardSignal(int signal) {
  const int callers_errno = errno;
  stop_signal = signal;
  if (const pid_t group = running_group; group != 0) kill(-group, signal);
  errno = callers_errno;
}

// Takes a number from the start of `text`, and then `separator`.
template <typename T>
bool TakeNumber(std::string_view& text, T& number, std::string_view separator) {
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  if (error != std::errc() || !text.starts_with(separator)) return false;
  text.remove_prefix(separator.size());
  return std::isfinite(number) && number >= 0;
}

// Runs the program once, in a process group of its own, and returns its status.
absl::StatusOr<int> RunOnce(char* const* argv) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error = posix_spawn(&child, "/proc/self/exe", nullptr, &attributes,
                                argv, environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot start an attempt");
  running_group = child;
  // A signal may have come before the handler knew the child.
  if (stop_signal != 0) kill(-child, stop_signal);

  // The child is not reaped yet, so that its group's id cannot be reused.
  siginfo_t end = {};
  while (waitid(P_PID, child, &end, WEXITED | WNOWAIT) != 0) {
    if (errno != EINTR) {
      return absl::ErrnoToStatus(errno, "cannot wait for an attempt");
    }
  }
  const int status =
      end.si_code == CLD_EXITED ? end.si_status : kSignalStatus + end.si_status;
  // What a failed attempt left running must not write into the next's outputs.
  if (status != 0) kill(-child, SIGKILL);
  running_group = 0;
  waitpid(child, nullptr, 0);
  return status;
}

// Returns early if a signal asks the process to stop.
void Pause(Seconds delay) {
  constexpr Seconds kSlice(0.05);
  const Clock::time_point start = Clock::now();
  while (stop_signal == 0) {
    const Seconds left = delay - (Clock::now() - start);
    if (left <= Seconds::zero()) return;
    std::this_thread::sleep_for(std::min(left, kSlice));
  }
}

}  // namespace

std::optional<RetryPlan> RetryPlan::Parse(std::string_view text) {
  RetryPlan plan;
  if (TakeNumber(text, plan.count, ",") &&
      TakeNumber(text, plan.initial_seconds, ",") &&
      TakeNumber(text, plan.factor, ",") &&
      TakeNumber(text, plan.limit_seconds, "") && text.empty()) {
    return plan;
  }
  return std::nullopt;
}

bool IsFirstPod() {
  const char* const variable = std::getenv(kRetryIndex);
  const std::string_view index = variable == nullptr ? "" : variable;
  return IsOnCluster() && (index.empty() || index == "0");
}

bool WasToldToStop() { return stop_signal != 0; }

absl::StatusOr<int> RunAttempts(const RetryPlan& plan,
                                std::vector<std::string> arguments,
                                const std::vector<std::string>& outputs) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  std::signal(SIGTERM, ForwardSignal);
  std::signal(SIGINT, ForwardSignal);

  const Clock::time_point start = Clock::now();
  Seconds delay(plan.initial_seconds);
  for (int attempt = 0;; ++attempt, delay *= plan.factor) {
    if (plan.count > 0) {
      setenv(kRetryIndex, std::to_string(attempt).c_str(), /*overwrite=*/1);
    }
    PENSTOCK_ASSIGN_OR_RETURN(const int status, RunOnce(argv.data()));
    const bool is_too_late =
        plan.limit_seconds > 0 &&
        Clock::now() - start + delay >= Seconds(plan.limit_seconds);
    if (status == 0 || stop_signal != 0 || attempt == plan.count ||
        is_too_late) {
      return status;
    }
    std::fprintf(
        stderr, "penstock: attempt %d ended with status %d; retrying in %g s\n",
        attempt + 1, status, delay.count());
    for (const std::string& path : outputs) {
      PENSTOCK_RETURN_IF_ERROR(ForceRemove(path));
    }
    Pause(delay);
    if (stop_signal != 0) return kSignalStatus + stop_signal;
  }
}

}  // namespace penstock::internal
