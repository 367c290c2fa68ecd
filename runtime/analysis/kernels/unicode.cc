#include "penstock/runtime/analysis/kernels/unicode.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "penstock/runtime/analysis/kernels/case_table.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::FirstCharacter;
using ::penstock::internal::PutCharacter;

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

std::string_view InLowerCase(std::string_view text, TextArena& arena) {
  return WithCase(kToLower, 'A', text, arena);
}

std::string_view InUpperCase(std::string_view text, TextArena& arena) {
  return WithCase(kToUpper, 'a', text, arena);
}

}  // namespace penstock::analysis::internal
