#include "penstock/tools/report/markdown.h"

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"

namespace penstock::report {
namespace {

constexpr LazyRE2 kSpan = {
    R"((.*?)(?:`([^`]+)`|\*\*([^*\s][^*]*)\*\*|\*([^*\s][^*]*)\*))"};
constexpr LazyRE2 kHeading = {R"((#{1,6})\s+(.*))"};
constexpr LazyRE2 kItem = {R"((?:[-*+]|(\d{1,9})[.)])\s+(.*))"};
constexpr LazyRE2 kTableRule = {R"([-:| ]*\|[-:| ]*)"};

Html Spans(std::string_view text) {
  Html html;
  std::string plain;
  std::string code;
  std::string strong;
  std::string stressed;
  while (RE2::Consume(&text, *kSpan, &plain, &code, &strong, &stressed)) {
    html.Add(!code.empty()     ? Markup("{}<code>{}</code>")
             : !strong.empty() ? Markup("{}<b>{}</b>")
                               : Markup("{}<i>{}</i>"),
             plain, code + strong + stressed);
  }
  return html.Add("{}", text);
}

Html TableRow(Markup cell, std::string_view line) {
  line = absl::StripAsciiWhitespace(line);
  line = absl::StripSuffix(absl::StripPrefix(line, "|"), "|");
  Html row("<tr>");
  for (const std::string_view text : absl::StrSplit(line, '|')) {
    row.Add(cell, Spans(absl::StripAsciiWhitespace(text)));
  }
  return row;
}

}  // namespace

Html Markdown(std::string_view text) {
  const std::vector<std::string_view> lines = absl::StrSplit(text, '\n');
  Html html;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = absl::StripAsciiWhitespace(lines[i]);
    std::string mark;
    std::string rest;
    if (line.empty()) {
      html.Add("<p></p>");
    } else if (line.starts_with("```")) {
      html.Add("<pre>");
      while (++i < lines.size() &&
             absl::StripAsciiWhitespace(lines[i]) != "```") {
        html.Add("{}\n", lines[i]);
      }
      html.Add("</pre>");
    } else if (RE2::FullMatch(line, *kHeading, &mark, &rest)) {
      html.Add(mark.size() == 1 ? Markup("<h3>{}</h3>") : Markup("<h4>{}</h4>"),
               Spans(rest));
    } else if (RE2::FullMatch(line, *kItem, &mark, &rest)) {
      html.Add("<div>{} {}</div>", mark.empty() ? "•" : mark + ".",
               Spans(rest));
    } else if (i + 1 < lines.size() &&
               RE2::FullMatch(lines[i + 1], *kTableRule)) {
      html.Add(R"(<table><thead class="head">{}<tbody>)",
               TableRow("<th>{}", line));
      for (++i; i + 1 < lines.size() &&
                lines[i + 1].find('|') != std::string_view::npos;) {
        html.Add("{}", TableRow("<td>{}", lines[++i]));
      }
      html.Add("</table>");
    } else {
      html.Add("{}\n", Spans(line));
    }
  }
  return Html(R"(<div class="prose">{}</div>)", html);
}

}  // namespace penstock::report
