// Structs, times, UUIDs and old lists, from Parquet and from Arrow.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "arrow/array/array_base.h"
#include "arrow/extension/uuid.h"
#include "arrow/extension_type.h"
#include "arrow/io/file.h"
#include "arrow/json/from_string.h"
#include "arrow/table.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parquet/arrow/writer.h"
#include "parquet/column_writer.h"
#include "parquet/file_writer.h"
#include "parquet/schema.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/read_frame.h"

namespace penstock::analysis {
namespace {

using ::testing::HasSubstr;

std::string Path() { return ::testing::TempDir() + "/types.parquet"; }

std::shared_ptr<arrow::Array> FromJson(
    const std::shared_ptr<arrow::DataType>& type, const std::string& json) {
  return arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
}

std::shared_ptr<arrow::Table> TableOf(const std::shared_ptr<arrow::Array>& x) {
  return arrow::Table::Make(arrow::schema({arrow::field("x", x->type())}), {x});
}

Dataset Written(const arrow::Table& table,
                const std::shared_ptr<parquet::ArrowWriterProperties>&
                    properties = parquet::default_arrow_writer_properties()) {
  const arrow::Status status = parquet::arrow::WriteTable(
      table, arrow::default_memory_pool(),
      arrow::io::FileOutputStream::Open(Path()).ValueOrDie(), 2,
      parquet::default_writer_properties(), properties);
  EXPECT_TRUE(status.ok()) << status.ToString();
  return ParquetFile(Path());
}

// Gives the name and the values of each column that ColumnsOf() finds. Times
// are read as text.
std::string All(const Dataset& data) {
  std::vector<Field> columns = ColumnsOf(data).value();
  for (Field& column : columns) {
    if (column.type.kind == Kind::kTime) column.type.kind = Kind::kText;
  }
  const auto frame = ReadFrame(data, columns);
  if (!frame.ok()) return std::string(frame.status().message());
  std::string text;
  for (const Array& array : *frame)
    absl::StrAppend(&text, text.empty() ? "" : " ", array.name(), "=",
                    ToString(array));
  return text;
}

void ExpectFromBoth(const std::shared_ptr<arrow::Array>& x,
                    const std::string& expected) {
  SCOPED_TRACE(x->type()->ToString());
  EXPECT_EQ(All(ArrowData(*TableOf(x))), expected);
  EXPECT_EQ(All(Written(*TableOf(x))), expected);
}

TEST(StoredTypesTest, ReadsTimesAsIsoText) {
  using Unit = arrow::TimeUnit;
  ExpectFromBoth(FromJson(arrow::date32(), "[19782, null, -1, -719162]"),
                 R"(x=["2024-02-29", null, "1969-12-31", "0001-01-01"])");
  ExpectFromBoth(FromJson(arrow::date64(), "[86400000]"),
                 R"(x=["1970-01-02"])");
  ExpectFromBoth(FromJson(arrow::list(arrow::date32()), "[[0, null], null]"),
                 R"(x=[["1970-01-01", null], null])");
  ExpectFromBoth(FromJson(arrow::time32(Unit::MILLI), "[5400250]"),
                 R"(x=["01:30:00.25"])");
  ExpectFromBoth(FromJson(arrow::timestamp(Unit::NANO), "[-1]"),
                 R"(x=["1969-12-31T23:59:59.999999999"])");
  ExpectFromBoth(
      FromJson(arrow::timestamp(Unit::MICRO, "Asia/Tokyo"), "[1500000]"),
      R"(x=["1970-01-01T00:00:01.5Z"])");
  for (const Unit::type unit : Unit::values()) {
    ExpectFromBoth(
        FromJson(arrow::timestamp(unit), R"(["2024-03-10 01:30:00"])"),
        R"(x=["2024-03-10T01:30:00"])");
  }
}

TEST(StoredTypesTest, ReadsSparksTimestampsInAnyYear) {
  const auto x = FromJson(arrow::timestamp(arrow::TimeUnit::MICRO),
                          R"(["9999-12-31 23:59:59"])");
  EXPECT_EQ(All(Written(*TableOf(x), parquet::ArrowWriterProperties::Builder()
                                         .enable_deprecated_int96_timestamps()
                                         ->build())),
            R"(x=["9999-12-31T23:59:59"])");
}

TEST(StoredTypesTest, ReadsUuidsAsTextAndOtherBytesAsTheyAre) {
  const auto bytes =
      FromJson(arrow::fixed_size_binary(16), R"(["0123456789:;<=>?", null])");
  ExpectFromBoth(bytes, R"(x=["0123456789:;<=>?", null])");
  ExpectFromBoth(
      arrow::ExtensionType::WrapArray(arrow::extension::uuid(), bytes),
      R"(x=["30313233-3435-3637-3839-3a3b3c3d3e3f", null])");
}

TEST(StoredTypesTest, ReadsFieldsOfStructsByDottedNames) {
  const auto inner =
      arrow::struct_({arrow::field("c", arrow::utf8()),
                      arrow::field("d", arrow::list(arrow::int32()))});
  const auto outer = arrow::struct_(
      {arrow::field("a", arrow::int64()), arrow::field("b", inner)});
  const auto x = FromJson(
      outer,
      R"([[0, null], [1, ["p", [2, 3]]], null, [4, null], [null, [null, []]]])");
  ExpectFromBoth(
      x->Slice(1),
      R"(x.a=[1, null, 4, null] x.b.c=["p", null, null, null] x.b.d=[[2, 3], null, null, []])");
  ExpectFromBoth(
      FromJson(arrow::list(outer), R"([[[1, ["p", []]], null], null, []])"),
      R"(x.a=[[1, null], null, []] x.b.c=[["p", null], null, []])");
  const std::vector<Field> whole = {{"x.b", {Kind::kText}}};
  EXPECT_THAT(ReadFrame(Written(*TableOf(x)), whole).status().message(),
              HasSubstr("column 'x.b' is of type struct<"));
}

TEST(StoredTypesTest, PrefersAColumnWhoseOwnNameHasTheDot) {
  const auto x =
      FromJson(arrow::struct_({arrow::field("a", arrow::int64())}), "[[1]]");
  const auto table =
      arrow::Table::Make(arrow::schema({arrow::field("x", x->type()),
                                        arrow::field("x.a", arrow::int64())}),
                         {x, FromJson(arrow::int64(), "[2]")});
  EXPECT_EQ(All(Written(*table)), "x.a=[2]");
}

TEST(StoredTypesTest, ReadsRepeatedFieldsWithNoListAnnotation) {
  using parquet::Repetition;
  using parquet::schema::GroupNode;
  const auto schema = GroupNode::Make(
      "schema", Repetition::REQUIRED,
      {parquet::schema::Int32("x", Repetition::REPEATED),
       GroupNode::Make(
           "phone", Repetition::REPEATED,
           {parquet::schema::Int32("area", Repetition::REQUIRED),
            parquet::schema::Int32("number", Repetition::REQUIRED)})});
  const auto writer = parquet::ParquetFileWriter::Open(
      arrow::io::FileOutputStream::Open(Path()).ValueOrDie(),
      std::static_pointer_cast<GroupNode>(schema));
  parquet::RowGroupWriter* group = writer->AppendRowGroup();
  const int16_t defined[] = {1, 1, 0, 1};
  const int16_t repeated[] = {0, 1, 0, 0};
  for (const int32_t first : {1, 4, 7}) {
    const int32_t values[] = {first, first + 1, first + 2};
    static_cast<parquet::Int32Writer*>(group->NextColumn())
        ->WriteBatch(4, defined, repeated, values);
  }
  writer->Close();
  EXPECT_EQ(All(ParquetFile(Path())),
            "x=[[1, 2], [], [3]] phone.area=[[4, 5], [], [6]] "
            "phone.number=[[7, 8], [], [9]]");
}

}  // namespace
}  // namespace penstock::analysis
