// How the `run` verb puts tasks and results into words and into JSON.

#ifndef PENSTOCK_TOOLS_CLI_TERMINAL_DISPLAY_H_
#define PENSTOCK_TOOLS_CLI_TERMINAL_DISPLAY_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/sdk/base/printable.h"

namespace penstock::cli {

// Returns a short form of the duration, such as "0.25s" or "3m07s".
std::string DurationText(absl::Duration duration);

// These return a task's CPU time, and its peak memory such as "1.5 GiB". What
// was not measured is "-", and the text is empty for a task that has not ended
// an attempt.
std::string CpuTimeText(const runner::TaskRecord& task);
std::string PeakMemoryText(const runner::TaskRecord& task);

// The command as a POSIX shell would take it.
std::string ShellText(const std::vector<std::string>& command);

// The last `count` lines of a log, each indented. Empty if it is empty or
// unreadable.
std::string LogTail(const std::string& path, size_t count = 20);
// The same for a log that is in memory.
std::string TailOf(std::string_view text, size_t count = 20);

// A line of "name: value" for each output.
std::string OutputsText(const runner::Ports& outputs);

// Returns the outputs in the form that `run --json` gives them.
std::string OutputsJson(const runner::Ports& outputs);

// Returns one element of the list "tasks" in the output of --json.
std::string TaskJson(const runner::TaskRecord& task);

// Returns the whole output of --json, given the results of TaskJson().
std::string RunJson(const std::string& id, const runner::RunResult& result,
                    const std::vector<std::string>& tasks);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_TERMINAL_DISPLAY_H_
