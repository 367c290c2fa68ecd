#include "penstock/tools/cli/printable_output.h"

#include <ios>
#include <iterator>
#include <mutex>
#include <ostream>
#include <string_view>

namespace penstock::cli {

PrintableOutput::PrintableOutput(std::ostream& stream)
    : stream_(stream), original_(stream.rdbuf()) {
  stream_.rdbuf(this);
}

PrintableOutput::~PrintableOutput() {
  PassOn(text_.Finish());
  stream_.rdbuf(original_);
}

std::streamsize PrintableOutput::xsputn(const char* bytes,
                                        std::streamsize count) {
  const std::lock_guard lock(mutex_);
  return PassOn(text_.Add(std::string_view(bytes, count))) ? count : 0;
}

PrintableOutput::int_type PrintableOutput::overflow(int_type byte) {
  if (byte == traits_type::eof()) return traits_type::not_eof(byte);
  const char character = traits_type::to_char_type(byte);
  return xsputn(&character, 1) == 1 ? byte : traits_type::eof();
}

int PrintableOutput::sync() { return original_->pubsync(); }

bool PrintableOutput::PassOn(std::string_view shown) {
  return original_->sputn(shown.data(), std::ssize(shown)) == std::ssize(shown);
}

}  // namespace penstock::cli
