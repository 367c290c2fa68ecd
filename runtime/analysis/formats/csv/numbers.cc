#include "penstock/runtime/analysis/formats/csv/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

constexpr std::array<std::string_view, 7> kGroupMarks = {
    ",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"};

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(
      0, std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// Moves the groups of digits that follow the first from `text` to `plain`, and
// returns whether they are well formed. India's groups of two, as in 12,34,567,
// come before a last group of three.
bool TakeGroups(std::string_view first, std::string_view between,
                std::string_view& text, std::string& plain) {
  if (first.empty() || first.size() > 3 || first[0] == '0') return false;
  size_t size = 0;
  while (absl::ConsumePrefix(&text, between)) {
    const std::string_view group = TakeDigits(text);
    size = group.size();
    const bool indian = size == 2 && between == "," && first.size() < 3;
    if (size != 3 && !indian) return false;
    plain += group;
  }
  return size == 3;
}

}  // namespace

std::optional<std::string> PlainNumber(std::string_view cell, char mark) {
  cell = absl::StripAsciiWhitespace(cell);
  std::string plain;
  if (!absl::ConsumePrefix(&cell, "+") && absl::ConsumePrefix(&cell, "-"))
    plain = "-";
  if (cell.starts_with('-')) return std::nullopt;
  const std::string_view first = TakeDigits(cell);
  plain += first;
  for (const std::string_view between : kGroupMarks) {
    if (between[0] == mark || !cell.starts_with(between)) continue;
    if (!TakeGroups(first, between, cell, plain)) return std::nullopt;
    break;
  }
  if (cell.starts_with(mark)) {
    plain += '.';
    cell.remove_prefix(1);
  }
  if (absl::StrContains(cell, '.')) return std::nullopt;
  plain += cell;
  double value = 0;
  const char* end = plain.data() + plain.size();
  const auto result = std::from_chars(plain.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return plain;
}

bool IsNumberWithEitherMark(std::string_view cell) {
  return PlainNumber(cell, '.') || PlainNumber(cell, ',');
}

bool HasLeadingZero(std::string_view plain) {
  plain = absl::StripPrefix(plain, "-");
  return plain.size() > 1 && plain[0] == '0' && absl::ascii_isdigit(plain[1]);
}

bool IsTooLongForFloat(std::string_view plain) {
  constexpr size_t kSafeDigits = 15;
  plain = absl::StripPrefix(plain, "-");
  const std::string_view digits = TakeDigits(plain);
  const bool whole = plain.find_first_not_of(".0") == std::string_view::npos;
  if (digits.size() <= kSafeDigits || !whole) return false;
  double value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  std::array<char, 320> kept;
  const auto printed = std::to_chars(kept.data(), kept.data() + kept.size(),
                                     value, std::chars_format::fixed);
  return digits != std::string_view(kept.data(), printed.ptr);
}

std::optional<Misfit> CastStyledText(const Cells& in, Kind kind,
                                     NumberStyle style, Buffer& plain,
                                     Buffer& out) {
  const char mark = style.mark.value_or('.');
  if (kind == Kind::kText || kind == Kind::kBoolean)
    return CastText(in, kind, mark, out);
  if (!style.doubts_points && !CastText(in, kind, mark, out))
    return std::nullopt;

  plain.text.Clear();
  auto* texts = plain.Like<std::string_view>(in);
  for (size_t i = 0; i < in.size; ++i) {
    texts[i] = {};
    if (!in.Has(i)) continue;
    const std::string_view cell = in.Text(i);
    std::optional<std::string> number = PlainNumber(cell, mark);
    if (!number) {
      texts[i] = cell;
      continue;
    }
    if (!style.mark && (style.doubts_points || absl::StrContains(cell, ','))) {
      const std::optional<std::string> other = PlainNumber(cell, ',');
      if (other && other != number) {
        return Misfit{i, absl::StrCat(Quoted(cell), " is ", *number,
                                      " if the decimal mark is '.', and ",
                                      *other, " if it is ','; set the mark")};
      }
    }
    std::ranges::replace(*number, '.', mark);
    texts[i] = plain.text.Copy(*number);
  }
  return CastText(plain.cells, kind, mark, out);
}

}  // namespace penstock::analysis::internal
