// Penstock's own work on the pages of Parquet, against Arrow's.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <limits>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "arrow/array/builder_binary.h"
#include "arrow/array/builder_primitive.h"
#include "arrow/io/file.h"
#include "arrow/table.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parquet/arrow/reader.h"
#include "parquet/arrow/writer.h"
#include "parquet/file_reader.h"
#include "parquet/metadata.h"
#include "parquet/statistics.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/files.h"

namespace penstock::analysis {
namespace {

using Table = std::shared_ptr<arrow::Table>;

// The value of row i is value(i), or null unless present(i).
template <typename Builder>
std::shared_ptr<arrow::Array> Values(int64_t rows, auto present, auto value) {
  Builder builder;
  for (int64_t i = 0; i < rows; ++i) {
    if (!(present(i) ? builder.Append(value(i)) : builder.AppendNull()).ok())
      ADD_FAILURE() << "row " << i;
  }
  return builder.Finish().ValueOrDie();
}

// The columns are named "a", "b" and so on.
Table TableOf(const arrow::ArrayVector& columns) {
  arrow::FieldVector fields;
  for (const auto& column : columns) {
    fields.push_back(
        arrow::field(std::string(1, static_cast<char>('a' + fields.size())),
                     column->type()));
  }
  return arrow::Table::Make(arrow::schema(fields), columns);
}

FittedTransform Copier(const Table& table, int columns) {
  const auto copy = [&](Inputs& in, Outputs& out) {
    for (int i = 0; i < columns; ++i) {
      const std::string& name = table->field(i)->name();
      switch (table->field(i)->type()->id()) {
        case arrow::Type::DOUBLE:
          out.Add(name, in.Number(name));
          break;
        case arrow::Type::INT64:
          out.Add(name, in.Integer(name));
          break;
        case arrow::Type::BOOL:
          out.Add(name, in.Boolean(name));
          break;
        default:
          out.Add(name, in.Text(name));
      }
    }
  };
  return Fit(copy, {}).value();
}

// Copies the first `columns` of `table` from `data`, expects Arrow to read them
// back, and returns the copy's metadata.
std::shared_ptr<parquet::FileMetaData> ExpectCopy(const Table& table,
                                                  int columns,
                                                  const Dataset& data) {
  const std::string path = ::testing::TempDir() + "/copy.parquet";
  EXPECT_EQ(
      TransformFile(Copier(table, columns), data, path, {.threads = 3}).value(),
      table->num_rows());
  const auto reader =
      parquet::arrow::OpenFile(arrow::io::ReadableFile::Open(path).ValueOrDie(),
                               arrow::default_memory_pool())
          .ValueOrDie();
  const Table copy = reader->ReadTable().ValueOrDie();
  for (int i = 0; i < columns; ++i) {
    EXPECT_TRUE(copy->column(i)->Equals(table->column(i),
                                        arrow::EqualOptions().nans_equal(true)))
        << "column " << i;
  }
  return reader->parquet_reader()->metadata();
}

constexpr auto kEvery = [](int64_t) { return true; };

TEST(NumberPagesTest, WritesIntegersOfEveryWidthAndAnyNulls) {
  std::mt19937_64 random(1);
  for (const int64_t rows : {1, 2, 65, 257, 258, 20'001}) {
    const auto widening = [&](int64_t i) {
      return static_cast<int64_t>(random() >> (63 - i / 300 % 64));
    };
    const auto some = [&](int64_t) { return random() % 3 > 0; };
    const auto late = [](int64_t i) { return i > 17'000; };
    const auto half = [](int64_t i) { return static_cast<double>(i) / 2; };
    const Table table = TableOf(
        {Values<arrow::Int64Builder>(rows, kEvery, widening),
         Values<arrow::Int64Builder>(rows, some, widening),
         Values<arrow::Int64Builder>(rows, late, [](int64_t i) { return i; }),
         Values<arrow::DoubleBuilder>(rows, some, half),
         Values<arrow::DoubleBuilder>(rows, late, half)});
    ExpectCopy(table, 5, ArrowData(*table));
  }
}

TEST(NumberPagesTest, GivesBoundsThatLeaveOutNullsAndNan) {
  constexpr int64_t kLeast = std::numeric_limits<int64_t>::min();
  const auto odd = [](int64_t i) { return i % 2 == 1; };
  const Table table = TableOf(
      {Values<arrow::Int64Builder>(
           11, odd, [](int64_t i) { return i == 9 ? kLeast : -i; }),
       Values<arrow::DoubleBuilder>(
           11, kEvery,
           [&](int64_t i) { return odd(i) ? NAN : static_cast<double>(i); }),
       Values<arrow::DoubleBuilder>(11, odd, [](int64_t) { return NAN; })});
  const auto metadata = ExpectCopy(table, 3, ArrowData(*table));
  const auto of = [&](int column) {
    return metadata->RowGroup(0)->ColumnChunk(column)->statistics();
  };
  const auto integers =
      std::static_pointer_cast<parquet::Int64Statistics>(of(0));
  EXPECT_EQ(integers->null_count(), 6);
  EXPECT_EQ(integers->min(), kLeast);
  EXPECT_EQ(integers->max(), -1);
  const auto numbers =
      std::static_pointer_cast<parquet::DoubleStatistics>(of(1));
  EXPECT_EQ(numbers->min(), 0);
  EXPECT_TRUE(std::signbit(numbers->min()));
  EXPECT_EQ(numbers->max(), 10);
  EXPECT_FALSE(of(2)->HasMinMax());
}

void SumEach(Inputs& in, Outputs& out) {
  out.Keep("a", Sum(in.Integer("a")));
  out.Keep("b", Sum(in.Integer("b")));
  out.Keep("c", Sum(in.Integer("c")));
  out.Keep("ac", Sum(in.Integer("c") * in.Integer("a")));
}

// Fits SumEach on 3,000 rows of 2, 3 and 5. But `a` is no integer in row
// `bad_a`, nor is `b` in row `bad_b`.
absl::StatusOr<FittedTransform> FitSums(int64_t bad_a, int64_t bad_b) {
  const auto column = [](double value, int64_t bad) {
    return Values<arrow::DoubleBuilder>(
        3000, kEvery, [=](int64_t i) { return i + 1 == bad ? 0.5 : value; });
  };
  const std::string path = ::testing::TempDir() + "/sums.parquet";
  const auto file = arrow::io::FileOutputStream::Open(path).ValueOrDie();
  EXPECT_TRUE(parquet::arrow::WriteTable(
                  *TableOf({column(2, bad_a), column(3, bad_b), column(5, 0)}),
                  arrow::default_memory_pool(), file)
                  .ok());
  EXPECT_TRUE(file->Close().ok());
  return Fit(SumEach, {ParquetFile(path)});
}

TEST(ColumnsApartTest, GiveEachAnalyzerItsOwnAndTheFirstFaultInTheRows) {
  const FittedTransform fitted = FitSums(0, 0).value();
  std::string sums;
  for (const char* name : {"a", "b", "c", "ac"})
    sums += ToString(fitted.Kept(name)->front());
  EXPECT_EQ(sums, "[6000][9000][15000][30000]");
  EXPECT_THAT(FitSums(2500, 7).status().message(),
              ::testing::HasSubstr("row 7, column 'b'"));
}

class LargeRowGroupTest : public ::testing::Test {
 protected:
  static constexpr int64_t kRows = 530'000;

  void Write(parquet::WriterProperties::Builder& properties) const {
    const auto file = arrow::io::FileOutputStream::Open(path_).ValueOrDie();
    ASSERT_TRUE(parquet::arrow::WriteTable(*table_,
                                           arrow::default_memory_pool(), file,
                                           kRows, properties.build())
                    .ok());
    ASSERT_TRUE(file->Close().ok());
  }

  // The first column outgrows its dictionary, and the second does not. The last
  // is not flat, so the slices take turns if it is read.
  const Table table_ = TableOf(
      {Values<arrow::Int64Builder>(kRows, kEvery, [](int64_t i) { return i; }),
       Values<arrow::StringBuilder>(
           kRows, [](int64_t i) { return i % 7 > 0; },
           [](int64_t i) { return absl::StrCat(i % 1001); }),
       Values<arrow::BooleanBuilder>(kRows, kEvery,
                                     [](int64_t i) { return i % 3 == 0; })});
  const std::string path_ = ::testing::TempDir() + "/large.parquet";
};

TEST_F(LargeRowGroupTest, IsReadInTheSameSlicesWhicheverColumnsAreWanted) {
  for (const auto version : {parquet::ParquetDataPageVersion::V1,
                             parquet::ParquetDataPageVersion::V2}) {
    parquet::WriterProperties::Builder properties;
    Write(*properties.data_page_version(version)->compression(
        arrow::Compression::SNAPPY));
    for (const int columns : {2, 3})
      EXPECT_EQ(
          ExpectCopy(table_, columns, ParquetFile(path_))->num_row_groups(), 3);
  }
}

TEST_F(LargeRowGroupTest, NamesTheSameDamageOnAnyNumberOfThreads) {
  parquet::WriterProperties::Builder properties;
  Write(*properties.enable_page_checksum());
  const auto metadata = parquet::ParquetFileReader::OpenFile(path_)->metadata();
  const auto column = metadata->RowGroup(0)->ColumnChunk(0);
  const std::string whole = penstock::internal::ReadFile(path_).value();
  // The first is a header, which hides the later pages, and the last a value.
  for (const int64_t place :
       {column->data_page_offset(), column->dictionary_page_offset() +
                                        column->total_compressed_size() - 9}) {
    std::ofstream(path_, std::ios::binary)
        << std::string(whole).replace(place, 8, 8, '\xFF');
    for (const int columns : {2, 3}) {
      const auto error = [&](int threads) {
        return TransformFile(Copier(table_, columns), ParquetFile(path_),
                             path_ + ".parquet", {.threads = threads})
            .status();
      };
      EXPECT_THAT(error(1).message(), ::testing::HasSubstr("'a' is damaged"));
      EXPECT_EQ(error(3), error(1));
    }
  }
}

}  // namespace
}  // namespace penstock::analysis
