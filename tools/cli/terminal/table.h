// Prints rows of text in columns.

#ifndef PENSTOCK_TOOLS_CLI_TERMINAL_TABLE_H_
#define PENSTOCK_TOOLS_CLI_TERMINAL_TABLE_H_

#include <string>
#include <vector>

namespace penstock::cli {

// A table has at least one row, and all rows have the same length.
using Rows = std::vector<std::vector<std::string>>;

// Writes to standard output, with one line for each row whatever it holds.
void PrintTable(Rows rows);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_TERMINAL_TABLE_H_
