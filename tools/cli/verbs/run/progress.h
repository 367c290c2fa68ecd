// Tells someone what a run is doing: a line for each event, and on a terminal a
// last line that is rewritten to show what runs now.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUN_PROGRESS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUN_PROGRESS_H_

#include <cstddef>
#include <cstdio>
#include <map>
#include <mutex>
#include <string>

#include "absl/time/time.h"
#include "penstock/runtime/runner/records.h"

namespace penstock::cli {

// Shows the progress of a run. On a terminal it keeps one live line, which it
// rewrites. It is thread-safe.
class Progress {
 public:
  explicit Progress(std::FILE* stream);

  void OnTask(const runner::TaskRecord& task);
  // Prints `line` above the live one.
  void Say(const std::string& line);
  // Redraws the live line, if there is one.
  void Tick();
  // Removes the live line, and says how the run called `title` ended.
  void Finish(const std::string& title, const runner::RunResult& result);

 private:
  std::string Counts() const;
  void Write(const std::string& lines);

  std::FILE* const stream_;
  const bool live_;
  const absl::Time start_time_;
  std::mutex mutex_;
  // The labels of the running tasks, by their paths.
  std::map<std::string, std::string> running_;
  // The log of each failed task. The key is the text with which the run's
  // message starts if it blames that task.
  std::map<std::string, std::string> failed_logs_;
  std::map<runner::State, size_t> ended_;
  size_t allowed_failures_ = 0;
};

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUN_PROGRESS_H_
