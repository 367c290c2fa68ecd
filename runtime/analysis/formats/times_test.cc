// Times in files and batches.

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "arrow/array/builder_primitive.h"
#include "arrow/io/file.h"
#include "arrow/record_batch.h"
#include "arrow/table.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parquet/arrow/writer.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/read_frame.h"
#include "penstock/runtime/analysis/row.h"

namespace penstock::analysis {
namespace {

using ::testing::HasSubstr;

std::string PathOf(std::string_view name) {
  const std::filesystem::path path =
      std::filesystem::path(::testing::TempDir()) /
      ::testing::UnitTest::GetInstance()->current_test_info()->name() / name;
  std::filesystem::create_directories(path.parent_path());
  return path;
}

Dataset Csv(std::string_view name, std::string_view text,
            CsvOptions options = {}) {
  std::ofstream(PathOf(name)) << text;
  return DataFile(PathOf(name), options);
}

// The column "t" holds `value` and a null.
std::shared_ptr<arrow::RecordBatch> Stored(
    const std::shared_ptr<arrow::DataType>& type, int64_t value) {
  const auto view = [&]<typename Builder>(Builder builder) {
    EXPECT_TRUE(builder.Append(static_cast<Builder::value_type>(value)).ok());
    EXPECT_TRUE(builder.AppendNull().ok());
    return builder.Finish().ValueOrDie()->View(type).ValueOrDie();
  };
  return arrow::RecordBatch::Make(
      arrow::schema({arrow::field("t", type)}), 2,
      {type->bit_width() == 32 ? view(arrow::Int32Builder())
                               : view(arrow::Int64Builder())});
}

Dataset AsParquet(const std::shared_ptr<arrow::RecordBatch>& batch,
                  bool int96 = false) {
  parquet::ArrowWriterProperties::Builder properties;
  if (int96) properties.enable_deprecated_int96_timestamps();
  const auto file =
      arrow::io::FileOutputStream::Open(PathOf("in.parquet")).ValueOrDie();
  EXPECT_TRUE(parquet::arrow::WriteTable(
                  *arrow::Table::FromRecordBatches({batch}).ValueOrDie(),
                  arrow::default_memory_pool(), file, 10,
                  parquet::default_writer_properties(), properties.build())
                  .ok());
  EXPECT_TRUE(file->Close().ok());
  return DataFile(PathOf("in.parquet"));
}

// Returns the column "t" of `data`, or the error.
std::string Shown(const Dataset& data, Type type = {Kind::kTime}) {
  const auto frame = ReadFrame(data, std::vector<Field>{{"t", type}});
  return frame.ok() ? ToString(frame->front())
                    : std::string(frame.status().message());
}

// Returns the output "t" for `data`, or the error.
std::string Applied(const FittedTransform& fitted, const Dataset& data,
                    std::string_view file = "out.parquet") {
  const auto rows = TransformFile(fitted, data, PathOf(file));
  if (!rows.ok()) return std::string(rows.status().message());
  return Shown(DataFile(PathOf(file)), fitted.outputs()[0].type);
}

void Copy(Inputs& in, Outputs& out) {
  out.Add("t", in.Time("t"));
  out.Keep("first", Min(in.Time("t")));
}

FittedTransform Reloaded(const absl::StatusOr<FittedTransform>& fitted) {
  return FittedTransform::FromBytes(fitted.value().ToBytes()).value();
}

TEST(StoredTimesTest, ReadsEveryUnitWithAndWithoutAZone) {
  int64_t per_second = 1;
  for (const arrow::TimeUnit::type unit : arrow::TimeUnit::values()) {
    for (const char* zone : {"", "UTC", "Asia/Tokyo"}) {
      const auto batch = Stored(arrow::timestamp(unit, zone), -61 * per_second);
      for (const Dataset& data : {ArrowData({batch}), AsParquet(batch)}) {
        EXPECT_EQ(Shown(data), "[1969-12-31T23:58:59Z, null]");
        EXPECT_EQ(ColumnsOf(data).value()[0].type, Type{Kind::kTime});
        EXPECT_TRUE(ColumnsOf(data).value()[0].holds_times);
      }
      EXPECT_EQ(Shown(AsParquet(batch, /*int96=*/true)),
                "[1969-12-31T23:58:59Z, null]");
    }
    per_second *= 1000;
  }
  EXPECT_EQ(
      Shown(AsParquet(Stored(arrow::timestamp(arrow::TimeUnit::NANO), -1))),
      "[1969-12-31T23:59:59.999999Z, null]");
}

TEST(StoredTimesTest, ReadsDatesAsTimesAndAsText) {
  for (const auto& batch : {
           Stored(arrow::date32(), -1),
           Stored(arrow::date64(), -86'400'000),
       }) {
    for (const Dataset& data : {ArrowData({batch}), AsParquet(batch)}) {
      EXPECT_EQ(Shown(data), "[1969-12-31T00:00:00Z, null]");
      EXPECT_EQ(Shown(data, {Kind::kText}), R"(["1969-12-31", null])");
    }
  }
  EXPECT_EQ(Shown(AsParquet(Stored(arrow::int32(), 20240131))),
            "[2024-01-31T00:00:00Z, null]");
}

TEST(StoredTimesTest, RefusesWhatIsNoTime) {
  EXPECT_THAT(Shown(AsParquet(Stored(arrow::int64(), 1706659200))),
              HasSubstr("row 1, column 't': '1706659200' is not a date"));
  EXPECT_THAT(
      Shown(AsParquet(Stored(arrow::time64(arrow::TimeUnit::MICRO), 1))),
      HasSubstr("cannot be read as time"));
  EXPECT_THAT(Shown(ArrowData({Stored(arrow::timestamp(arrow::TimeUnit::SECOND),
                                      INT64_MAX)})),
              HasSubstr("is outside the years 0 to 10000"));
}

TEST(StoredTimesTest, ShiftsNoValueUnseen) {
  const auto hour = [](const std::string& stored, const std::string& given,
                       std::string_view wanted) {
    const auto function = [&](Inputs& in, Outputs& out) {
      out.Add("t", Hour(in.Time("t", {.zone = given}), wanted));
    };
    return Applied(
        Reloaded(Fit(function, {})),
        ArrowData(
            {Stored(arrow::timestamp(arrow::TimeUnit::SECOND, stored), 3600)}));
  };
  EXPECT_EQ(hour("", "", ""), "[1, null]");
  EXPECT_EQ(hour("UTC", "", ""), "[1, null]");
  EXPECT_EQ(hour("", "Asia/Tokyo", ""), "[1, null]");
  EXPECT_EQ(hour("", "UTC", "Asia/Tokyo"), "[10, null]");
  EXPECT_EQ(hour("Asia/Tokyo", "", "Asia/Tokyo"), "[10, null]");
  EXPECT_THAT(hour("", "", "Asia/Tokyo"),
              HasSubstr("1970-01-01T01:00:00 has no zone"));
  EXPECT_THAT(hour("Asia/Tokyo", "", ""),
              HasSubstr("has the zone 'Asia/Tokyo'"));
}

TEST(StoredTimesTest, WritesTimesThatReadBack) {
  const Dataset data = Csv("in.csv", "t,x\n2024-01-31 18:30:00.25,1\nNA,2\n");
  const FittedTransform copy = Reloaded(Fit(Copy, {data}));
  const FittedTransform lists = Reloaded(
      Fit([](Inputs& in, Outputs& out) { out.Add("t", List({in.Time("t")})); },
          {}));
  for (const char* file : {"out.parquet", "out.csv"}) {
    EXPECT_EQ(Applied(copy, data, file), "[2024-01-31T18:30:00.25Z, null]");
    EXPECT_EQ(Applied(lists, data, file),
              "[[2024-01-31T18:30:00.25Z], [null]]");
  }
  const auto batch = Transform(copy, *Stored(arrow::date32(), 1)).value();
  EXPECT_TRUE(batch->Equals(*Stored(
      arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"), 86'400'000'000)));
}

TEST(CsvTimesTest, ColumnsOfMarksTextThatSpellsTimes) {
  const auto columns =
      ColumnsOf(Csv("in.csv",
                    "iso,dotted,mixed,digits,none\n"
                    "2024-01-31,1.2.2024 10:00,2024-01-31,20240131,\n"
                    "NA,31.01.2024,soon,20240201,\n"))
          .value();
  std::string shown;
  for (const Field& column : columns)
    absl::StrAppend(&shown, ToString(column.type),
                    column.holds_times ? "* " : " ");
  EXPECT_EQ(shown, "text* text* text integer number ");
}

TEST(CsvTimesTest, TheOrderOfDayAndMonthTravelsWithTheFit) {
  const Dataset unclear = Csv("days/a.csv", "t\n1/2/2024\n");
  EXPECT_THAT(Fit(Copy, {unclear}).status().message(),
              HasSubstr("a.csv: line 2, column 't': '1/2/2024' is 2024-02-01 "
                        "if the day is first"));

  std::string late = "t\n";
  for (int i = 0; i < 3000; ++i) late += "3/3/2024\n";
  Csv("days/b.csv", late + "13/2/2024\n");
  const FittedTransform fitted =
      Reloaded(Fit(Copy, {DataFile(PathOf("days"))}));
  EXPECT_EQ(ToString(fitted.Kept("first")->front()), "[2024-02-01T00:00:00Z]");
  EXPECT_EQ(Applied(fitted, unclear), "[2024-02-01T00:00:00Z]");
  EXPECT_THAT(Applied(fitted, Csv("us.csv", "t\n1/2/2024\n1/31/2024\n")),
              HasSubstr("line 3, column 't': '1/31/2024' has the month first, "
                        "but this column's dates have the day first"));

  Row row(fitted);
  row.Set("t", "1/2/1970");
  ASSERT_EQ(row.Run(), absl::OkStatus());
  EXPECT_EQ(row.Get<absl::Time>("t").value(),
            absl::FromUnixSeconds(31 * 86'400));
}

TEST(CsvTimesTest, LaterDataShowsItsOwnOrderIfTheFitSawNone) {
  const FittedTransform fitted =
      Reloaded(Fit(Copy, {Csv("iso.csv", "t\n2024-01-01\n")}));
  EXPECT_EQ(Applied(fitted, Csv("us.csv", "t\n1/2/2024\n1/31/2024\n")),
            "[2024-01-02T00:00:00Z, 2024-01-31T00:00:00Z]");
}

TEST(CsvTimesTest, OneFileOfAFolderDecidesForATransformOfAll) {
  Csv("days/a.csv", "t\n1/2/2024\n");
  Csv("days/b.csv", "t\n1/31/2024\n");
  EXPECT_EQ(Applied(Reloaded(Fit(Copy, {})), DataFile(PathOf("days"))),
            "[2024-01-02T00:00:00Z, 2024-01-31T00:00:00Z]");
}

TEST(CsvTimesTest, TheCacheTellsTheOrdersApart) {
  const Dataset unclear = Csv("a.csv", "t\n1/2/2024\n");
  const auto first = [&](std::string_view other) {
    const auto fitted =
        Fit(Copy, {unclear, Csv("b.csv", other)}, {.cache = PathOf("cache")});
    return ToString(fitted.value().Kept("first")->front());
  };
  EXPECT_EQ(first("t\n13/12/2024\n"), "[2024-02-01T00:00:00Z]");
  EXPECT_EQ(first("t\n12/13/2024\n"), "[2024-01-02T00:00:00Z]");
}

TEST(CsvTimesTest, NullMarkersHoldForStoredTimesAndRows) {
  const FittedTransform fitted =
      Reloaded(Fit(Copy, {Csv("in.csv", "t\n2024-01-31\n1970-01-01\nnever\n",
                              {.nulls = {"1970-01-01", "never"}})}));
  EXPECT_EQ(ToString(fitted.Kept("first")->front()), "[2024-01-31T00:00:00Z]");
  EXPECT_EQ(Applied(fitted, ArrowData({Stored(arrow::date32(), 0)})),
            "[null, null]");
  Row row(fitted);
  for (const char* marker : {"1970-01-01", "never"}) {
    row.Set("t", marker);
    ASSERT_EQ(row.Run(), absl::OkStatus());
    EXPECT_FALSE(row.Get<absl::Time>("t").value());
  }
}

TEST(CsvTimesTest, AFolderNameGivesATime) {
  Csv("lake/t=2024-03-01/part.csv", "x\n1\n");
  const Dataset lake = DataFile(PathOf("lake"));
  EXPECT_TRUE(ColumnsOf(lake).value().back().holds_times);
  EXPECT_EQ(Shown(lake), "[2024-03-01T00:00:00Z]");
}

}  // namespace
}  // namespace penstock::analysis
