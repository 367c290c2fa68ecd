#include "penstock/runtime/analysis/formats/csv/layout.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/analysis/formats/column_names.h"
#include "penstock/runtime/analysis/formats/csv/numbers.h"

namespace penstock::analysis::internal {
namespace {

constexpr int kMaxTitleLines = 50;
constexpr int kSampledRows = 100;

using SampledRow = std::vector<std::string>;

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

// Takes a row off `text`, and strips its cells of spaces. Unlike Arrow's
// parser, this accepts rows of any width.
SampledRow TakeRow(std::string_view& text, char separator,
                   const CsvOptions& options) {
  const char quote = options.quote.value_or('"');
  SampledRow row(1);
  bool quoted = false;
  size_t i = 0;
  for (; i < text.size(); ++i) {
    const char c = text[i];
    const bool more = i + 1 < text.size();
    const bool is_quote = c == quote && quote != CsvOptions::kNoQuote;
    if (more &&
        (c == options.escape || (is_quote && quoted && text[i + 1] == quote))) {
      row.back() += text[++i];
    } else if (is_quote && (quoted || row.back().empty())) {
      quoted = !quoted;
    } else if (!quoted && c == separator) {
      row.emplace_back();
    } else if (!quoted && (c == '\r' || c == '\n')) {
      break;
    } else {
      row.back() += c;
    }
  }
  text.remove_prefix(i);
  TakeLine(text);
  for (std::string& cell : row) absl::StripAsciiWhitespace(&cell);
  return row;
}

size_t FilledCells(const SampledRow& row) {
  return row.size() - std::ranges::count(row, std::string());
}

// One line taken as the header, and how well the rows below agree with it.
struct Attempt {
  bool exact() const { return fitting == rows; }

  bool NamesAny(std::span<const Field> wanted) const {
    return std::ranges::any_of(wanted, [&](const Field& field) {
      return !absl::IsNotFound(
          FindColumns(names, {&field, 1}, Spelling::kTyped).status());
    });
  }

