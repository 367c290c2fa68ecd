// A value means the same in a fit, in a batch and in a row, however it is
// stored. A transform of version 1 keeps the meaning that it was fitted under.

#include "penstock/runtime/analysis/graph/conventions.h"

#include <cstdint>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arrow/io/file.h"
#include "arrow/json/from_string.h"
#include "arrow/record_batch.h"
#include "arrow/table.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parquet/arrow/writer.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

using testing::Data;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::InMemory;
using ::testing::IsEmpty;
using testing::Transformed;

std::string NewPath(const std::string& ending) {
  static int count = 0;
  return ::testing::TempDir() + "/" + std::to_string(++count) + ending;
}

Dataset Csv(std::string_view content, const CsvOptions& options = {}) {
  const std::string path = NewPath(".csv");
  std::ofstream(path) << content;
  return CsvFile(path, options);
}

using ArrowType = std::shared_ptr<arrow::DataType>;

// These give data with one column, x.
std::shared_ptr<arrow::Table> TableOf(const ArrowType& type,
                                      std::string_view json) {
  return arrow::Table::Make(
      arrow::schema({arrow::field("x", type)}),
      {arrow::json::ArrayFromJSONString(type, json).ValueOrDie()});
}

Dataset Memory(const ArrowType& type, std::string_view json) {
  return ArrowData(*TableOf(type, json));
}

Dataset Parquet(const ArrowType& type, std::string_view json) {
  const std::string path = NewPath(".parquet");
  const auto file = arrow::io::FileOutputStream::Open(path).ValueOrDie();
  EXPECT_TRUE(parquet::arrow::WriteTable(*TableOf(type, json),
                                         arrow::default_memory_pool(), file)
                  .ok());
  EXPECT_TRUE(file->Close().ok());
  return ParquetFile(path);
}

FittedTransform Reloaded(const FittedTransform& fitted) {
  return FittedTransform::FromBytes(fitted.ToBytes()).value();
}

FittedTransform Trained(const Function& function,
                        const std::vector<Dataset>& data) {
  return Reloaded(Fit(function, data).value());
}

FittedTransform AsVersion1(const FittedTransform& fitted) {
  const internal::Fitted& content = fitted.internal_fitted();
  return Reloaded(
      internal::Complete(
          {content.columns, content.kept, content.warnings, {.version = 1}})
          .value());
}

std::string Applied(const FittedTransform& fitted, const Dataset& data) {
  const auto frame = testing::Apply(fitted, data);
  return frame.ok() ? ToString(frame->front())
                    : std::string(frame.status().message());
}

template <typename T, typename V>
Row::Value<T> Served(const FittedTransform& fitted, const V& x) {
  Row row(fitted);
  row.Set("x", x);
  EXPECT_TRUE(row.Run().ok());
  return row.Get<T>("y").value();
}

void CopyText(Inputs& in, Outputs& out) { out.Add("y", in.Text("x")); }
void CopyNumber(Inputs& in, Outputs& out) { out.Add("y", in.Number("x")); }
void Ids(Inputs& in, Outputs& out) { out.Add("y", VocabularyId(in.Text("x"))); }
void Standard(Inputs& in, Outputs& out) {
  out.Add("y", ZScore(in.Number("x")));
}

TEST(RoundingTest, CountsAsConstantInEveryScaler) {
  const auto scalers = [](Inputs& in, Outputs& out) {
    const auto x = in.Number("x");
    const auto key = IsNull(x);
    const ScaleOptions options = {.constant = Fallback::Value(7)};
    out.Add("y", List({ZScore(x, options), ScaleTo01(x, options),
                       ZScorePerKey(x, ToInteger(key), options),
                       ScaleTo01PerKey(x, ToInteger(key), options),
                       ItemAt(ElementwiseZScore(List({x}), options), 0),
                       ItemAt(ElementwiseScaleTo01(List({x}), options), 0)}));
  };
  for (const char* values :
       {"[19.99, 19.99, 19.990000000000002]", "[-0.3, -0.30000000000000004]",
        "[1e-100, 1.0000000000000004e-100]"}) {
    EXPECT_EQ(Transformed(scalers, {Data<double>("x", values)},
                          {Data<double>("x", "[1]")}),
              "y: [[7, 7, 7, 7, 7, 7]]")
        << values;
  }
}

TEST(RoundingTest, ShiftsByDefaultButNotUnderVersion1) {
  const auto fitted =
      Trained(Standard, {Csv("x\n19.99\n19.99\n19.99\n19.990000000000002\n")});
  EXPECT_NEAR(*Served<double>(fitted, 20.99), 1, 1e-12);
  EXPECT_GT(*Served<double>(AsVersion1(fitted), 20.99), 1e14);
}

TEST(RoundingTest, KeepsASmallSpreadThatIsReal) {
  EXPECT_NEAR(
      *Served<double>(Trained(Standard, {Csv("x\n-1e-15\n1e-15\n")}), 2e-15), 2,
      1e-12);
  const auto integers = [](Inputs& in, Outputs& out) {
    out.Add("y", ScaleTo01(in.Integer("x")));
  };
  EXPECT_EQ(
      Transformed(integers,
                  {Data<int64_t>("x", "[4000000000000000, 4000000000000002]")}),
      "y: [0, 1]");
}

