// Lends the terminal to another program, such as a debugger.

#ifndef PENSTOCK_TOOLS_CLI_TERMINAL_FOREGROUND_H_
#define PENSTOCK_TOOLS_CLI_TERMINAL_FOREGROUND_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::cli {

// Splits a command at spaces, and heeds quotes and backslashes as a shell does.
// Nothing is expanded.
absl::StatusOr<std::vector<std::string>> SplitWords(std::string_view text);

// Runs `command` with this process's standard streams and only the NAME=VALUE
// `variables`. Returns its exit status, or 128 plus the signal that ended it.
// Meanwhile Ctrl-C is that program's to handle, and SIGTERM and SIGHUP are
// passed on to it. Only one call may be going on. The new process first calls
// `prepare`, which returns 0 or an errno.
absl::StatusOr<int> RunInForeground(const std::vector<std::string>& command,
                                    const std::vector<std::string>& variables,
                                    const std::function<int()>& prepare);

// Returns text such as " (Segmentation fault)" if `status` stands for a signal.
std::string SignalNote(int status);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_TERMINAL_FOREGROUND_H_
