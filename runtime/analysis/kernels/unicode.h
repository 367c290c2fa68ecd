// The white space and the letter case of Unicode text.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_UNICODE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_UNICODE_H_

#include <cstdint>
#include <string_view>

#include "penstock/runtime/analysis/graph/cells.h"

namespace penstock::analysis::internal {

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

// One character for each character, whatever the language.
std::string_view InLowerCase(std::string_view text, TextArena& arena);
std::string_view InUpperCase(std::string_view text, TextArena& arena);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_UNICODE_H_