TEST(BucketsTest, WarnIfOneHoldsAllValues) {
  const auto buckets = [](Inputs& in, Outputs& out) {
    out.Add("y", Bucketize(in.Number("x"), 10));
    out.Add("z", ElementwiseBucketize(List({in.Number("x")}), 10));
  };
  const auto warnings = [&](const char* values) {
    const auto fitted =
        Trained(buckets, {InMemory({Data<double>("x", values)})});
    return std::vector(fitted.warnings().begin(), fitted.warnings().end());
  };
  EXPECT_THAT(
      warnings("[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 500]"),
      ElementsAre(HasSubstr("is constant"), HasSubstr("at position 0")));
  EXPECT_THAT(warnings("[0, 0, 0, 0, 0, 0, 0, 0, 0, 500]"), IsEmpty());
}

TEST(TextTest, IsTheSameForEveryStoredType) {
  const FittedTransform copy = Trained(CopyText, {});
  for (const auto store : {Memory, Parquet}) {
    for (const ArrowType& type :
         {arrow::int64(), arrow::float32(), arrow::float64()}) {
      EXPECT_EQ(Applied(copy, store(type, "[100000, -20, 0, null]")),
                R"(["100000", "-20", "0", null])");
    }
    const std::string fractions =
        R"(["41.88", "0.0001", "-1.5e-05", "0", "100000"])";
    for (const ArrowType& type : {arrow::float32(), arrow::float64()}) {
      EXPECT_EQ(
          Applied(copy, store(type, "[41.88, 0.0001, -0.000015, -0.0, 1e5]")),
          fractions);
    }
    EXPECT_EQ(
        Applied(
            copy,
            store(
                arrow::decimal128(20, 6),
                R"(["41.880000", "0.000100", "-0.000015", "0.000000", "100000.000000"])")),
        fractions);
    EXPECT_EQ(Applied(copy, store(arrow::float64(), "[1e18]")),
              R"(["1000000000000000000"])");
    EXPECT_EQ(Applied(AsVersion1(copy), store(arrow::float64(), "[1e5]")),
              R"(["1e+05"])");
    EXPECT_EQ(Applied(AsVersion1(copy),
                      store(arrow::decimal128(5, 2), R"(["1.50"])")),
              R"(["1.50"])");
  }
}

TEST(TextTest, GivesOneTokenForAnIdInFilesOfTwoTypes) {
  const Dataset floats = Parquet(arrow::float64(), "[100000, 7]");
  const auto fitted =
      Trained(Ids, {Parquet(arrow::int64(), "[100000]"), floats});
  EXPECT_EQ(Applied(fitted, floats), "[0, 1]");
  EXPECT_EQ(Served<int64_t>(fitted, "100000"), 0);
}

TEST(NullsTest, OnlyAnEmptyCellIsNullInTextByDefault) {
  constexpr char kRegions[] = "x,n\nNA,1\n,2\nnull,3\n";
  const FittedTransform copy = Trained(CopyText, {Csv(kRegions)});
  EXPECT_EQ(Applied(copy, Csv(kRegions)), R"(["NA", null, "null"])");
  EXPECT_EQ(Applied(Trained(CopyNumber, {}), Csv(kRegions)),
            "[null, null, null]");
  EXPECT_EQ(Applied(AsVersion1(copy), Csv(kRegions)), "[null, null, null]");
  const CsvOptions given = {
      .nulls = {"NA", "N/A", "n/a", "#N/A", "null", "NULL"}};
  EXPECT_EQ(Applied(copy, Csv(kRegions, given)), "[null, null, null]");
}

TEST(NullsTest, TheCacheTellsGivenMarkersFromTheDefault) {
  const FitOptions cached = {.cache = NewPath("")};
  constexpr char kRegions[] = "x\nNA\nNA\nEU\n";
  const CsvOptions given = {
      .nulls = {"NA", "N/A", "n/a", "#N/A", "null", "NULL"}};
  EXPECT_EQ(
      Served<int64_t>(Fit(Ids, {Csv(kRegions, given)}, cached).value(), "EU"),
      0);
  EXPECT_EQ(Served<int64_t>(Fit(Ids, {Csv(kRegions)}, cached).value(), "EU"),
            1);
}

TEST(NullsTest, MarkersTravelToFilesBatchesAndRows) {
  constexpr char kSentinel[] = "x\n10\n20\n-999\n";
  const Dataset training = Csv(kSentinel, {.nulls = {"-999"}});
  const FittedTransform fitted = Trained(Standard, {training});
  EXPECT_EQ(Applied(fitted, Csv(kSentinel)), "[-1, 1, null]");
  EXPECT_EQ(Applied(fitted, Parquet(arrow::int64(), "[10, -999]")),
            "[-1, null]");
  EXPECT_EQ(Served<double>(fitted, -999), std::nullopt);
  EXPECT_EQ(Served<double>(fitted, 20), 1);
  EXPECT_EQ(Served<int64_t>(Trained(Ids, {training}), "-999"), std::nullopt);
  const auto integer = [](Inputs& in, Outputs& out) {
    out.Add("y", in.Integer("x"));
  };
  EXPECT_EQ(Served<int64_t>(Trained(integer, {training}), -999), std::nullopt);
}

