#include "penstock/runtime/analysis/kernels/unicode.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "penstock/runtime/analysis/kernels/case_table.h"

namespace penstock::analysis::internal {
namespace {

int EncodedBytes(int32_t point) {
  return 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
}

char* PutCharacter(int32_t point, char* place) {
  constexpr uint8_t kLead[] = {0, 0, 0xc0, 0xe0, 0xf0};
  const int bytes = EncodedBytes(point);
  for (int i = bytes - 1; i > 0; --i, point >>= 6)
    place[i] = static_cast<char>(0x80 | (point & 0x3f));
  place[0] = static_cast<char>(kLead[bytes] | point);
  return place + bytes;
}

int32_t Shifted(std::span<const CaseRun> runs, int32_t point) {
  const auto run = std::ranges::lower_bound(runs, point, {}, &CaseRun::last);
  const bool moves = run != runs.end() && point >= run->first &&
                     (point - run->first) % run->step == 0;
  return moves ? point + run->shift : point;
}

// `a` is the first of the ASCII letters that change.
std::string_view WithCase(std::span<const CaseRun> runs, char a,
                          std::string_view text, TextArena& arena) {
  // The most that a character grows is from two bytes to three.
  char* const begin = arena.Allocate(text.size() + text.size() / 2);
  char* end = begin;
  while (!text.empty()) {
    const auto [point, bytes] = FirstCharacter(text);
    if (bytes == 1) {
      *end++ = static_cast<char>(point >= a && point < a + 26 ? point ^ 0x20
                                                              : text[0]);
    } else {
      end = PutCharacter(Shifted(runs, point), end);
    }
    text.remove_prefix(bytes);
  }
  return {begin, end};
}

}  // namespace

Character FirstWideCharacter(std::string_view text) {
  constexpr Character kInvalid = {-1, 1};
  const auto lead = static_cast<uint8_t>(text[0]);
  const int bytes = std::countl_one(lead);
  if (bytes < 2 || bytes > 4 || text.size() < static_cast<size_t>(bytes))
    return kInvalid;
  int32_t point = lead & (0x7f >> bytes);
  for (int i = 1; i < bytes; ++i) {
    if ((text[i] & 0xc0) != 0x80) return kInvalid;
    point = point << 6 | (text[i] & 0x3f);
  }
  if (EncodedBytes(point) != bytes || point > 0x10ffff ||
      (point >= 0xd800 && point <= 0xdfff))
    return kInvalid;
  return {point, static_cast<uint32_t>(bytes)};
}

std::string_view TakeWord(std::string_view& text) {
  const auto skip = [&](bool space) {
    while (!text.empty()) {
      const auto [point, bytes] = FirstCharacter(text);
      if (IsWhiteSpace(point) != space) break;
      text.remove_prefix(bytes);
    }
    return text.data();
  };
  const char* begin = skip(true);
  return {begin, skip(false)};
}

size_t CountCharacters(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count) text.remove_prefix(FirstCharacter(text).bytes);
  return count;
}

size_t BytesOfCharacters(std::string_view text, uint64_t count) {
  if (count >= text.size()) return text.size();
  size_t bytes = 0;
  for (; count > 0 && bytes < text.size(); --count)
    bytes += FirstCharacter(text.substr(bytes)).bytes;
  return bytes;
}

std::string_view InLowerCase(std::string_view text, TextArena& arena) {
  return WithCase(kToLower, 'A', text, arena);
}

std::string_view InUpperCase(std::string_view text, TextArena& arena) {
  return WithCase(kToUpper, 'a', text, arena);
}

}  // namespace penstock::analysis::internal
