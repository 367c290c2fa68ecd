#include "penstock/codegen/internal/cpp_text.h"

#include <cstddef>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::codegen::internal {
namespace {

constexpr size_t kLineWidth = 80;

// Controls, and what makes an editor break or reorder a line.
bool IsHidden(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x061C ||
         code == 0x200E || code == 0x200F ||
         (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFEFF || code == 0xFFFD;
}

std::string Visible(std::string_view text) {
  std::string visible;
  while (!text.empty()) {
    const std::string_view rest = text;
    const uint32_t code = penstock::internal::TakeCodePoint(text);
    if (code == '\t') {
      visible += ' ';
    } else if (IsHidden(code)) {
      absl::StrAppendFormat(&visible, "<U+%04X>", code);
    } else {
      visible += rest.substr(0, rest.size() - text.size());
    }
  }
  return visible;
}

void AppendLine(std::string_view line, int indent, std::string& comment) {
  line = absl::StripTrailingAsciiWhitespace(line);
  // A backslash, or its trigraph, would join the next line to the comment.
  const bool joins = line.ends_with('\\') || line.ends_with("?\?/");
  absl::StrAppend(&comment, std::string(indent, ' '),
                  line.empty() ? "//" : "// ", line, joins ? " //\n" : "\n");
}

}  // namespace

std::string Comment(std::string_view text, int indent) {
  text = absl::StripAsciiWhitespace(text);
  std::string comment;
  if (text.empty()) return comment;
  const size_t width = kLineWidth - indent - 3;
  for (const std::string_view paragraph : absl::StrSplit(text, '\n')) {
    const std::string visible =
        Visible(absl::StripTrailingAsciiWhitespace(paragraph));
    std::string_view rest = visible;
    while (rest.size() > width) {
      size_t end = rest.rfind(' ', width);
      if (end == rest.npos || end <= rest.find_first_not_of(' ')) {
        end = rest.find(' ', width);
      }
      if (end == rest.npos) break;
      AppendLine(rest.substr(0, end), indent, comment);
      rest = absl::StripLeadingAsciiWhitespace(rest.substr(end));
    }
    AppendLine(rest, indent, comment);
  }
  return comment;
}

std::string Literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : absl::CEscape(text)) {
    // Two question marks may start a trigraph.
    if (c == '?' && literal.back() == '?') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

}  // namespace penstock::codegen::internal