TEST(NullsTest, AGivenOptionWins) {
  const auto fitted = Trained(CopyNumber, {Csv("x\n1\n", {.nulls = {"-999"}})});
  EXPECT_EQ(Applied(fitted, Csv("x\n-999\n?\n", {.nulls = {"?"}})),
            "[-999, null]");
  EXPECT_EQ(Applied(fitted, Csv("x\n-999\n", {.nulls = {}})), "[-999]");
}

TEST(NullsTest, WarnIfTheFilesDisagree) {
  const auto fitted =
      Trained(CopyNumber, {Csv("x\n1\n", {.nulls = {"-999"}}), Csv("x\n1\n")});
  EXPECT_THAT(fitted.warnings(),
              ElementsAre(HasSubstr("different null markers")));
  EXPECT_EQ(Served<double>(fitted, -999), -999);
}

TEST(DecimalMarkTest, TravelsWhetherItWasGivenOrWorkedOut) {
  for (const Dataset& training :
       {Csv("k;x\na;1\n", {.decimal_mark = ','}), Csv("k;x\na;1,5\n")}) {
    const FittedTransform fitted = Trained(CopyNumber, {training});
    EXPECT_EQ(Applied(fitted, Csv("k;x\na;1,234\nb;1.234\n")), "[1.234, 1234]");
    // A column that the transform does not read has no say.
    EXPECT_EQ(Applied(fitted, Csv("k;x\n1.5;1,234\n")), "[1.234]");
    EXPECT_EQ(Applied(fitted, Csv("k;x\na;1,234\n", {.decimal_mark = '.'})),
              "[1234]");
    EXPECT_EQ(Applied(fitted, Csv("k,x\na,2.5\n")), "[2.5]");
  }
}

TEST(DecimalMarkTest, IsAPointIfTheFitHadOneOrIsOfVersion1) {
  const Dataset doubtful = Csv("k;x\na;1.234\n");
  EXPECT_EQ(Applied(Trained(CopyNumber, {Csv("x\n1.5\n")}), doubtful),
            "[1.234]");
  const FittedTransform unaware = Trained(CopyNumber, {Csv("x\n1\n")});
  EXPECT_THAT(Applied(unaware, doubtful), HasSubstr("decimal mark"));
  EXPECT_EQ(Applied(AsVersion1(unaware), doubtful), "[1.234]");
  EXPECT_EQ(
      Applied(AsVersion1(unaware), Csv("k;x\n1,5;1.234\n", {.separator = ';'})),
      "[1.234]");
}

TEST(PrecisionTest, RoundsServedNumbersAsTheTrainingDataWas) {
  const auto halves = [](Inputs& in, Outputs& out) {
    out.Add("y", Bucketize(in.Number("x"), 2));
  };
  for (const auto store : {Memory, Parquet}) {
    const auto fitted =
        Trained(halves, {store(arrow::float32(), "[41, 41.88]")});
    EXPECT_EQ(Served<int64_t>(fitted, 41.88), 1);
    EXPECT_EQ(Applied(fitted, Csv("x\n41.88\n41.87\n")), "[1, 0]");
    EXPECT_EQ(Applied(fitted, store(arrow::float64(), "[41.88]")), "[1]");
    EXPECT_EQ(Served<int64_t>(AsVersion1(fitted), 41.88), 0);
  }
}

TEST(PrecisionTest, LosesNothingThatTheTrainingDataHad) {
  const Dataset narrow = Memory(arrow::float32(), "[1]");
  EXPECT_EQ(Served<double>(Trained(CopyNumber, {narrow, Csv("x\n1\n")}), 41.88),
            41.88);
  EXPECT_EQ(Served<double>(Trained(CopyNumber, {narrow}), 1e300), 1e300);
}

TEST(ConventionsTest, Version1KeepsItsRowsAndItsSpaces) {
  const FittedTransform fitted = AsVersion1(Trained(CopyText, {}));
  EXPECT_EQ(Applied(fitted, Csv("x,n\na,1\n,\nb,2\n")), R"(["a", null, "b"])");
  EXPECT_EQ(Applied(fitted, Csv("x\na\n\nb\n")), R"(["a", "b"])");
  EXPECT_EQ(Applied(fitted, Csv("n, x\n1, a\n")), R"([" a"])");
}

TEST(ConventionsTest, SkipsAFieldOfALaterRelease) {
  using std::string_view_literals::operator""sv;
  const std::string bytes = internal::Encode(uint64_t{2}, "later"sv, "abc"sv,
                                             "decimal marks"sv, ","sv);
  internal::Decoder in(bytes);
  EXPECT_EQ(internal::Conventions::Load(2, in).DecimalMark(), ',');
  EXPECT_TRUE(in.Done());
}

}  // namespace
}  // namespace penstock::analysis
