#include "penstock/compiler/spec/internal/names.h"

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
  const bool only_signs = std::ranges::all_of(name, [](unsigned char c) {
    return absl::ascii_isascii(c) && !absl::ascii_isalnum(c);
  });
  std::string ascii;
  while (!name.empty()) {
    const uint32_t code = TakeCodePoint(name);
    if (code < 0x80 && !only_signs) {
      ascii += static_cast<char>(code);
    } else {
      absl::StrAppend(&ascii, " u", absl::Hex(code, absl::kZeroPad4), " ");
    }
  }
  return ascii;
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
