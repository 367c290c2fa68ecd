#include "penstock/sdk/base/utf8.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace penstock::internal {
namespace {

// The loops of this file call this and not FirstWideCharacter, which a compiler
// may not inline in position-independent code.
inline Character DecodeWide(std::string_view text) {
  constexpr Character kInvalid = {-1, 1};
  const auto has = [&](size_t i) {
    return i < text.size() && IsContinuationByte(text[i]);
  };
  const auto bits = [&](size_t i) { return text[i] & 0x3F; };
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0xC2 || !has(1)) return kInvalid;
  if (lead < 0xE0) return {(lead & 0x1F) << 6 | bits(1), 2};
  if (!has(2)) return kInvalid;
  if (lead < 0xF0) {
    const int32_t point = (lead & 0x0F) << 12 | bits(1) << 6 | bits(2);
    const bool is_surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < 0x800 || is_surrogate ? kInvalid : Character{point, 3};
  }
  if (!has(3)) return kInvalid;
  const int32_t point =
      (lead & 0x0F) << 18 | bits(1) << 12 | bits(2) << 6 | bits(3);
  return point < 0x10000 || point > 0x10FFFF ? kInvalid : Character{point, 4};
}

inline bool IsAscii(char byte) { return (byte & 0x80) == 0; }

inline size_t BytesOfFirst(std::string_view text) {
  return IsAscii(text[0]) ? 1 : DecodeWide(text).bytes;
}

// Most text is ASCII, which can be passed over eight bytes at a time.
inline void SkipAscii(std::string_view& text) {
  for (uint64_t word = 0; text.size() >= sizeof word;
       text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (!text.empty() && IsAscii(text[0])) text.remove_prefix(1);
}

}  // namespace

Character FirstWideCharacter(std::string_view text) { return DecodeWide(text); }

char32_t TakeCodePoint(std::string_view& text) {
  const auto [point, bytes] = FirstCharacter(text);
  text.remove_prefix(bytes);
  return point < 0 ? U'\uFFFD' : static_cast<char32_t>(point);
}

size_t ValidUtf8Bytes(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty()) {
    if (IsAscii(rest[0])) {
      SkipAscii(rest);
      continue;
    }
    const auto [point, bytes] = DecodeWide(rest);
    if (point < 0) break;
    rest.remove_prefix(bytes);
  }
  return text.size() - rest.size();
}

size_t CountCharacters(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(BytesOfFirst(text));
  return count;
}

size_t BytesOfCharacters(std::string_view text, uint64_t count) {
  if (count >= text.size()) return text.size();
  size_t bytes = 0;
  for (; count > 0 && bytes < text.size(); --count) {
    bytes += BytesOfFirst(text.substr(bytes));
  }
  return bytes;
}

std::string_view CutAtCharacter(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && IsContinuationByte(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

}  // namespace penstock::internal
