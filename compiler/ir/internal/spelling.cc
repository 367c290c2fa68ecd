#include "penstock/compiler/ir/internal/spelling.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "penstock/sdk/base/utf8.h"
#include "re2/re2.h"

namespace penstock::ir::internal {
namespace {

using ::penstock::internal::IsUtf8;
using ::penstock::internal::ValidUtf8Bytes;

struct Unprintable {
  char32_t code = 0;
  size_t bytes = 0;
};

// The character at the front of valid UTF-8, if YAML forbids it or takes it for
// white space other than a space.
Unprintable UnprintableAt(std::string_view text) {
  const unsigned char first = text[0];
  if (first < ' ' || first == 0x7F) return {first, 1};
  if (first < 0xC2) return {};
  const unsigned char second = text[1];
  if (first == 0xC2 && second < 0xA0) return {second, 2};
  if (text.starts_with("\u2028")) return {0x2028, 3};
  if (text.starts_with("\u2029")) return {0x2029, 3};
  if (text.starts_with("\xEF\xBB\xBF")) return {0xFEFF, 3};
  if (text.starts_with("\xEF\xBF\xBE")) return {0xFFFE, 3};
  if (text.starts_with("\xEF\xBF\xBF")) return {0xFFFF, 3};
  return {};
}

bool IsPrintable(std::string_view text, std::string_view also = "") {
  if (!IsUtf8(text)) return false;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (text[0] >= ' ' && text[0] < '\x7F') continue;
    if (UnprintableAt(text).bytes > 0 && !absl::StrContains(also, text[0])) {
      return false;
    }
  }
  return true;
}

// Only words, paths, flags and versions go without quotes, which rules out
// every reader's numbers, dates and indicators at once.
bool CanBePlain(std::string_view text) {
  if (text.empty()) return false;
  if (absl::ascii_isdigit(text[0])) {
    return std::ranges::count(text, '.') == 2 &&
           text.find_first_not_of("0123456789.") == text.npos;
  }
  const size_t dashes = text.find_first_not_of('-');
  if (dashes > 2 || !(absl::ascii_isalpha(text[dashes]) || text[0] == '/')) {
    return false;
  }
  for (const std::string_view word :
       {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}) {
    if (word.size() == text.size() && absl::EqualsIgnoreCase(text, word))
      return false;
  }
  return text.back() != ' ' && text.back() != ':' &&
         !absl::StrContains(text, ": ") && !absl::StrContains(text, " #");
}

void AppendEscaped(std::string_view valid, std::string& out) {
  while (!valid.empty()) {
    const Unprintable unprintable = UnprintableAt(valid);
    if (valid[0] == '\n') {
      out += "\\n";
    } else if (valid[0] == '\t') {
      out += "\\t";
    } else if (unprintable.bytes > 0) {
      absl::StrAppend(&out, "\\u",
                      absl::Hex(uint32_t{unprintable.code}, absl::kZeroPad4));
    } else {
      if (valid[0] == '"' || valid[0] == '\\') out += '\\';
      out += valid[0];
    }
    valid.remove_prefix(std::max<size_t>(unprintable.bytes, 1));
  }
}

// `digits` has no sign, prefix or underscores.
Number ParseInteger(const std::string& digits, int base) {
  if (base == 10) {
    double value = 0;
    if (!absl::SimpleAtod(digits, &value)) return {0, true};
    char exact[320];
    char* end = std::to_chars(exact, std::end(exact), value,
                              std::chars_format::fixed, 0)
                    .ptr;
    return {value, digits != std::string_view(exact, end)};
  }
  uint64_t value = 0;
  const auto parsed = std::from_chars(
      digits.data(), digits.data() + digits.size(), value, base);
  const auto nearest = static_cast<double>(value);
  return {nearest, parsed.ec != std::errc() || nearest >= 0x1p64 ||
                       static_cast<uint64_t>(nearest) != value};
}

}  // namespace

