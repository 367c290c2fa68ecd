// Checks, decodes, counts and cuts UTF-8 text.
//
// Every function takes any bytes. A character is a Unicode code point, or one
// byte that is not part of valid UTF-8. Overlong forms, surrogates and numbers
// past U+10FFFF are not valid.

#ifndef PENSTOCK_SDK_BASE_UTF8_H_
#define PENSTOCK_SDK_BASE_UTF8_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace penstock::internal {

struct Character {
  // The code point, or a negative number for a byte that is not UTF-8.
  int32_t point;
  uint32_t bytes;
};

// Whether `byte` is the second, third or fourth of a character.
inline bool IsContinuationByte(char byte) { return (byte & 0xC0) == 0x80; }

// Returns how many bytes the code point takes.
inline int EncodedBytes(int32_t point) {
  return 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
}

// Decodes the start of `text`, which is not empty and not an ASCII character.
Character FirstWideCharacter(std::string_view text);

// Decodes the start of `text`, which is not empty.
inline Character FirstCharacter(std::string_view text) {
  const auto byte = static_cast<uint8_t>(text[0]);
  return byte < 0x80 ? Character{byte, 1} : FirstWideCharacter(text);
}

// Removes the first character of `text`, which is not empty, and returns it. A
// byte that is not UTF-8 gives U+FFFD.
char32_t TakeCodePoint(std::string_view& text);

// Writes the code point at `place`, and returns the end of what it wrote.
inline char* PutCharacter(int32_t point, char* place) {
  constexpr uint8_t kLead[] = {0, 0, 0xC0, 0xE0, 0xF0};
  const int bytes = EncodedBytes(point);
  for (int i = bytes - 1; i > 0; --i, point >>= 6) {
    place[i] = static_cast<char>(0x80 | (point & 0x3F));
  }
  place[0] = static_cast<char>(kLead[bytes] | point);
  return place + bytes;
}

// Returns the length of the longest start of `text` that is valid UTF-8.
size_t ValidUtf8Bytes(std::string_view text);

inline bool IsUtf8(std::string_view text) {
  return ValidUtf8Bytes(text) == text.size();
}

size_t CountCharacters(std::string_view text);

// Returns how many bytes the first `count` characters take, or the size of
// `text` if it has fewer.
size_t BytesOfCharacters(std::string_view text, uint64_t count);

// Returns the longest start of `text` that has at most `max_bytes` bytes and is
// not followed by a continuation byte, so that no character is cut in two.
std::string_view CutAtCharacter(std::string_view text, size_t max_bytes);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_UTF8_H_
