#include "penstock/tools/cli/terminal/print_log.h"

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>

#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::cli {

absl::Status CopyLog(const std::string& path, bool end_line) {
  PENSTOCK_RETURN_IF_ERROR(internal::At(path, internal::CheckNotSpecial(path)));
  const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  PrintableStream shown(PrintableStream::Kind::kLog);
  std::ifstream file(path, std::ios::binary);
  std::string block(size_t{1} << 16, '\0');
  char last = '\n';
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    const std::string_view piece(block.data(), file.gcount());
    if (is_terminal) {
      // std::cout would escape the colours.
      std::fputs(shown.Add(piece).c_str(), stdout);
    } else {
      std::cout << piece;
    }
    last = piece.back();
  }
  const int error = errno;
  std::fputs(shown.Finish().c_str(), stdout);
  if (!file.eof()) return absl::ErrnoToStatus(error, "cannot read " + path);
  if (end_line && last != '\n') std::cout << "\n";
  return absl::OkStatus();
}

void PrintLog(std::string_view text, bool end_line) {
  if (isatty(STDOUT_FILENO) != 0) {
    PrintableStream shown(PrintableStream::Kind::kLog);
    std::fputs(shown.Add(text).c_str(), stdout);
    std::fputs(shown.Finish().c_str(), stdout);
  } else {
    std::cout << text;
  }
  if (end_line && !text.empty() && !text.ends_with('\n')) std::cout << "\n";
}

}  // namespace penstock::cli
