// UTF-8 text, character by character. A character is a code point, or one byte
// that is not UTF-8.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_UNICODE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_UNICODE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "penstock/runtime/analysis/graph/cells.h"

namespace penstock::analysis::internal {

struct Character {
  // Negative for a byte that is not UTF-8.
  int32_t point;
  uint32_t bytes;
};

// These need text that is not empty.
Character FirstWideCharacter(std::string_view text);
inline Character FirstCharacter(std::string_view text) {
  const auto byte = static_cast<uint8_t>(text[0]);
  return byte < 0x80 ? Character{byte, 1} : FirstWideCharacter(text);
}

// Unicode's White_Space property.
inline bool IsWhiteSpace(int32_t point) {
  if (point < 0x85) return point == ' ' || (point >= '\t' && point <= '\r');
  return point == 0x85 || point == 0xa0 || point == 0x1680 ||
         (point >= 0x2000 && point <= 0x200a) || point == 0x2028 ||
         point == 0x2029 || point == 0x202f || point == 0x205f ||
         point == 0x3000;
}

// Removes and gives the first run of other characters than white space, with
// the white space before it. Empty if there is none.
std::string_view TakeWord(std::string_view& text);

size_t CountCharacters(std::string_view text);
// The bytes of the first `count` characters, or of all if there are fewer.
size_t BytesOfCharacters(std::string_view text, uint64_t count);

// One character for each character, whatever the language.
std::string_view InLowerCase(std::string_view text, TextArena& arena);
std::string_view InUpperCase(std::string_view text, TextArena& arena);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_UNICODE_H_
