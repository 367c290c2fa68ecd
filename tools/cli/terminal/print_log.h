// Prints a task's log.

#ifndef PENSTOCK_TOOLS_CLI_TERMINAL_PRINT_LOG_H_
#define PENSTOCK_TOOLS_CLI_TERMINAL_PRINT_LOG_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace penstock::cli {

// Copies the log to standard output. A terminal gets only its text and its
// colours, and anything else gets it byte for byte. With `end_line`, a last
// line that lacks a line feed gets one.
absl::Status CopyLog(const std::string& path, bool end_line);

// Does the same for a log that is in memory.
void PrintLog(std::string_view text, bool end_line);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_TERMINAL_PRINT_LOG_H_
