#include "penstock/tools/cli/verbs/runs/follow.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"
#include "penstock/tools/cli/terminal/print_log.h"

namespace penstock::cli {
namespace {

constexpr absl::Duration kFollowInterval = absl::Milliseconds(100);
// A longer line is printed in parts, so that none can fill the memory.
constexpr size_t kLongestLine = size_t{1} << 20;

// One task's log, and how far it has been printed.
class LogFollower {
 public:
  // Prints what the log has gained. Without a `label` that is byte for byte.
  // With one it is whole lines, so that those of several tasks do not mix.
  absl::Status PrintNews(const std::string& log, const std::string& label) {
    if (std::exchange(log_, log) != log) offset_ = 0;
    PENSTOCK_RETURN_IF_ERROR(internal::At(log, internal::CheckNotSpecial(log)));
    std::ifstream file(log, std::ios::binary | std::ios::ate);
    if (!file) return absl::ErrnoToStatus(errno, "cannot read " + log);
    // A task that never stops printing must not keep the others waiting.
    const std::streamoff end = file.tellg();
    if (end < offset_) offset_ = 0;  // The task has emptied its log.
    file.seekg(offset_);
    while (offset_ < end) {
      std::string piece(std::min<size_t>(end - offset_, kLongestLine), '\0');
      if (file.read(piece.data(), std::ssize(piece)).gcount() == 0) {
        return absl::ErrnoToStatus(errno, "cannot read " + log);
      }
      piece.resize(file.gcount());
      offset_ += file.gcount();
      if (label.empty()) {
        PrintPlain(piece);
      } else {
        PrintLines(piece, label);
      }
    }
    return absl::OkStatus();
  }

  // Prints what was held back for the rest of its line.
  void Finish(const std::string& label) {
    std::fputs(shown_.Finish().c_str(), stdout);
    if (label.empty()) return;
    if (std::exchange(plain_line_is_open_, false)) std::cout << "\n";
    if (!line_.empty()) EndLine(label);
  }

 private:
  void PrintPlain(std::string_view piece) {
    if (isatty(STDOUT_FILENO) != 0) {
      std::fputs(shown_.Add(piece).c_str(), stdout);
    } else {
      std::cout << piece;
    }
    plain_line_is_open_ = !piece.ends_with('\n');
  }

  // Each state of a progress bar, which a carriage return ends, is a line.
  void PrintLines(std::string_view piece, const std::string& label) {
    for (const char byte : piece) {
      const bool was_ended = std::exchange(is_after_return_, byte == '\r');
      if (byte != '\n' && byte != '\r') {
        line_ += byte;
        if (line_.size() == kLongestLine) EndLine(label);
      } else if (!line_.empty() || (byte == '\n' && !was_ended)) {
        EndLine(label);
      }
    }
  }

  void EndLine(const std::string& label) {
    std::cout << Printable(label) << " | ";
    PrintLog(std::exchange(line_, "") + "\n", /*end_line=*/false);
  }

  std::string log_;
  std::streamoff offset_ = 0;
  PrintableStream shown_{PrintableStream::Kind::kLog};
  bool plain_line_is_open_ = false;
  std::string line_;
  bool is_after_return_ = false;
};

class RunFollower {
 public:
  explicit RunFollower(const RunsFlags& flags) : flags_(flags) {}

  void Note(const runner::TaskRecord& task) {
    if (!flags_.task.empty() && !Selects(flags_.task, task)) return;
    if (flags_.failed && task.state != runner::State::kFailed) return;
    if (task.log.empty()) return;
    const auto [at, is_new] = index_.try_emplace(task.path, tasks_.size());
    if (is_new) tasks_.emplace_back();
    Task& known = tasks_[at->second];
    known.label = task.label;
    known.log = task.log;
    known.is_live = task.state == runner::State::kRunning ||
                    task.state == runner::State::kRetrying;
    // More may follow a task that was chosen by its loop's or its group's name.
    const bool may_be_one_of_many =
        flags_.task != task.path && flags_.task != task.label &&
        (flags_.task != task.name || task.path.find('[') != std::string::npos);
    if (has_labels_ || (tasks_.size() == 1 && !may_be_one_of_many)) return;
    has_labels_ = true;
    tasks_.front().follower.Finish(tasks_.front().label);
  }

  void PrintNews(bool run_has_ended) {
    for (Task& task : tasks_) {
      if (task.is_finished && !task.is_live) continue;
      const std::string label = has_labels_ ? task.label : "";
      const absl::Status status = task.follower.PrintNews(task.log, label);
      task.is_finished = run_has_ended || !task.is_live;
      // A task is recorded before its log is made.
      if (!task.is_finished) continue;
      task.follower.Finish(label);
      status_.Update(status);
    }
  }

  bool empty() const { return tasks_.empty(); }
  const absl::Status& status() const { return status_; }

 private:
  struct Task {
    std::string label;
    std::string log;
    bool is_live = false;
    bool is_finished = false;
    LogFollower follower;
  };

  const RunsFlags& flags_;
  // They are in the order in which they began, and `index_` finds them by path.
  std::vector<Task> tasks_;
  std::map<std::string, size_t> index_;
  bool has_labels_ = false;
  absl::Status status_;
};

}  // namespace

absl::Status FollowLogs(runner::Store& store, const std::string& id,
                        const RunsFlags& flags) {
  RunFollower follower(flags);
  for (bool is_first = true;; is_first = false) {
    // The run is read before its tasks and their logs, so that those are
    // complete once it is seen to have ended.
    const absl::Time start = absl::Now();
    PENSTOCK_ASSIGN_OR_RETURN(const runner::RunInfo run, store.FindRun(id));
    PENSTOCK_RETURN_IF_ERROR(store.ForEachTask(
        id, [&](const runner::TaskRecord& task) { follower.Note(task); }));
    const absl::Duration reading = absl::Now() - start;
    const bool has_ended = run.state != runner::State::kRunning;
    follower.PrintNews(has_ended);
    // The program reports a failure to write as it ends.
    if (!std::cout.flush()) return follower.status();
    if (has_ended) {
      std::cerr << "Run " << id << ": " << StateName(run.state) << "\n";
      return follower.status();
    }
    if (is_first && follower.empty() && !flags.task.empty()) {
      std::cerr << "Waiting for a task " << Quoted(flags.task) << ".\n";
    }
    // Following a run of very many tasks must not take a processor from them.
    absl::SleepFor(std::max(kFollowInterval, 9 * reading));
  }
}

}  // namespace penstock::cli
