#include "penstock/components/analysis/steps/analyze.h"

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/components/analysis/function.h"
#include "penstock/components/analysis/transform.body.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::analysis::internal {
namespace {

using ::testing::HasSubstr;

std::string Scratch(const std::string& name) {
  return testing::TempDir() +
         testing::UnitTest::GetInstance()->current_test_info()->name() + "/" +
         name;
}

InputArtifact Write(const std::string& name, const std::string& content) {
  std::filesystem::create_directories(
      std::filesystem::path(Scratch(name)).parent_path());
  std::ofstream(Scratch(name)) << content;
  return {.path = Scratch(name)};
}

void Centre(Inputs& in, Outputs& out) {
  out.Add("y", in.Number("x") - Mean(in.Number("x")));
  out.Keep("mean", Mean(in.Number("x")));
}

absl::Status ListColumns(const Context& context, Inputs&, Outputs&) {
  std::string text = context.setting;
  for (const Field& column : context.columns)
    text += ", " + ToString(column.type);
  return absl::AbortedError(text);
}

// The mean, or the error.
std::string Analyzed(const AnalyzeInputs& in, UserFunction function = Centre) {
  OutputArtifact fitted = {.path = Scratch("fitted")};
  const absl::Status status = Analyze(function, in, fitted);
  if (!status.ok()) return std::string(status.message());
  return ToString(FittedTransform::Load(fitted.path)->Kept("mean")->front());
}

TEST(AnalyzeTest, JoinsAFolderAndAListAndTransformsEachFile) {
  Write("days/a.csv", "x\n1\n");
  Write("days/june/b.tsv", "w\tx\n0\t2\n");
  Write("days/_SUCCESS", "");
  Write("days/.hidden/c.csv", "x\n100\n");
  const InputArtifact folder = {.path = Scratch("days/")};
  ASSERT_EQ(
      Analyzed({.data = folder, .parts = std::vector{Write("more", "x\n6\n")}}),
      "[3]");

  TransformDataArgs in = {.fitted = {.path = Scratch("fitted")},
                          .data = folder,
                          .output_format = "CSV"};
  TransformDataResults csv = {.data = {.path = Scratch("csv")}};
  ASSERT_EQ(RunTransformData(in, csv), absl::OkStatus());
  EXPECT_EQ(csv.rows.value(), 2);
  EXPECT_THAT(test::Contents(Scratch("csv/a.csv.csv")), HasSubstr("\n-2"));
  EXPECT_THAT(test::Contents(Scratch("csv/june/b.tsv.csv")), HasSubstr("\n-1"));
}

TEST(AnalyzeTest, ReadsWhatTransformWrote) {
  const InputArtifact data = Write("data", "x\n1\n3\n");
  ASSERT_EQ(Analyzed({.data = data}), "[2]");
  TransformDataResults out = {.data = {.path = Scratch("out")}};
  ASSERT_EQ(RunTransformData(
                {.fitted = {.path = Scratch("fitted")}, .data = data}, out),
            absl::OkStatus());
  const PlainFunction greatest = [](Inputs& in, Outputs& out) {
    out.Add("y", in.Number("y"));
    out.Keep("mean", Max(in.Number("y")));
  };
  EXPECT_EQ(Analyzed({.data = InputArtifact{.path = out.data.path,
                                            .metadata = out.data.metadata}},
                     greatest),
            "[1]");
}

TEST(AnalyzeTest, ATargetEncodingMustBeToldWhichRowsItGets) {
  const PlainFunction encode = [](Inputs& in, Outputs& out) {
    out.Add("e",
            TargetEncode(in.Text("k"), in.Number("y"), in.Integer("fold")));
    out.Keep("mean", Median(in.Number("y")));
  };
  const InputArtifact data = Write("data", "k,y,fold\na,1,0\na,3,1\n");
  ASSERT_EQ(Analyzed({.data = data}, encode), "[2]");
  const auto treated_as = [](const std::string& word,
                             const InputArtifact& rows) {
    TransformDataResults out = {.data = {.path = Scratch("out")}};
    const absl::Status status =
        RunTransformData({.fitted = {.path = Scratch("fitted")},
                          .data = rows,
                          .output_format = "csv",
                          .treat_as = word},
                         out);
    return status.ok() ? test::Contents(out.data.path) : status.ToString();
  };
  EXPECT_THAT(treated_as("training", data), testing::ContainsRegex("\n3.*\n1"));
  EXPECT_THAT(treated_as("new", Write("keys", "k\na\n")), HasSubstr("\n2"));
  EXPECT_THAT(treated_as("", data), HasSubstr("it must be told"));
  EXPECT_THAT(treated_as("test", data), HasSubstr("'training' or 'new'"));
}

TEST(AnalyzeTest, TransformsDataWithNoLabelAndPassesItsIds) {
  const PlainFunction labelled = [](Inputs& in, Outputs& out) {
    Centre(in, out);
    out.Add("label", in.Number("tips"));
    out.DropRows(IsNull(in.Number("tips")));
  };
  ASSERT_EQ(
      Analyzed({.data = Write("train", "x,tips\n1,0\n9,\n3,1\n")}, labelled),
      "[2]");
  TransformDataResults out = {.data = {.path = Scratch("out")}};
  ASSERT_EQ(RunTransformData({.fitted = {.path = Scratch("fitted")},
                              .data = Write("new", "id,x\n007,2.1\n"),
                              .output_format = "csv",
                              .without = {"label"},
                              .all_rows = true,
                              .pass = {"id"},
                              .float32 = true},
                             out),
            absl::OkStatus());
  EXPECT_EQ(test::Contents(out.data.path), "id,y\n007,0.1\n");
}

TEST(AnalyzeTest, TakesEveryCsvOption) {
  const InputArtifact data =
      Write("data", "Title\nx;w\n1,5;\xe9\n?;a\n2,5;b\n");
  EXPECT_EQ(Analyzed({.data = data,
                      .reading = {"csv", ";", ",", "windows-1252", 1,
                                  std::vector<std::string>{"?"}}}),
            "[2]");
}

TEST(AnalyzeTest, LogsWarningsAndUsesTheCache) {
  const AnalyzeInputs in = {.data = Write("data", "x,w\nNA,1\n"),
                            .cache = Scratch("cache")};
  ASSERT_EQ(Analyzed(in), "[null]");
  testing::internal::CaptureStderr();
  EXPECT_EQ(Analyzed(in), "[null]");
  EXPECT_THAT(
      testing::internal::GetCapturedStderr(),
      testing::AllOf(HasSubstr("warning: Mean(x)"), HasSubstr("data: cached")));
}

TEST(AnalyzeTest, GivesAnAdaptiveFunctionTypesThatFitAllFiles) {
  const std::vector parts = {Write("a", "a,b,c,d\n1,1.5,,true\n"),
                             Write("b", "d,c,b,a\n,x,1,0.5\n")};
  EXPECT_EQ(Analyzed({.parts = parts, .setting = "hello"}, ListColumns),
            "hello, number, number, text, " + ToString(Type{Kind::kBoolean}));
  EXPECT_THAT(
      Analyzed({.data = Write("c", "a\ntrue\n"), .parts = parts}, ListColumns),
      HasSubstr("the column 'a' has the type integer, but in earlier files"));
}

TEST(AnalyzeTest, NamesTheInputThatIsWrong) {
  const InputArtifact data = Write("data", "x\n1\n");
  EXPECT_THAT(Analyzed({}), HasSubstr("give 'data' or 'parts'"));
  EXPECT_THAT(Analyzed({.data = data, .setting = "a"}),
              HasSubstr("takes no Context"));
  EXPECT_THAT(Analyzed({.data = data, .reading = {.format = "xlsx"}}),
              HasSubstr("not 'xlsx'"));
  EXPECT_THAT(Analyzed({.data = data, .reading = {.separator = "\\t"}}),
              HasSubstr("'separator' must be one"));
  EXPECT_THAT(Analyzed({.data = data, .reading = {.skip_rows = -1}}),
              HasSubstr("'skip_rows' must be"));
  Write("empty/_SUCCESS", "");
  EXPECT_THAT(Analyzed({.data = InputArtifact{.path = Scratch("empty")}}),
              HasSubstr("has no data files"));
  EXPECT_THAT(Analyzed({.data = InputArtifact{.path = Scratch("absent")}}),
              HasSubstr("absent"));
}

}  // namespace
}  // namespace penstock::analysis::internal
