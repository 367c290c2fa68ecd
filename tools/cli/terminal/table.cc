#include "penstock/tools/cli/terminal/table.h"

#include <algorithm>
#include <cstddef>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "penstock/tools/cli/terminal/display.h"

namespace penstock::cli {

void PrintTable(Rows rows) {
  std::vector<size_t> widths(rows.front().size());
  for (std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = absl::StrReplaceAll(Printable(row[i]), {{"\n", " "}});
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line.append(row[i]).append(widths[i] + 2 - row[i].size(), ' ');
    }
    std::cout << absl::StripTrailingAsciiWhitespace(line) << "\n";
  }
}

}  // namespace penstock::cli
