#include "penstock/sdk/base/printable.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock {
namespace {

constexpr std::string_view kSequenceStart = "\x1b[";
constexpr size_t kMaxSequenceBytes = 64;

// Whether a character past ASCII's printable ones is a control, a separator of
// lines, or one of Unicode's bidirectional controls.
bool IsWideControl(int32_t point) {
  return (point >= 0x7F && point <= 0x9F) || point == 0x061C ||
         point == 0x200E || point == 0x200F ||
         (point >= 0x2028 && point <= 0x202E) ||
         (point >= 0x2066 && point <= 0x2069);
}

// Appends the first character of `text` or its escape, and returns its length.
size_t AppendPrintable(std::string_view text, std::string& shown) {
  const auto [point, bytes] = internal::FirstCharacter(text);
  if (point < ' ' && point != '\n' && point != '\t') {
    absl::StrAppend(&shown, "\\x", absl::Hex(text[0], absl::kZeroPad2));
  } else if (IsWideControl(point)) {
    // JSON allows these inside a string, so they get an escape that it knows.
    absl::StrAppend(&shown, "\\u", absl::Hex(point, absl::kZeroPad4));
  } else {
    shown += text.substr(0, bytes);
  }
  return bytes;
}

// Whether `text` is a character of UTF-8 that lacks its last bytes.
bool IsCutCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t bytes = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
  return text.size() < bytes &&
         std::ranges::all_of(text.substr(1), internal::IsContinuationByte);
}

// Whether the numbers of a colour sequence, such as "1;31", hide the text.
bool Conceals(std::string_view numbers) {
  const std::vector<std::string_view> parts = absl::StrSplit(numbers, ';');
  for (size_t i = 0; i < parts.size(); ++i) {
    int code = 0;
    if (!absl::SimpleAtoi(parts[i], &code)) continue;
    if (code == 8) return true;
    // These take "5;INDEX" or "2;RED;GREEN;BLUE", where an 8 is a colour.
    if ((code == 38 || code == 48 || code == 58) && i + 1 < parts.size()) {
      i += parts[i + 1] == "2" ? 4 : 2;
    }
  }
  return false;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) text.remove_prefix(AppendPrintable(text, shown));
  return shown;
}

std::string PrintableStream::Add(std::string_view piece) {
  held_ += piece;
  return Convert(/*at_end=*/false);
}

std::string PrintableStream::Finish() {
  std::string shown = Convert(/*at_end=*/true);
  if (std::exchange(is_coloured_, false)) shown += "\x1b[0m";
  return shown;
}

std::string PrintableStream::Convert(bool at_end) {
  std::string shown;
  std::string_view text = held_;
  while (!text.empty() && (at_end || !IsCutCharacter(text))) {
    if (kind_ == Kind::kLog && text[0] == '\r') {
      after_return_ = true;
      text.remove_prefix(1);
      continue;
    }
    if (kind_ == Kind::kLog && kSequenceStart.starts_with(text.substr(0, 2))) {
      const std::string_view sequence = text.substr(0, kMaxSequenceBytes);
      const size_t last = sequence.find_first_not_of("0123456789;:", 2);
      if (last == std::string_view::npos) {
        if (!at_end && text.size() < kMaxSequenceBytes) break;
      } else if (text[last] == 'K') {
        // Compilers and progress bars erase the rest of the line, which is
        // empty here.
        text.remove_prefix(last + 1);
        continue;
      } else if (text[last] == 'm' && !Conceals(text.substr(2, last - 2))) {
        is_coloured_ = true;
        shown += text.substr(0, last + 1);
        text.remove_prefix(last + 1);
        continue;
      }
    }
    const bool ends_line = text[0] == '\n';
    if (after_return_ && !line_is_empty_ && !ends_line) shown += '\n';
    after_return_ = false;
    line_is_empty_ = ends_line;
    text.remove_prefix(AppendPrintable(text, shown));
  }
  held_.erase(0, held_.size() - text.size());
  return shown;
}

}  // namespace penstock
