#include "penstock/runtime/analysis/formats/csv/rows.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/conversion.h"
#include "penstock/runtime/analysis/formats/csv/short_decimals.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

using arrow::csv::BlockParser;
using arrow::csv::InvalidRowResult;

// Arrow's parser takes 2 KiB for each column.
constexpr size_t kMaxColumns = 100'000;

std::string_view AsText(const uint8_t* data, uint32_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Where the first line from `offset` on that is not blank begins.
size_t SkipBlankLines(std::string_view text, size_t offset) {
  const size_t filled = text.find_first_not_of(" \r\n", offset);
  if (filled == std::string_view::npos) return text.size();
  return std::max(offset, text.find_last_of("\r\n", filled) + 1);
}

void StripNames(std::vector<std::string>& names) {
  absl::flat_hash_map<std::string, int> uses;
  for (const std::string& name : names)
    ++uses[absl::StripAsciiWhitespace(name)];
  for (std::string& name : names) {
    const std::string_view bare = absl::StripAsciiWhitespace(name);
    if (bare.empty() || uses[bare] == 1) absl::StripAsciiWhitespace(&name);
  }
}

}  // namespace

absl::StatusOr<CsvHeader> ConsumeHeader(CsvBlock& block,
                                        const CsvOptions& options) {
  const size_t begin = SkipBlankLines(block.text, 0);
  if (begin == block.text.size())
    return absl::InvalidArgumentError("it has no header, and no rows");
  BlockParser parser(Dialect(options), /*num_cols=*/-1, /*first_row=*/-1,
                     /*max_num_rows=*/1);
  uint32_t size = 0;
  PENSTOCK_RETURN_IF_ERROR(FromArrow(
      parser.Parse(std::string_view(block.text).substr(begin), &size)));
  if (std::cmp_greater(parser.num_cols(), kMaxColumns)) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "it has more than the limit of ", kMaxColumns, " columns"));
  }
  CsvHeader header = {.line = block.Line(begin)};
  PENSTOCK_RETURN_IF_ERROR(FromArrow(
      parser.VisitLastRow([&](const uint8_t* data, uint32_t size, bool quoted) {
        header.names.emplace_back(AsText(data, size));
        header.all_quoted &= quoted;
        return arrow::Status::OK();
      })));
  header.spaced = std::all_of(
      header.names.begin() + 1, header.names.end(),
      [](const std::string& name) { return name.starts_with(' '); });
  StripNames(header.names);
  block.first_line = block.Line(begin + size);
  block.text.erase(0, begin + size);
  return header;
}

CsvRows::CsvRows(const CsvBlock& block, const CsvHeader& header,
                 const CsvOptions& options)
    : block_(block),
      header_(header),
      options_(options),
      parser_(Parsing(), static_cast<int32_t>(header.names.size()),
              /*first_row=*/-1, kBatchRows) {
  // The letter is that of "None".
  for (const char c : std::string_view(" \t\n\v\f\rN"))
    may_begin_null_[static_cast<uint8_t>(c)] = true;
  for (const std::string& marker : options.nulls) {
    if (marker.empty()) continue;
    may_begin_null_[static_cast<uint8_t>(marker[0])] = true;
    has_numeric_marker_ |=
        marker.find_first_not_of("0123456789-.,") == std::string::npos &&
        std::ranges::any_of(marker, absl::ascii_isdigit);
  }
}

arrow::csv::ParseOptions CsvRows::Parsing() {
  arrow::csv::ParseOptions parsing = Dialect(options_);
  // In a table of one column, a blank line is how a null is written.
  parsing.ignore_empty_lines = header_.names.size() > 1 || header_.version_1;
  parsing.invalid_row_handler = [this](const arrow::csv::InvalidRow& row) {
    if (absl::StripAsciiWhitespace(row.text).empty())
      return InvalidRowResult::Skip;
    uneven_ = absl::InvalidArgumentError(absl::StrCat(
        "line ", block_.Line(row.text.data() - block_.text.data()), " has ",
        row.actual_columns, row.actual_columns == 1 ? " cell" : " cells",
        ", but the header on line ", header_.line, " has ",
        row.expected_columns - (header_.padded ? 1 : 0),
        header_.padded ? ", and other rows end in a separator" : "",
        row.expected_columns == 1
            ? "; if that is wrong, set the rows to skip or the separator"
            : ""));
    return InvalidRowResult::Error;
  };
  return parsing;
}

