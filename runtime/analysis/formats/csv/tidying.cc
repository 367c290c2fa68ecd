#include "penstock/runtime/analysis/formats/csv/tidying.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Maps where each line of only separators begins to where it ends.
using EmptyRows = std::map<size_t, size_t>;

bool IsLineBreak(char c) { return c == '\n' || c == '\r'; }

EmptyRows FindEmptyRows(std::string_view text, char separator) {
  EmptyRows rows;
  const auto look = [&](size_t begin) {
    const size_t end = text.find_first_not_of(separator, begin);
    if (end != kNowhere && end > begin && IsLineBreak(text[end]))
      rows[begin] = end;
  };
  look(0);
  for (const char line_break : {'\n', '\r'}) {
    for (size_t at = text.find(line_break); at != kNowhere;
         at = text.find(line_break, at + 1)) {
      look(at + 1);
    }
  }
  return rows;
}

bool IsEscaped(std::string_view text, size_t at, const CsvOptions& options) {
  size_t escapes = 0;
  while (escapes < at && text[at - escapes - 1] == options.escape) ++escapes;
  return escapes % 2 == 1;
}

size_t ClosingQuote(std::string_view text, size_t open,
                    const CsvOptions& options) {
  const char quote = text[open];
  size_t at = text.find(quote, open + 1);
  for (; at != kNowhere; at = text.find(quote, at + 1)) {
    if (IsEscaped(text, at, options)) continue;
    if (!text.substr(at + 1).starts_with(quote)) break;
    ++at;
  }
  return at;
}

// Whether the quotes enclose tabs and line breaks in such a way that each line
// is a whole row without them. Many writers of tabs never quote.
bool EnclosesWholeRows(std::string_view text, size_t open, size_t close,
                       size_t columns) {
  const std::string_view cell = text.substr(open, close - open);
  if (!absl::StrContains(cell, '\t') || !absl::StrContains(cell, '\n'))
    return false;
  const size_t begin = text.rfind('\n', open) + 1;
  for (const std::string_view line : absl::StrSplit(
           text.substr(begin, text.find('\n', close) - begin), '\n')) {
    if (std::cmp_not_equal(std::ranges::count(line, '\t') + 1, columns))
      return false;
  }
  return true;
}

// Also takes the lines that are within quotes out of `empty_rows`.
absl::Status CheckQuotes(const CsvBlock& block, const CsvOptions& options,
                         size_t columns, EmptyRows& empty_rows) {
  const char quote = options.quote.value_or('"');
  if (quote == CsvOptions::kNoQuote) return absl::OkStatus();
  const std::string_view text = block.text;
  const char separator = *options.separator;
  const bool doubts_quotes = separator == '\t' && !options.quote;
  if (block.regular && !doubts_quotes && empty_rows.empty())
    return absl::OkStatus();
  const auto is_border = [&](size_t at) {
    return text[at] == separator || IsLineBreak(text[at]);
  };
  for (size_t at = text.find(quote); at != kNowhere;
       at = text.find(quote, at + 1)) {
    if (at > 0 && (!is_border(at - 1) || IsEscaped(text, at - 1, options)))
      continue;
    const size_t open = at;
    at = ClosingQuote(text, open, options);
    // A block is made of whole rows, so its quotes are closed.
    if (at == kNowhere) break;
    size_t next = at + 1;
    while (next < text.size() && text[next] == ' ' && !is_border(next)) ++next;
    if (next < text.size() && !is_border(next)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "line ", block.Line(open),
          " has a cell that begins with a quote, but goes on after the quote "
          "that closes it on line ",
          block.Line(at),
          "; set the quote to none if quotes are text, or set the escape"));
    }
    if (doubts_quotes && EnclosesWholeRows(text, open, at, columns)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "lines ", block.Line(open), " to ", block.Line(at),
          " are one row if quotes enclose a cell, and several if quotes are "
          "text; set the quote to '\"' or to none"));
    }
    empty_rows.erase(empty_rows.lower_bound(open), empty_rows.lower_bound(at));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> TidyBlock(CsvBlock& block, const CsvOptions& options,
                               size_t columns) {
  PENSTOCK_RETURN_IF_ERROR(block.CheckEncoding());
  EmptyRows empty_rows = FindEmptyRows(block.text, *options.separator);
  PENSTOCK_RETURN_IF_ERROR(CheckQuotes(block, options, columns, empty_rows));
  if (empty_rows.empty()) return false;
  std::string kept;
  size_t from = 0;
  for (const auto& [begin, end] : empty_rows) {
    kept.append(block.text, from, begin - from);
    from = end;
  }
  block.text = std::move(kept.append(block.text, from));
  return true;
}

}  // namespace penstock::analysis::internal
