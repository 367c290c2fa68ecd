// Keeps whatever a verb prints from driving the terminal.

#ifndef PENSTOCK_TOOLS_CLI_PRINTABLE_OUTPUT_H_
#define PENSTOCK_TOOLS_CLI_PRINTABLE_OUTPUT_H_

#include <ios>
#include <mutex>
#include <ostream>
#include <streambuf>
#include <string_view>

#include "penstock/sdk/base/printable.h"

namespace penstock::cli {

// While it lives, all that is written to `stream` passes through Printable().
// RunProgram() does this for std::cerr, and for std::cout if it is a terminal.
// A verb that means to send a control sequence writes to C's stream instead.
class PrintableOutput final : private std::streambuf {
 public:
  explicit PrintableOutput(std::ostream& stream);
  ~PrintableOutput() override;

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override;
  int_type overflow(int_type byte) override;
  int sync() override;

  bool PassOn(std::string_view shown);

  std::ostream& stream_;
  std::streambuf* const original_;
  std::mutex mutex_;
  PrintableStream text_;
};

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_PRINTABLE_OUTPUT_H_