absl::StatusOr<size_t> CsvRows::Next() {
  begin_ = end_;
  all_quoted_.clear();
  lines_.clear();
  if (begin_ == block_.text.size()) return 0;
  undoubled_.Clear();
  // A blank line would pass for a row of a table with one column.
  split_ = block_.regular && header_.names.size() > 1 &&
           borders_.Split(std::string_view(block_.text).substr(begin_),
                          header_.names.size(), options_);
  if (split_) {
    end_ += borders_.bytes();
  } else {
    PENSTOCK_RETURN_IF_ERROR(ParseWithArrow());
  }
  if (header_.padded) PENSTOCK_RETURN_IF_ERROR(CheckPadding());
  return size();
}

absl::Status CsvRows::ParseWithArrow() {
  uint32_t size = 0;
  const arrow::Status status =
      parser_.Parse(std::string_view(block_.text).substr(begin_), &size);
  PENSTOCK_RETURN_IF_ERROR(uneven_);
  PENSTOCK_RETURN_IF_ERROR(FromArrow(status));
  end_ += size;
  if (parser_.num_rows() == 0 && end_ < block_.text.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("line ", block_.Line(end_), " is not CSV"));
  }
  return absl::OkStatus();
}

// Makes each pair of quotes in a quoted cell one quote.
std::string_view CsvRows::Undoubled(std::string_view cell) {
  const char quote = options_.quote.value_or('"');
  if (!absl::StrContains(cell, quote)) return cell;
  char* const text = undoubled_.Allocate(cell.size());
  size_t size = 0;
  for (size_t i = 0; i < cell.size(); i += cell[i] == quote ? 2 : 1)
    text[size++] = cell[i];
  return {text, size};
}

// Calls visit(row, text, quoted) for each row of the batch.
template <typename Visit>
void CsvRows::ForEachCell(size_t column, Visit visit) {
  if (!split_) {
    size_t row = 0;
    std::ignore = parser_.VisitColumn(
        static_cast<int32_t>(column),
        [&](const uint8_t* data, uint32_t size, bool quoted) {
          visit(row++, AsText(data, size), quoted);
          return arrow::Status::OK();
        });
    return;
  }
  const bool quoting = options_.quote != CsvOptions::kNoQuote;
  const char quote = options_.quote.value_or('"');
  const bool doubled = block_.has_doubled_quotes;
  const CellBorders::Column cells = borders_.column(column);
  for (size_t row = 0, rows = size(); row < rows; ++row) {
    std::string_view cell = cells[row];
    // An empty cell begins at the separator or the line break that ends it.
    const char* const first = cell.data();
    const bool quoted = quoting && *first == quote;
    if (quoted) {
      cell = {first + 1, cell.size() - 2};
      if (doubled) cell = Undoubled(cell);
    }
    visit(row, cell, quoted);
  }
}

absl::Status CsvRows::CheckPadding() {
  Buffer last;
  Text(header_.names.size() - 1, Kind::kNumber, last);
  for (size_t row = 0; row < last.cells.size; ++row) {
    if (!last.cells.Has(row)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("line ", Line(row), " has ", header_.names.size(),
                     " cells, but the header on line ", header_.line, " has ",
                     header_.names.size() - 1));
  }
  return absl::OkStatus();
}

bool CsvRows::IsNull(std::string_view cell) const {
  cell = absl::StripAsciiWhitespace(cell);
  // Python prints None. It is no default marker, as version 1 applies those to
  // text.
  return cell.empty() || (cell == "None" && options_.nulls.IsDefault()) ||
         std::ranges::find(options_.nulls, cell) != options_.nulls.end();
}

bool CsvRows::IsAllQuoted(size_t row) {
  if (!header_.all_quoted) return false;
  if (all_quoted_.empty()) {
    all_quoted_.assign(size(), true);
    for (size_t column = 0; column < header_.names.size(); ++column) {
      ForEachCell(column, [&](size_t next, std::string_view, bool quoted) {
        if (!quoted) all_quoted_[next] = false;
      });
    }
  }
  return all_quoted_[row];
}

