// Builds and prints a line in a signal handler, where the heap and the C
// library's streams may be locked or damaged.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CRASH_TEXT_H_
#define PENSTOCK_RUNTIME_COMPONENT_CRASH_TEXT_H_

#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

namespace penstock::internal {

// It drops the text that does not fit.
class FixedText {
 public:
  FixedText& Add(std::string_view text) {
    size_ += text.copy(bytes_ + size_, kCapacity - size_);
    return *this;
  }

  FixedText& AddNumber(uintptr_t number, int base = 10) {
    char digits[24];
    return Add(
        {digits, std::to_chars(digits, std::end(digits), number, base).ptr});
  }

  FixedText& AddHex(uintptr_t number) {
    return Add("0x").AddNumber(number, 16);
  }

  std::string_view view() const { return {bytes_, size_}; }

  // Writes the text and a line feed to standard error.
  void PrintLine() {
    bytes_[size_] = '\n';
    for (std::string_view rest(bytes_, size_ + 1); !rest.empty();) {
      const ssize_t count = write(STDERR_FILENO, rest.data(), rest.size());
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) return;
      rest.remove_prefix(count);
    }
  }

 private:
  static constexpr size_t kCapacity = 1023;

  char bytes_[kCapacity + 1] = {};
  size_t size_ = 0;
};

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_CRASH_TEXT_H_
