// cmark-gfm parses the text. The HTML is written here, through the Html class,
// so that only this file's own tags can reach a report.

#include "penstock/tools/report/markdown.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cmark-gfm-extension_api.h"
#include "cmark-gfm.h"

// The package's cmark-gfm-core-extensions.h declares this too, but includes a
// config.h that the package lacks.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void cmark_gfm_core_extensions_ensure_registered();

namespace penstock::report {
namespace {

template <typename T>
using CmarkPointer = std::unique_ptr<T, void (*)(T*)>;

constexpr size_t kMaxTableColumns = 1000;
constexpr size_t kMaxTableCells = 500'000;
constexpr size_t kMaxNesting = 100;

// Returns at least the number of lists and quotes that `line` opens.
size_t NestingOf(std::string_view line) {
  line = line.substr(0, line.find_first_not_of(">-+*.)0123456789 \t"));
  size_t marks = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const bool ends_word =
        i + 1 < line.size() && absl::ascii_isblank(line[i + 1]);
    marks +=
        line[i] == '>' || (ends_word && absl::StrContains("-+*.)", line[i]));
  }
  return marks;
}

// Whether the parser's time and memory stay in proportion to `text`. It fills
// up the short rows of a table, so a wide heading over many short lines would
// take gigabytes, and its time is quadratic in the depth of lists and quotes.
bool IsAffordable(std::string_view text) {
  size_t columns = 0;
  size_t cells = 0;
  for (const std::string_view lines : absl::StrSplit(text, '\n')) {
    // A blank line ends a table.
    if (lines.find_first_not_of(" \t\r") == text.npos) columns = 0;
    for (const std::string_view line :
         absl::StrSplit(lines, '\r', absl::SkipEmpty())) {
      columns = std::max<size_t>(columns, std::ranges::count(line, '|'));
      cells += columns;
      if (columns > kMaxTableColumns || cells > kMaxTableCells ||
          NestingOf(line) > kMaxNesting) {
        return false;
      }
    }
  }
  return true;
}

CmarkPointer<cmark_node> ParseMarkdown(std::string_view text) {
  static cmark_syntax_extension* const tables = [] {
    cmark_gfm_core_extensions_ensure_registered();
    return cmark_find_syntax_extension("table");
  }();
  const CmarkPointer<cmark_parser> parser(
      cmark_parser_new(CMARK_OPT_VALIDATE_UTF8), cmark_parser_free);
  cmark_parser_attach_syntax_extension(parser.get(), tables);
  cmark_parser_feed(parser.get(), text.data(), text.size());
  return {cmark_parser_finish(parser.get()), cmark_node_free};
}

// The markup before and after a node's children.
struct Enclosure {
  Html open;
  Html close;
};

Enclosure Tags(Markup open, Markup close) { return {Html(open), Html(close)}; }

// A link or an image is spelt out again, so that nothing is loaded or followed.
Enclosure LinkAsText(cmark_node* link) {
  const std::string_view url = cmark_node_get_url(link);
  const std::string_view title = cmark_node_get_title(link);
  const bool is_image = cmark_node_get_type(link) == CMARK_NODE_IMAGE;
  const char* label = cmark_node_get_literal(cmark_node_first_child(link));
  const bool is_bare_address = !is_image && title.empty() && label != nullptr &&
                               label == absl::StripPrefix(url, "mailto:");
  if (is_bare_address) return Tags("&lt;", "&gt;");
  return {Html(is_image ? Markup("![") : Markup("[")),
          title.empty() ? Html("]({})", url)
                        : Html("]({} &quot;{}&quot;)", url, title)};
}

// The parts of a table come from an extension, and are known only by name.
Enclosure TablePart(cmark_node* node) {
  const std::string_view type = cmark_node_get_type_string(node);
  if (type == "table") return Tags("<table>", "</table>");
  if (type == "table_header")
    return Tags(R"(<thead class="head"><tr>)", "<tbody>");
  if (type == "table_row") return Tags("<tr>", "");
  if (type != "table_cell") return {};
  const std::string_view row =
      cmark_node_get_type_string(cmark_node_parent(node));
  return row == "table_header" ? Tags("<th>", "") : Tags("<td>", "");
}

Enclosure EnclosureOf(cmark_node* node) {
  switch (cmark_node_get_type(node)) {
    case CMARK_NODE_TEXT:
    case CMARK_NODE_HTML_INLINE:
      return {Html("{}", cmark_node_get_literal(node))};
    case CMARK_NODE_CODE:
      return {Html("<code>{}</code>", cmark_node_get_literal(node))};
    case CMARK_NODE_CODE_BLOCK:
    case CMARK_NODE_HTML_BLOCK:
      return {Html("<pre>{}</pre>", cmark_node_get_literal(node))};
    case CMARK_NODE_SOFTBREAK:
      return Tags("\n", "");
    case CMARK_NODE_LINEBREAK:
      return Tags("<br>", "");
    case CMARK_NODE_THEMATIC_BREAK:
      return Tags("<hr>", "");
    case CMARK_NODE_EMPH:
      return Tags("<i>", "</i>");
    case CMARK_NODE_STRONG:
      return Tags("<b>", "</b>");
    case CMARK_NODE_LINK:
    case CMARK_NODE_IMAGE:
      return LinkAsText(node);
    case CMARK_NODE_PARAGRAPH:
      return Tags("<p>", "</p>");
    case CMARK_NODE_BLOCK_QUOTE:
      return Tags("<blockquote>", "</blockquote>");
    case CMARK_NODE_HEADING:
      // The report's own headings are of the first two levels.
      return cmark_node_get_heading_level(node) == 1 ? Tags("<h3>", "</h3>")
                                                     : Tags("<h4>", "</h4>");
    case CMARK_NODE_LIST:
      if (cmark_node_get_list_type(node) == CMARK_BULLET_LIST) {
        return Tags("<ul>", "</ul>");
      }
      return {Html(R"(<ol start="{}">)", cmark_node_get_list_start(node)),
              Html("</ol>")};
    case CMARK_NODE_ITEM:
      return Tags("<li>", "</li>");
    default:
      return TablePart(node);
  }
}

}  // namespace

Html Markdown(std::string_view text) {
  if (!IsAffordable(text)) return Html("<pre>{}</pre>", text);
  const CmarkPointer<cmark_node> document = ParseMarkdown(text);
  const CmarkPointer<cmark_iter> walk(cmark_iter_new(document.get()),
                                      cmark_iter_free);
  Html html(R"(<div class="prose">)");
  // A node that cannot have children is entered, but never left.
  for (cmark_event_type event = cmark_iter_next(walk.get());
       event != CMARK_EVENT_DONE; event = cmark_iter_next(walk.get())) {
    const Enclosure tags = EnclosureOf(cmark_iter_get_node(walk.get()));
    html.Add("{}", event == CMARK_EVENT_ENTER ? tags.open : tags.close);
  }
  return html.Add("</div>");
}

}  // namespace penstock::report
