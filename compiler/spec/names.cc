#include "penstock/compiler/spec/names.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::internal {

std::string AsciiName(std::string_view name) {
  std::string ascii;
  std::string spelt;
  while (!name.empty()) {
    const uint32_t code = TakeCodePoint(name);
    const std::string word =
        absl::StrCat(" u", absl::Hex(code, absl::kZeroPad4), " ");
    spelt += word;
    if (code < 0x80) {
      ascii += static_cast<char>(code);
    } else {
      // Word processors and web pages put these for spaces, dashes and quotes.
      const bool is_sign =
          code == 0xA0 || code == 0x3000 || (code >= 0x2000 && code <= 0x206F);
      ascii += is_sign ? " " : word;
    }
  }
  return std::ranges::any_of(ascii, absl::ascii_isalnum) ? ascii : spelt;
}

std::string SanitizedName(std::string_view name) {
  std::string key;
  bool in_gap = false;
  for (const char c : AsciiName(name)) {
    const bool kept = absl::ascii_isalnum(c) || c == '_';
    if (kept || !in_gap) key += kept ? absl::ascii_tolower(c) : '_';
    in_gap = !kept;
  }
  key.erase(key.find_last_not_of('_') + 1);
  return key.erase(0, key.find_first_not_of('_'));
}

}  // namespace penstock::internal
