#include "penstock/tools/cli/terminal/foreground.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <map>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace penstock::cli {
namespace {

constexpr int kStatusOfSignals = 128;

// The signal handler shares these. Each is 0 while there is none.
std::atomic<pid_t> foreground_child = 0;
std::atomic<int> early_signal = 0;

// The terminal sends SIGINT and SIGQUIT to the child too, so only those that
// another process sent are passed on.
void PassSignalOn(int signal, siginfo_t* info, void* /*context*/) {
  const int callers_errno = errno;
  const bool is_key =
      (signal == SIGINT || signal == SIGQUIT) && info->si_code == SI_KERNEL;
  if (const pid_t child = foreground_child; child == 0) {
    early_signal = signal;
  } else if (!is_key) {
    kill(child, signal);
  }
  errno = callers_errno;
}

std::vector<char*> NullEnded(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) {
    pointers.push_back(const_cast<char*>(word.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

absl::StatusOr<pid_t> StartChild(const std::vector<std::string>& command,
                                 const std::vector<std::string>& variables,
                                 const std::function<int()>& prepare) {
  const std::vector<char*> words = NullEnded(command);
  const std::vector<char*> environment = NullEnded(variables);
  // The child writes an errno to this pipe unless it becomes the program.
  int ends[2] = {};
  if (pipe2(ends, O_CLOEXEC) != 0)
    return absl::ErrnoToStatus(errno, "cannot create a pipe");
  const pid_t child = fork();
  int error = child < 0 ? errno : 0;
  if (child == 0) {
    // The calling thread may have signals blocked.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    error = prepare();
    if (error == 0) {
      execvpe(words.front(), words.data(), environment.data());
      error = errno;
    }
    _exit(write(ends[1], &error, sizeof error) < 0 ? 126 : 127);
  }
  close(ends[1]);
  if (child > 0 && read(ends[0], &error, sizeof error) > 0)
    waitpid(child, nullptr, 0);
  close(ends[0]);
  if (error == 0) return child;
  return absl::ErrnoToStatus(error, "cannot start " + command.front());
}

absl::StatusOr<int> WaitForChild(pid_t child) {
  foreground_child = child;
  if (const int signal = early_signal.exchange(0); signal != 0) {
    kill(child, signal);
  }
  // The child is not reaped yet, so that no signal can reach another with its
  // id.
  siginfo_t end = {};
  int waited = 0;
  do {
    waited = waitid(P_PID, child, &end, WEXITED | WNOWAIT);
  } while (waited != 0 && errno == EINTR);
  foreground_child = 0;
  if (waited != 0) {
    return absl::ErrnoToStatus(errno, "cannot wait for the program");
  }
  waitpid(child, nullptr, 0);
  return end.si_status + (end.si_code == CLD_EXITED ? 0 : kStatusOfSignals);
}

}  // namespace

absl::StatusOr<std::vector<std::string>> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = '\0';
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == '\0' && absl::ascii_isspace(c)) {
      is_in_word = false;
      continue;
    }
    if (!is_in_word) words.emplace_back();
    is_in_word = true;
    const bool escapes =
        c == '\\' && i + 1 < text.size() &&
        (quote == '\0' || (quote == '"' && std::strchr("\"\\$`", text[i + 1])));
    if (escapes) {
      words.back() += text[++i];
    } else if (c == quote) {
      quote = '\0';
    } else if (quote == '\0' && (c == '\'' || c == '"')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote != '\0') return absl::InvalidArgumentError("a quote is not closed");
  return words;
}

absl::StatusOr<int> RunInForeground(const std::vector<std::string>& command,
                                    const std::vector<std::string>& variables,
                                    const std::function<int()>& prepare) {
  if (command.empty()) return absl::InvalidArgumentError("there is no command");
  std::map<int, struct sigaction> previous;
  struct sigaction action = {};
  // If SIGCHLD were ignored, the exit status would be lost.
  action.sa_handler = SIG_DFL;
  sigaction(SIGCHLD, &action, &previous[SIGCHLD]);
  action.sa_sigaction = PassSignalOn;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP}) {
    sigaction(signal, nullptr, &previous[signal]);
    if (previous[signal].sa_handler != SIG_IGN) {
      sigaction(signal, &action, nullptr);
    }
  }
  const absl::StatusOr<pid_t> child = StartChild(command, variables, prepare);
  absl::StatusOr<int> status =
      child.ok() ? WaitForChild(*child) : child.status();
  for (const auto& [signal, before] : previous) {
    sigaction(signal, &before, nullptr);
  }
  return status;
}

std::string SignalNote(int status) {
  const int signal = status - kStatusOfSignals;
  if (signal <= 0 || signal > SIGSYS) return "";
  return absl::StrCat(" (", strsignal(signal), ")");
}

}  // namespace penstock::cli