  CsvLayout layout;
  SampledRow names;
  int rows = 0;
  int fitting = 0;
  size_t most_filled = 0;
  bool has_numbers = false;
};

Attempt TryHeader(std::string_view text, CsvLayout layout,
                  const CsvOptions& options) {
  Attempt attempt = {layout, TakeRow(text, layout.separator, options)};
  const size_t width = attempt.names.size();
  int longer = 0;
  int shorter = 0;
  for (int i = 0; i < kSampledRows && !text.empty(); ++i) {
    const SampledRow row = TakeRow(text, layout.separator, options);
    if (FilledCells(row) == 0) continue;
    ++attempt.rows;
    attempt.fitting += row.size() == width;
    longer += row.size() == width + 1 && row.back().empty();
    shorter += row.size() + 1 == width && attempt.names.back().empty();
    attempt.most_filled = std::max(attempt.most_filled, FilledCells(row));
    attempt.has_numbers =
        attempt.has_numbers || std::ranges::any_of(row, IsNumberWithEitherMark);
  }
  if (attempt.fitting == 0 && longer + shorter > 0) {
    attempt.layout.extra_cells = longer > shorter ? 1 : -1;
    attempt.fitting = std::max(longer, shorter);
  }
  return attempt;
}

// Takes the empty rows off `text`, and returns their number.
int TakeEmptyRows(std::string_view& text, char separator) {
  const std::string nothing = {' ', separator};
  int count = 0;
  for (std::string_view rest = text; !rest.empty(); text = rest, ++count) {
    if (TakeLine(rest).find_first_not_of(nothing) != std::string_view::npos)
      break;
  }
  return count;
}

// Finds the first line that heads a table of several columns. The lines above
// it must look like a title and it must look like names, so that a damaged
// header never makes a row of data the header.
std::optional<Attempt> FindTable(std::string_view text, CsvLayout layout,
                                 const CsvOptions& options) {
  size_t title_cells = 0;
  for (int i = 0; i < kMaxTitleLines; ++i) {
    const int empty_rows = TakeEmptyRows(text, layout.separator);
    if (text.empty()) break;
    layout.skip_rows += empty_rows;
    // An empty row sets a title of any width apart from the table.
    if (empty_rows > 0) title_cells = 0;
    Attempt attempt = TryHeader(text, layout, options);
    const size_t filled = FilledCells(attempt.names);
    // A spreadsheet pads a title with separators to the width of the table.
    const bool padded_title = !options.skip_rows &&
                              attempt.names.back().empty() &&
                              2 * filled <= attempt.most_filled;
    if (attempt.names.size() > 1 && !padded_title &&
        2 * attempt.fitting >= attempt.rows) {
      if (!layout.titled) return attempt;
      const bool plausible =
          filled > 1 && 2 * title_cells <= filled &&
          std::ranges::none_of(attempt.names, IsNumberWithEitherMark);
      if (plausible) return attempt;
      break;
    }
    if (options.skip_rows) break;
    if (!TakeLine(text).starts_with('#'))
      title_cells = std::max(title_cells, filled);
    ++layout.skip_rows;
    layout.titled = true;
  }
  return std::nullopt;
}

// Returns the tables that fit best: exact ones first, and then the highest.
std::vector<Attempt> BestTables(std::string_view text, int skip_rows,
                                std::string_view separators,
                                const CsvOptions& options) {
  const auto rank = [](const Attempt& attempt) {
    return std::pair(!attempt.exact(), attempt.layout.skip_rows);
  };
  std::vector<Attempt> best;
  for (const char separator : separators) {
    auto table = FindTable(text, {separator, skip_rows}, options);
    if (!table || (!best.empty() && rank(best[0]) < rank(*table))) continue;
    if (!best.empty() && rank(*table) < rank(best[0])) best.clear();
    best.push_back(*std::move(table));
  }
  return best;
}

}  // namespace

std::optional<char> DeclaredSeparator(std::string_view text) {
  std::string_view line = TakeLine(text);
  if (line.size() == 7 && line.starts_with('"') && line.ends_with('"'))
    line = line.substr(1, 5);
  if (line.size() != 5 || !line.starts_with("sep=")) return std::nullopt;
  return line.back();
}

absl::StatusOr<CsvLayout> FindLayout(std::string_view sample, int above,
                                     const CsvOptions& options, char usual,
                                     std::span<const Field> wanted) {
  const std::optional<char> given = options.separator;
  std::vector<Attempt> tables = BestTables(
      sample, above, given ? std::string(1, *given) : ",;\t|", options);

  const char separator = given.value_or(usual);
  const int empty_rows = TakeEmptyRows(sample, separator);
  const Attempt plain =
      TryHeader(sample, {separator, above + empty_rows}, options);
  if (tables.empty()) return plain.layout;

  const auto useful = [&](const Attempt& table) {
    return table.NamesAny(wanted);
  };
  if (std::ranges::any_of(tables, useful)) {
    std::erase_if(tables, [&](const Attempt& table) { return !useful(table); });
  } else if (useful(plain)) {
    return plain.layout;
  } else if (plain.names.size() == 1 && plain.exact() &&
             tables[0].layout.titled) {
    // The file may as well be one column of text that has separators in it.
    if (!tables[0].exact()) return plain.layout;
    if (!tables[0].has_numbers) tables.push_back(plain);
  }
  if (tables.size() == 1) return tables[0].layout;
  return absl::InvalidArgumentError(
      absl::StrCat("it can be read with ",
                   absl::StrJoin(tables, ", or with ",
                                 [](std::string* out, const Attempt& table) {
                                   *out += DescribeLayout(table.layout);
                                 }),
                   "; set the separator and the rows to skip"));
}

std::string DescribeLayout(const CsvLayout& layout) {
  return absl::StrCat(layout.separator == '\t'
                          ? "tabs"
                          : absl::StrCat("the separator '",
                                         std::string(1, layout.separator), "'"),
                      " and the header on line ",
                      int64_t{layout.skip_rows} + 1);
}

}  // namespace penstock::analysis::internal