// Quotes tell the text "NA" from a null, unless the writer quotes everything.
void CsvRows::Text(size_t column, Kind wanted, Buffer& out) {
  const size_t rows = size();
  auto* texts = out.Values<std::string_view>(rows);
  uint8_t* present = out.Present();
  const bool spaced = header_.spaced && column > 0 && !header_.version_1;
  const bool only_empty = wanted == Kind::kText && options_.nulls.IsDefault();
  const auto is_null = [&](size_t row, bool quoted) __attribute__((noinline)) {
    return (only_empty ? absl::StripAsciiWhitespace(texts[row]).empty()
                       : IsNull(texts[row])) &&
           (wanted != Kind::kText || !quoted || IsAllQuoted(row));
  };
  ForEachCell(column, [&, texts, present, spaced](
                          size_t row, std::string_view cell, bool quoted) {
    if (spaced) absl::ConsumePrefix(&cell, " ");
    texts[row] = cell;
    const bool may_be_null =
        cell.empty() || may_begin_null_[static_cast<uint8_t>(cell[0])];
    present[row] = !may_be_null || !is_null(row, quoted);
  });
  if (std::memchr(present, 0, rows) == nullptr) out.cells.present = nullptr;
}

template <typename T>
bool CsvRows::Numbers(size_t column, char decimal_mark, Buffer& out) {
  if (!split_ || has_numeric_marker_) return false;
  const size_t rows = size();
  T* const values = out.Values<T>(rows);
  uint8_t* const present = out.Present();
  // This marks the cells that are neither empty nor short decimals.
  std::array<uint8_t, kBatchRows> is_other;
  const CellBorders::Column cells = borders_.column(column);
  // No byte is equal to this if quotes are text.
  const int quote = options_.quote == CsvOptions::kNoQuote
                        ? 256
                        : options_.quote.value_or('"');
  const auto unquoted = [cells, quote](size_t row) {
    const std::string_view cell = cells[row];
    const char* const first = cell.data();
    if (*first == quote) [[unlikely]]
      return std::string_view(first + 1, cell.size() - 2);
    return cell;
  };
  size_t row = 0;
  for (; row < rows &&
         cells[row].data() - block_.text.data() < ShortDecimals::kReach;
       ++row)
    is_other[row] = 1;
  const size_t first = row;
  ShortDecimals decimals(decimal_mark);
  for (; row < rows; ++row) {
    const std::string_view cell = unquoted(row);
    const bool parsed = decimals.Parse<T>(row - first, cell);
    present[row] = parsed;
    is_other[row] = !parsed & !cell.empty();
  }
  decimals.Get(std::span(values + first, rows - first));

  auto* const others = others_.Get<std::string_view>(rows);
  std::array<uint16_t, kBatchRows> other_rows;
  size_t kept = 0;
  const bool any_other = std::memchr(is_other.data(), 1, rows) != nullptr;
  for (row = 0; any_other && row < rows; ++row) {
    if (!is_other[row]) continue;
    values[row] = present[row] = 0;
    others[kept] = unquoted(row);
    if (block_.has_doubled_quotes) others[kept] = Undoubled(others[kept]);
    if (!IsNull(others[kept])) other_rows[kept++] = row;
  }
  if (CastText({kept, kept, others}, kTypeOf<T>.kind, decimal_mark, cast_))
    return false;
  for (size_t i = 0; i < kept; ++i) {
    values[other_rows[i]] = cast_.cells.values<T>()[i];
    present[other_rows[i]] = 1;
  }
  if (std::memchr(present, 0, rows) == nullptr) out.cells.present = nullptr;
  return true;
}

template bool CsvRows::Numbers<double>(size_t, char, Buffer&);
template bool CsvRows::Numbers<int64_t>(size_t, char, Buffer&);

int64_t CsvRows::Line(size_t row) {
  const auto [line, is_new] = lines_.try_emplace(row);
  if (is_new) line->second = FindLine(row);
  return line->second;
}

int64_t CsvRows::FindLine(size_t row) {
  BlockParser before(Parsing(), static_cast<int32_t>(header_.names.size()),
                     /*first_row=*/-1, static_cast<int32_t>(row));
  uint32_t size = 0;
  // These rows were parsed once already, so this cannot fail.
  std::ignore =
      before.Parse(std::string_view(block_.text).substr(begin_), &size);
  if (!Parsing().ignore_empty_lines) return block_.Line(begin_ + size);
  return block_.Line(SkipBlankLines(block_.text, begin_ + size));
}

}  // namespace penstock::analysis::internal
