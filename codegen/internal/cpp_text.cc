#include "penstock/codegen/internal/cpp_text.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::codegen::internal {
namespace {

constexpr size_t kLineWidth = 80;

// Whether a character is a control, or makes an editor break or reorder a line.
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

bool IsAllVisible(std::string_view text) {
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (Visible(line) != line) return false;
  }
  return true;
}

// Compilers warn of trigraphs, and of spaces between a backslash and the end of
// a line, even inside a raw literal.
bool CanBeRaw(std::string_view text) {
  for (const std::string_view line : absl::StrSplit(text, '\n')) {
    if (line.ends_with(' ') &&
        absl::StripTrailingAsciiWhitespace(line).ends_with('\\')) {
      return false;
    }
  }
  return IsAllVisible(text) && !absl::StrContains(text, "??") &&
         !absl::StrContains(text, ")text\"");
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
  const std::string escaped =
      IsAllVisible(text) ? absl::Utf8SafeCEscape(text) : absl::CEscape(text);
  std::string literal = "\"";
  for (const char c : escaped) {
    // An apostrophe needs none of the escaping that abseil gives it.
    if (c == '\'') literal.pop_back();
    // Two question marks may start a trigraph.
    if (c == '?' && literal.back() == '?') literal += '\\';
    literal += c;
  }
  return literal + '"';
}

std::vector<std::string> ReadableLiterals(std::string_view text) {
  const bool needs_escapes = text.find_first_of("\"\\\n") != text.npos;
  if (needs_escapes && CanBeRaw(text)) {
    const char* delimiter = absl::StrContains(text, ")\"") ? "text" : "";
    return {absl::StrCat("R\"", delimiter, "(", text, ")", delimiter, "\"")};
  }
  std::vector<std::string> literals;
  do {
    const size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    literals.push_back(Literal(text.substr(0, end)));
    text.remove_prefix(end);
  } while (!text.empty());
  return literals;
}

std::string InNamespace(const std::string& name,
                        const std::string& declarations) {
  if (name.empty()) return declarations;
  return absl::StrCat("namespace ", name, " {\n\n", declarations,
                      "\n}  // namespace ", name, "\n");
}

std::string ScalarLiteral(const Json& value) {
  // C++ has no literal for the least integer.
  if (value.kind() == Json::Kind::kInteger &&
      value.integer() == std::numeric_limits<int64_t>::min()) {
    return "INT64_MIN";
  }
  return value.ToString();
}

}  // namespace penstock::codegen::internal
