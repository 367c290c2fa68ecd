#include "penstock/runtime/analysis/formats/csv/splitting.h"

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/formats/csv/blocks.h"
#include "penstock/runtime/analysis/formats/csv/column.h"
#include "penstock/runtime/analysis/formats/csv/rows.h"
#include "penstock/runtime/analysis/formats/csv/short_decimals.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/io.h"

namespace penstock::analysis::internal {
namespace {

std::string Found(std::string_view text, CsvOptions options = {}) {
  options.separator = ',';
  const auto rows = FindRegularRows(text, options);
  return rows ? absl::StrCat(rows->bytes, " bytes, ", rows->lines, " lines")
              : "irregular";
}

TEST(FindRegularRowsTest, JudgesTheSameAtEveryPlaceInAWindow) {
  for (size_t size = 0; size < 130; ++size) {
    const std::string lead = std::string(size, 'x') + ",";
    EXPECT_EQ(Found(lead + "\"a\n\"\"b\"\r\n1,\"open\n"),
              absl::StrCat(lead.size() + 9, " bytes, 2 lines"));
    EXPECT_EQ(Found(lead + "\"a\""), "0 bytes, 0 lines");
    EXPECT_EQ(Found(lead + "5\" disk\n"), "irregular");
    EXPECT_EQ(Found(lead + "\"a\"b\n"), "irregular");
    EXPECT_EQ(Found(lead + "\"a\" \n"), "irregular");
    EXPECT_EQ(Found(lead + "a\rb\n"), "irregular");
  }
  EXPECT_EQ(Found("5\" disk\n", {.quote = CsvOptions::kNoQuote}),
            "8 bytes, 1 lines");
  EXPECT_EQ(Found("a\n", {.escape = '\\'}), "irregular");
}

// Gives each column of each batch as each kind, or the error.
std::string Reading(const CsvBlock& block, const CsvHeader& header,
                    const CsvOptions& options) {
  CsvRows rows(block, header, options);
  std::string all;
  while (true) {
    const absl::StatusOr<size_t> count = rows.Next();
    if (!count.ok()) return absl::StrCat(all, count.status().message());
    if (*count == 0) return all;
    for (size_t place = 0; place < header.names.size(); ++place) {
      for (const Kind kind : {Kind::kNumber, Kind::kInteger, Kind::kText}) {
        CsvColumn column;
        if (const auto misfit = column.Read(rows, place, {kind}, {'.'})) {
          absl::StrAppend(&all, CellError(rows, "x", *misfit).message(), "\n");
          continue;
        }
        Array values("x", {kind});
        Append(column.result.cells, values);
        absl::StrAppend(&all, ToString(values, 17), "\n");
      }
    }
  }
}

TEST(CsvRowsTest, ReadsRegularRowsAsArrowDoes) {
  const std::vector<std::string> cells = {
      // Integers and nulls come first, then numbers, and then text.
      "",           "7",           "-0",
      "\"12\"",     "NA",          " 3 ",
      "\"\"",       "+4",          "5.0",
      "-999",       "None",        "9007199254740993",
      "-.5",        "1e3",         "0.30000000000000004",
      "nan",        "-",           ".",
      "1.2.3",      "\"a,\r\nb\"", "\"\"\"\"",
      "\"N\"\"A\"", "\"NA\"",      "é"};
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const size_t choices = 1 + random() % cells.size();
    const CsvHeader header = {.names = std::vector<std::string>(2 + round % 3),
                              .all_quoted = round % 2 == 0,
                              .spaced = round % 7 == 0};
    CsvOptions options = {.separator = ','};
    if (round % 5 == 0) options.nulls = {"-999", "N\"A"};
    CsvBlock block;
    const size_t rows =
        round % 50 == 0 ? 2 * kBatchRows + round : random() % 30;
    for (size_t row = 0; row < rows; ++row) {
      // A few rows are blank, short or long.
      const size_t size =
          random() % (3 * rows) == 0 ? random() % 6 : header.names.size();
      for (size_t i = 0; i < size; ++i)
        block.text += (i > 0 ? "," : "") + cells[random() % choices];
      block.text += random() % 4 == 0 ? "\r\n" : "\n";
    }
    const std::string by_arrow = Reading(block, header, options);
    const auto regular = FindRegularRows(block.text, options);
    ASSERT_TRUE(regular) << block.text;
    ASSERT_EQ(regular->bytes, block.text.size());
    block.regular = true;
    block.has_doubled_quotes = regular->has_doubled_quotes;
    ASSERT_EQ(Reading(block, header, options), by_arrow) << block.text;
  }
}

TEST(CellBordersTest, TakesABatchAtATimeAndOnlyEvenRows) {
  std::string text;
  for (size_t row = 0; row <= kBatchRows; ++row) text += "1,\n";
  CellBorders borders;
  ASSERT_TRUE(borders.Split(text, 2, {.separator = ','}));
  EXPECT_EQ(borders.rows(), kBatchRows);
  EXPECT_EQ(borders.bytes(), 3 * kBatchRows);
  EXPECT_FALSE(borders.Split("1,2,3\n4\n", 2, {.separator = ','}));
}

TEST(ShortDecimalsTest, GivesTheBitsOfFromChars) {
  std::mt19937 random(1);
  for (int round = 0; round < 100'000; ++round) {
    std::string cell(random() % 19, '0');
    for (char& c : cell) c = static_cast<char>('0' + random() % 10);
    for (const char other : {'.', "./:-e\xB5"[random() % 6]}) {
      if (!cell.empty() && random() % 3 == 0)
        cell[random() % cell.size()] = other;
    }
    if (random() % 2 == 0) cell.insert(0, "-");
    const std::string line = "1.2,3.4,5.6,7.8," + cell + "\n";
    double value = 0;
    ShortDecimals decimals('.');
    const bool parsed = decimals.Parse<double>(
        0, std::string_view(line).substr(16, cell.size()));
    decimals.Get(std::span(&value, 1));
    double expected = 0;
    const char* end = cell.data() + cell.size();
    const auto result =
        std::from_chars(cell.data(), end, expected, std::chars_format::fixed);
    ASSERT_EQ(parsed, result.ec == std::errc() && result.ptr == end &&
                          cell.size() - cell.starts_with('-') <= 16)
        << cell;
    if (parsed) {
      ASSERT_EQ(std::bit_cast<uint64_t>(value),
                std::bit_cast<uint64_t>(expected))
          << cell;
    }
  }
}

}  // namespace
}  // namespace penstock::analysis::internal
