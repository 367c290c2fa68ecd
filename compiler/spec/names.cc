#include "penstock/compiler/spec/names.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace penstock::internal {

char32_t TakeCodePoint(std::string_view& text) {
  constexpr char32_t kReplacement = 0xFFFD;
  const unsigned char lead = text.front();
  text.remove_prefix(1);
  const int length = std::countl_one(lead);
  if (length == 0) return lead;
  if (length == 1 || length > 4) return kReplacement;
  char32_t code = lead & (0x7F >> length);
  for (int i = 1; i < length; ++i) {
    if (text.empty() || (text.front() & 0xC0) != 0x80) return kReplacement;
    code = code << 6 | (text.front() & 0x3F);
    text.remove_prefix(1);
  }
  return code < 0x80 ? kReplacement : code;
}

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
