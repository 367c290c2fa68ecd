// Passed columns, float32 columns and dropped rows, in batches and in files.

#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "arrow/array.h"
#include "arrow/json/from_string.h"
#include "arrow/record_batch.h"
#include "arrow/type.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/files.h"

namespace penstock::analysis {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

using Batch = std::shared_ptr<arrow::RecordBatch>;

std::shared_ptr<arrow::Array> Json(std::shared_ptr<arrow::DataType> type,
                                   const std::string& values) {
  return arrow::json::ArrayFromJSONString(type, values).ValueOrDie();
}

Batch WithIds(const std::shared_ptr<arrow::Array>& ids,
              const std::string& x = "[0.1, -1, null, 2]") {
  return arrow::RecordBatch::Make(
      arrow::schema({arrow::field("id", ids->type()),
                     arrow::field("x", arrow::float64())}),
      ids->length(), {ids, Json(arrow::float64(), x)});
}

FittedTransform Positives() {
  const auto function = [](Inputs& in, Outputs& out) {
    out.DropRows(in.Number("x") < 0);
    out.Add("v", List({in.Number("x"), in.Number("x") * 2}));
  };
  return Fit(function, {}).value();
}

std::string Scratch(const std::string& name) {
  return ::testing::TempDir() + name;
}

// Returns the CSV that TransformFile() writes, or its error.
std::string Written(const FittedTransform& fitted, const Dataset& data,
                    const TransformOptions& options) {
  const auto rows = TransformFile(fitted, data, Scratch("out.csv"), options);
  if (!rows.ok()) return std::string(rows.status().message());
  return penstock::internal::ReadFile(Scratch("out.csv"), 1 << 20).value();
}

Dataset Csv(const std::string& text) {
  std::ofstream(Scratch("in.csv")) << text;
  return DataFile(Scratch("in.csv"));
}

TEST(PassTest, KeepsTheTypeAndTheValuesOfTheRowsThatAreLeft) {
  const struct {
    std::shared_ptr<arrow::DataType> type;
    std::string all;
    std::string left;
  } cases[] = {
      {arrow::uint64(), "[18446744073709551615, 1, null, 2]",
       "[18446744073709551615, null, 2]"},
      {arrow::decimal128(5, 2), R"(["1.50", "2.00", null, "3.10"])",
       R"(["1.50", null, "3.10"])"},
      {arrow::duration(arrow::TimeUnit::NANO), "[1, 2, 3, 4]", "[1, 3, 4]"},
      {arrow::list(arrow::list(arrow::int8())), "[[[1]], [], null, [[], [2]]]",
       "[[[1]], null, [[], [2]]]"}};
  for (const auto& [type, all, left] : cases) {
    const Batch result =
        Transform(Positives(), *WithIds(Json(type, all)), {.pass = {"id"}})
            .value();
    EXPECT_TRUE(result->ValidateFull().ok());
    EXPECT_TRUE(result->column(0)->Equals(Json(type, left))) << all;
  }
}

TEST(PassTest, AStreamKnowsItsSchemaAndMayGiveAnEmptyBatch) {
  const auto stream =
      Transform(Positives(),
                arrow::RecordBatchReader::Make(
                    {WithIds(Json(arrow::int8(), "[1]"), "[-1]")})
                    .ValueOrDie(),
                {.pass = {"id"}, .float32 = true});
  EXPECT_EQ(stream->schema()->ToString(), "id: int8\nv_0: float\nv_1: float");
  EXPECT_EQ(stream->Next().ValueOrDie()->num_rows(), 0);
}

TEST(PassTest, CellsOfCsvStayAsTheyAreWritten) {
  EXPECT_EQ(Written(Positives(), Csv("id,x\n007,0.1\n8,-1\n1.50,\n"),
                    {.pass = {"id", "x"}, .float32 = true}),
            "id,x,v_0,v_1\n007,0.1,0.1,0.2\n1.50,,,\n");
}

TEST(PassTest, AListLosesNoDigitInCsv) {
  const auto written = [](std::shared_ptr<arrow::DataType> item,
                          const std::string& list) {
    return Written(Positives(),
                   ArrowData({WithIds(Json(arrow::list(item), list), "[1]")}),
                   {.pass = {"id"}});
  };
  EXPECT_THAT(written(arrow::float64(), "[[0.5]]"), HasSubstr("\n[0.5],"));
  EXPECT_THAT(
      written(arrow::decimal128(30, 1), R"([["12345678901234567890.1"]])"),
      HasSubstr("12345678901234567890.1"));
  EXPECT_THAT(written(arrow::timestamp(arrow::TimeUnit::NANO), "[[1]]"),
              HasSubstr("00:00:00.000000001"));
}

TEST(PassTest, RefusesAClashAMissingColumnAndAChangeOfType) {
  const Dataset data = Csv("id,x,v\n1,1,1\n");
  EXPECT_THAT(Written(Positives(), data, {.pass = {"v"}}),
              HasSubstr("another column of that name"));
  EXPECT_THAT(Written(Positives(), data, {.pass = {"key"}}),
              HasSubstr("in.csv: it has no column 'key'"));

  std::filesystem::create_directory(Scratch("days"));
  const auto copy = [](Inputs& in, Outputs& out) {
    out.Add("x", in.Number("x"));
  };
  for (const auto& type : {arrow::int16(), arrow::int32()}) {
    ASSERT_EQ(TransformFile(Fit(copy, {}).value(),
                            ArrowData({WithIds(Json(type, "[1, 2, 3, 4]"))}),
                            Scratch("days/" + type->ToString() + ".parquet"),
                            {.pass = {"id"}})
                  .value(),
              4);
  }
  EXPECT_THAT(TransformFile(Positives(), DataFile(Scratch("days")),
                            Scratch("out.parquet"), {.pass = {"id"}})
                  .status()
                  .message(),
              HasSubstr("int32.parquet: cannot pass 'id' through: its type is "
                        "int32 here, but int16 in earlier data"));
  EXPECT_FALSE(std::filesystem::exists(Scratch("out.parquet")));
}

TEST(FloatsTest, ABatchBecomesOneArray) {
  const Batch batch = WithIds(Json(arrow::int8(), "[1, 2, 3, 4]"));
  EXPECT_THAT(TransformToFloats(Positives(), *batch).value(),
              ElementsAre(0.1F, 0.2F, IsNan(), IsNan(), 2, 4));
  EXPECT_TRUE(Transform(Positives(), *batch, {.float32 = true})
                  .value()
                  ->column(1)
                  ->Equals(Json(arrow::float32(), "[0.2, null, 4]")));
}

TEST(MissingInputTest, TheErrorNamesTheWayOutAndThatWorks) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("x", in.Number("x"));
    out.Add("label", in.Number("tips") > 0);
  };
  const FittedTransform fitted = Fit(function, {}).value();
  const std::string way_out = "leave out the output 'label' (--without)";
  const Dataset data = Csv("id,x\n1,2\n");
  EXPECT_THAT(Written(fitted, data, {}), HasSubstr(way_out));
  EXPECT_THAT(Transform(fitted, *WithIds(Json(arrow::int8(), "[1]"), "[1]"))
                  .status()
                  .message(),
              HasSubstr(way_out));
  EXPECT_EQ(Written(fitted.Select({.without = {"label"}}).value(), data, {}),
            "x\n2\n");
}

}  // namespace
}  // namespace penstock::analysis