void AppendYamlString(std::string_view text, std::string& out) {
  if (!IsPrintable(text)) return AppendJsonString(text, out);
  if (CanBePlain(text)) {
    out += text;
  } else if (absl::StrContains(text, '\'') &&
             text.find_first_of("\"\\") == text.npos) {
    absl::StrAppend(&out, "\"", text, "\"");
  } else {
    out += '\'';
    for (const char c : text) out.append(c == '\'' ? 2 : 1, c);
    out += '\'';
  }
}

bool AppendYamlBlock(std::string_view text, int indent, std::string& out) {
  if (!absl::StrContains(text, '\n')) return false;
  // Readers disagree on white space after the last word.
  const size_t last = text.find_last_not_of('\n');
  if (last == text.npos || absl::ascii_isblank(text[last]) ||
      !IsPrintable(text, "\n\t")) {
    return false;
  }
  out += '|';
  if (absl::ascii_isblank(text[text.find_first_not_of('\n')])) out += '2';
  if (!absl::ConsumeSuffix(&text, "\n")) {
    out += '-';
  } else if (text.ends_with('\n')) {
    out += '+';
  }
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    out += '\n';
    if (!line.empty()) out.append(indent + 2, ' ').append(line);
  }
  return true;
}

void AppendJsonString(std::string_view text, std::string& out) {
  out += '"';
  while (true) {
    const size_t valid = ValidUtf8Bytes(text);
    AppendEscaped(text.substr(0, valid), out);
    if (valid == text.size()) break;
    out += "\uFFFD";
    text.remove_prefix(valid + 1);
  }
  out += '"';
}

void AppendDouble(double value, std::string& out) {
  const double size = std::abs(value);
  const auto format = size == 0 || (size >= 1e-4 && size < 1e16)
                          ? std::chars_format::fixed
                          : std::chars_format::scientific;
  char digits[32];
  char* end = std::to_chars(digits, std::end(digits), value, format).ptr;
  char* exponent = std::find(digits, end, 'e');
  out.append(digits, exponent);
  if (std::find(digits, exponent, '.') == exponent) out += ".0";
  out.append(exponent, end);
}

std::optional<bool> ParseBool(std::string_view text) {
  static constexpr std::string_view kTrue[] = {
      "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"};
  static constexpr std::string_view kFalse[] = {
      "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"};
  if (std::ranges::count(kTrue, text) > 0) return true;
  if (std::ranges::count(kFalse, text) > 0) return false;
  return std::nullopt;
}

std::optional<Number> ParseNumber(std::string_view text) {
  static const LazyRE2 kNotFinite = {R"(\.(inf|Inf|INF|nan|NaN|NAN))"};
  static const LazyRE2 kFraction = {
      R"((\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+)"};
  static const struct {
    LazyRE2 pattern;
    int base;
  } kIntegers[] = {{{R"((0|[1-9]\d*))"}, 10},
                   {{"0([0-7]+)"}, 8},
                   {{"0x([0-9a-fA-F]+)"}, 16},
                   {{"0b([01]+)"}, 2}};

  const bool negative = absl::ConsumePrefix(&text, "-");
  if (!negative) absl::ConsumePrefix(&text, "+");
  if (text.empty() || !(absl::ascii_isdigit(text[0]) || text[0] == '.')) {
    return std::nullopt;
  }
  std::string bare(text);
  if (text[0] != '.') std::erase(bare, '_');

  std::optional<Number> number;
  if (double value = 0;
      RE2::FullMatch(bare, *kFraction) && absl::SimpleAtod(bare, &value)) {
    number = {value};
  } else if (RE2::FullMatch(bare, *kNotFinite)) {
    number = {std::numeric_limits<double>::quiet_NaN()};
  }
  for (const auto& [pattern, base] : kIntegers) {
    if (std::string digits;
        !number && RE2::FullMatch(bare, *pattern, &digits)) {
      number = ParseInteger(digits, base);
    }
  }
  if (number && negative) number->value = -number->value;
  return number;
}

}  // namespace penstock::ir::internal
