#include "penstock/tools/cli/verbs/run/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <ranges>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "penstock/tools/cli/terminal/display.h"

namespace penstock::cli {
namespace {

using runner::State;

constexpr char kClearLine[] = "\r\x1b[K";
constexpr size_t kCauseLines = 5;

bool IsTerminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && kind != nullptr &&
         std::string_view(kind) != "dumb";
}

size_t Columns(std::FILE* stream) {
  winsize size{};
  ioctl(fileno(stream), TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::string Word(State state) {
  return absl::AsciiStrToLower(runner::StateName(state));
}

std::string EventText(const runner::TaskRecord& task) {
  std::string text = absl::StrFormat("%-9s %s", Word(task.state), task.label);
  if (task.state == State::kCached)
    return absl::StrCat(text, ": ", task.cache_note, "\n");
  if (task.attempts > 0 && task.state != State::kRunning) {
    absl::StrAppend(&text, " after ", DurationText(task.duration));
  }
  if (task.attempts > 1)
    absl::StrAppend(&text, " (attempt ", task.attempts, ")");
  if (!task.message.empty()) absl::StrAppend(&text, ": ", task.message);
  text += '\n';
  if (task.state == State::kFailed) {
    if (const std::string tail = LogTail(task.log); !tail.empty()) {
      absl::StrAppend(&text, tail, "  log: ", task.log, "\n");
    }
  }
  return text;
}

}  // namespace

Progress::Progress(std::FILE* stream)
    : stream_(stream), live_(IsTerminal(stream)), start_time_(absl::Now()) {}

void Progress::OnTask(const runner::TaskRecord& task) {
  const std::lock_guard lock(mutex_);
  // The compiler's own steps take moments, and matter only if they fail.
  if (task.is_added && task.state != State::kFailed) return;
  if (task.state == State::kRunning) {
    running_[task.path] = task.label;
    if (!live_) Write(EventText(task));
    return;
  }
  running_.erase(task.path);
  if (task.state == State::kFailed)
    failed_logs_[absl::StrCat("task '", task.label, "' failed")] = task.log;
  if (task.state != State::kRetrying) ++ended_[task.state];
  if (task.failure_is_allowed) ++allowed_failures_;
  // A dry run's planned tasks are its result, so they are printed on standard
  // output and not here.
  if (task.state != State::kPlanned || !task.message.empty()) {
    Write(EventText(task));
  }
}

void Progress::Say(const std::string& line) {
  const std::lock_guard lock(mutex_);
  Write(line + "\n");
}

void Progress::Tick() {
  const std::lock_guard lock(mutex_);
  if (!live_) return;
  std::string line =
      absl::StrCat("[", absl::ToInt64Seconds(absl::Now() - start_time_), "s] ",
                   ended_.empty() ? "" : Counts() + ", ", running_.size(),
                   " running", running_.empty() ? "" : ": ",
                   absl::StrJoin(std::views::values(running_), ", "));
  // A line that wraps cannot be rewritten, so each byte must be one column.
  line = line.substr(0, Columns(stream_) - 1);
  for (char& c : line) {
    if (!absl::ascii_isprint(c)) c = '?';
  }
  absl::FPrintF(stream_, "%s%s", kClearLine, line);
}

void Progress::Finish(const std::string& title,
                      const runner::RunResult& result) {
  const std::lock_guard lock(mutex_);
  Write(absl::StrCat(title, " ", Word(result.state), " after ",
                     DurationText(absl::Now() - start_time_), ": ",
                     ended_.empty() ? "no tasks" : Counts(), "\n"));
  if (result.state == State::kStopped)
    Write(absl::StrCat("note: ", result.message, "\n"));
  if (result.state == State::kFailed) {
    Write(absl::StrCat("error: ", result.message, "\n"));
    for (const auto& [start, log] : failed_logs_) {
      if (result.message.starts_with(start)) Write(LogTail(log, kCauseLines));
    }
  }
}

std::string Progress::Counts() const {
  return absl::StrJoin(ended_, ", ", [&](std::string* out, const auto& count) {
    absl::StrAppend(out, count.second, " ", Word(count.first));
    if (count.first == State::kFailed && allowed_failures_ > 0) {
      absl::StrAppend(out, " (", allowed_failures_, " allowed)");
    }
  });
}

void Progress::Write(const std::string& lines) {
  std::fputs(absl::StrCat(live_ ? kClearLine : "", Printable(lines)).c_str(),
             stream_);
}

}  // namespace penstock::cli
