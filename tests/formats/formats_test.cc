// Opens what earlier releases stored. README.md says how that was made.

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/components/analysis/function.h"
#include "penstock/components/analysis/steps/rounds.h"
#include "penstock/components/analysis/steps/shard.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/inspect.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/testing/frames.h"
#include "penstock/runtime/analysis/validate.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::analysis {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The function of the samples. It must stay as it is.
void Preprocess(Inputs& in, Outputs& out) {
  const auto x = in.Number("x");
  const auto n = in.Integer("n");
  const auto city = in.Text("city");
  const auto note = in.Text("note");
  const auto v = in.Numbers("v");
  const auto words = Split(Lower(note));

  out.Add("arithmetic", List({x + 1, x - 1, x * 2, x / 4, -x, Abs(x - 3)}));
  out.Add("integers", List({n % 4, FloorDivide(n, 4), Least(n, 1),
                            Greatest(n, 1), Clip(n, -1, 5)}));
  out.Add("powers", List({Sqrt(x), Pow(x, 2), Exp(x), Log(x), Log1p(x), Log2(x),
                          Log10(x)}));
  out.Add("curves", List({Sin(x), Cos(x), Tanh(x), Sigmoid(x)}));
  out.Add("rounded", List({Floor(x / 2), Ceil(x / 2), Round(x / 2)}));
  out.Add("compared", List({x == 2, x != 2, (x < 2), x <= 2, (x > 2), x >= 2}));
  out.Add("logic", List({x > 1 && n > 0, x > 1 || n > 0, !(x > 1), IsNull(x),
                         IsNan(x), IsFinite(x)}));
  out.Add("chosen", FillNull(Where(n > 0, x, Null<double>()), -1));
  out.Add("converted", ToText(ToInteger(ToNumber(n) / 2)));
  out.Add("parsed", ToNumber(ItemAt(words, 1), {.invalid_is_null = true}));
  out.Add("texts", List({Upper(note), Strip(note), Substring(note, 1, 3),
                         Concat(city, "!"), Replace(note, "fox", "owl")}));
  out.Add("patterns", List({Extract(note, "(\\d)\\d"),
                            ReplaceMatches(note, "(f)ox", "\\1ig")}));
  out.Add("found", List({Contains(note, "fox"), StartsWith(note, "red"),
                         EndsWith(note, "fox"), Matches(note, "\\d")}));
  out.Add("lengths", List({TextLength(note), Length(OrEmpty(words))}));
  out.Add("hashed", HashBucket(city, 1000, {.seed = 7}));
  out.Add("joined", Join(Distinct(Split(note, " ")), "+"));
  out.Add("ngrams", NGrams(words, {.min = 2, .max = 2, .separator = "_"}));
  out.Add("padded", Pad(words, 2, "-", {.truncate = true}));
  out.Add("summed", List({ListSum(v), ListMean(v), ListMin(v), ListMax(v)}));

  out.Add("scaled", List({ZScore(x), ScaleByMinMax(x, -1, 1),
                          ZScorePerKey(x, city), ScaleTo01PerKey(x, city)}));
  out.Add("elementwise", List({ElementwiseZScore(v), ElementwiseScaleTo01(v)}));
  out.Add("second phase", x / Max(x - Min(x)));
  out.Add("bucket", Bucketize(x, 2));
  out.Add("buckets", ElementwiseBucketize(v, 2));
  out.Add("interpolated",
          ApplyBucketsWithInterpolation(x, FixedBoundaries({0, 4, 6})));
  out.Add("ids", VocabularyId(words, {.top_k = 2, .oov_buckets = 3}));
  out.Add("one hot", OneHot(VocabularyId(city)));
  out.Add("multi hot", MultiHot(VocabularyId(words, {.top_k = 2})));
  const WeightedIds weighted = TfIdf(VocabularyId(words, {.top_k = 2}));
  out.Add("tf-idf ids", weighted.ids);
  out.Add("tf-idf", weighted.weights);
  out.Add("looked up", Lookup(city, MeanPerKey(x, city)));
  out.Add("projected", Project(v, FixedMatrix({{1}, {10}})));

  out.Keep("mean", Mean(x));
  out.Keep("variance", Variance(x));
  out.Keep("sum", Sum(n));
  out.Keep("size", Size(note));
  out.Keep("rows", RowCount(x));
  out.Keep("sums", ElementwiseSum(v));
  out.Keep("cities", Vocabulary(city));
  out.Keep("weighted", Vocabulary(city, x));
  out.Keep("common", ApproximateVocabulary(words, {.top_k = 1}));
  out.Keep("median", Quantiles(x, Abs(n), 2));
  out.Keep("histogram", Histogram(x, {0, 2, 9}));
  out.Keep("covariance", Covariance(v));
  out.Keep("nothing", Mean(Where(n > 100, x, Null<double>())));
}

// One that adapts has a round that finds the columns, before its two phases.
constexpr int kRounds = 3;
constexpr int kShards = 2;
absl::Status Adapting(const Context& context, Inputs& in, Outputs& out) {
  Preprocess(in, out);
  return context.columns.size() == 5 ? absl::OkStatus()
                                     : absl::UnknownError("a column is lost");
}

std::vector<Dataset> Data() {
  return {DataFile("inputs/data/a.csv"), DataFile("inputs/data/b.csv")};
}

// Makes the sample that drops and splits rows. It must stay as it is too.
FittedTransform FitWithRows() {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto x = in.Number("x");
    out.DropRows(IsNull(x));
    out.SplitRows(in.Text("x"), {{"train", 0.5}, {"test", 0.5}}, /*seed=*/1);
    out.Add("x", x);
    out.Keep("sum", Sum(x));
  };
  return Fit(function, Data())->Select({.part = "test"}).value();
}

// Its outputs for all rows of the data, its kept values and its warnings.
std::string Describe(const FittedTransform& fitted) {
  std::string text;
  const Frame a = testing::Apply(fitted, Data()[0]).value();
  const Frame b = testing::Apply(fitted, Data()[1]).value();
  for (size_t i = 0; i < a.size(); ++i) {
    absl::StrAppend(&text, a[i].name(), ": ", ToString(a[i]), " ",
                    ToString(b[i]), "\n");
  }
  for (const internal::Named& kept : fitted.internal_fitted().kept) {
    absl::StrAppend(&text, "kept ", kept.name, ":");
    for (const Array& array : *fitted.Kept(kept.name))
      absl::StrAppend(&text, " ", ToString(array));
    text += "\n";
  }
  for (const std::string& warning : fitted.warnings())
    absl::StrAppend(&text, "warning: ", warning, "\n");
  return text;
}

std::string Part(int round, int shard) {
  return absl::StrCat("shards/part-", round, "-", shard);
}

std::string Results(int round) {
  return absl::StrCat("shards/results-", round);
}

internal::Round RoundAfter(int round, const std::string& results) {
  if (round < 0) return {Adapting};
  return {Adapting, "", InputArtifact{.path = results}};
}

absl::Status Merge(int round, const std::string& earlier,
                   const std::string& output) {
  return internal::MergeShards(
      RoundAfter(round - 1, earlier),
      {{.path = Part(round, 0)}, {.path = Part(round, 1)}}, kRounds - 1 - round,
      output);
}

constexpr char kRoot[] = "store";

// Works on a copy of the samples in the scratch folder.
class FormatsTest : public ::testing::Test {
 protected:
  FormatsTest() {
    fs::current_path(::testing::TempDir());
    for (const char* name : {"store", "cache", "shards", "inputs"})
      fs::remove_all(name);
    Copy("inputs", "inputs");
  }
  ~FormatsTest() override { fs::current_path(runfiles_); }

  void Copy(const std::string& sample, const fs::path& to) const {
    const fs::path from = runfiles_ / "tests/formats/testdata" / sample;
    for (const fs::path& file : fs::recursive_directory_iterator(from)) {
      if (fs::is_directory(file)) continue;
      const fs::path copy = to / file.lexically_relative(from);
      fs::create_directories(copy.parent_path());
      fs::copy_file(file, copy, fs::copy_options::overwrite_existing);
      fs::permissions(copy, fs::perms::owner_write, fs::perm_options::add);
    }
  }

  std::string Penstock(std::vector<std::string> arguments,
                       const std::string& root = kRoot, int status = 0) const {
    arguments.insert(arguments.end(), {"--root", root});
    const test::Outcome outcome =
        test::RunProgram(runfiles_ / "tools/penstock", arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome.out;
  }

  std::string Start(const std::string& word, const std::string& root = kRoot,
                    int status = 0) const {
    return Penstock({"run", "inputs/pipeline.yaml", "--json", "--host-access",
                     "inputs/access.json", "--param", "word=" + word},
                    root, status);
  }

 private:
  const fs::path runfiles_ = fs::current_path();
};

// Of the run, and then of each task.
std::string States(const std::string& run_json) {
  const Json run = Json::parse(run_json);
  std::string text = run.at("state");
  for (const Json& task : run.at("tasks")) {
    absl::StrAppend(&text, " ", task.at("name").get<std::string>(), "=",
                    task.at("state").get<std::string>());
  }
  return text;
}

// The parameter is the version. No sample lies where it was made.
class StoreFormatsTest : public FormatsTest,
                         public ::testing::WithParamInterface<std::string> {
 protected:
  StoreFormatsTest() { Copy(GetParam() + "/store", kRoot); }

  void ExpectTheSampleRuns() const;
};

INSTANTIATE_TEST_SUITE_P(Versions, StoreFormatsTest,
                         ::testing::Values("v1", "v2"));

void StoreFormatsTest::ExpectTheSampleRuns() const {
  std::vector<std::string> ids;
  std::vector<std::string> states;
  for (const Json& run : Json::parse(Penstock({"runs", "list", "--json"}))) {
    EXPECT_EQ(run.at("pipeline"), "sample");
    const std::string& id = ids.emplace_back(run.at("run"));
    states.push_back(States(Penstock({"runs", "show", id, "--json"})));
    Penstock({"runs", "report", id, "-o", "report.html"});
    EXPECT_THAT(test::Contents("report.html"), HasSubstr(R"(<g class="node)"));
  }
  const Json compared = Json::parse(Penstock({"runs", "compare", "--json"}));
  ASSERT_EQ(compared.size(), ids.size());
  EXPECT_NE(compared.front().at("parameters"),
            compared.back().at("parameters"));
  // Since version 2, a task with no outputs runs every time.
  const std::string check = GetParam() == "v1" ? "CACHED" : "SUCCEEDED";
  ASSERT_THAT(
      states,
      ElementsAre("FAILED check=FAILED write=SKIPPED count=SKIPPED",
                  "SUCCEEDED check=" + check + " write=CACHED count=CACHED",
                  "SUCCEEDED check=SUCCEEDED write=SUCCEEDED count=SUCCEEDED"));
  EXPECT_THAT(Penstock({"runs", "show", ids[0]}), HasSubstr("word=fail"));
  EXPECT_EQ(Penstock({"runs", "outputs", ids[1], "--json"}), "{\"bytes\":6}\n");
  EXPECT_EQ(Penstock({"runs", "logs", ids[2], "-t", "count"}), "doing count\n");
  const Json written = Json::parse(
      Penstock({"runs", "outputs", ids[1], "--json", "-t", "write"}));
  EXPECT_EQ(test::Contents(written.at("file")), "hello\n");
  EXPECT_THAT(written.at("file").get<std::string>(),
              ::testing::StartsWith(fs::absolute(kRoot).string()));
}

TEST_P(StoreFormatsTest, ShowsTheRunsAndDeletesThem) {
  ExpectTheSampleRuns();

  EXPECT_THAT(Penstock({"runs", "clean", "--keep", "0"}),
              HasSubstr("Deleted 3 runs"));
  EXPECT_TRUE(fs::is_empty("store/runs"));
}

TEST_P(StoreFormatsTest, KeepsTheRunsWholeWhenItIsWritten) {
  const std::string id = Json::parse(Start("other")).at("run");
  Penstock({"runs", "delete", id});
  Penstock({"runs", "clean"});
  ExpectTheSampleRuns();
}

TEST_F(FormatsTest, ReadingLeavesAStoreOfVersion1AsItIs) {
  Copy("v1", ".");
  const std::string before = test::Contents("store/penstock.db");
  EXPECT_THAT(Penstock({"runs", "logs"}), HasSubstr("doing check"));
  EXPECT_THAT(Penstock({"runs", "clean", "--keep", "0", "--dry-run"}),
              HasSubstr("Would delete 3 runs"));
  Penstock({"run", "inputs/pipeline.yaml", "--dry-run", "--param", "word=a"});
  EXPECT_EQ(test::Contents("store/penstock.db"), before);
}

TEST_F(FormatsTest, UpgradesAStoreOfVersion1AndReusesNoneOfItsResults) {
  Copy("v1", ".");
  EXPECT_EQ(States(Start("hello")),
            "SUCCEEDED check=SUCCEEDED write=SUCCEEDED count=SUCCEEDED");
  for (const char* path : {"store/penstock.db", "store/runs"}) {
    EXPECT_EQ(fs::status(path).permissions() & ~fs::perms::owner_all,
              fs::perms::none)
        << path;
  }
}

// The parameter is the version.
class AnalysisFormatsTest : public FormatsTest,
                            public ::testing::WithParamInterface<std::string> {
 protected:
  AnalysisFormatsTest() { Copy(GetParam(), "."); }
};

INSTANTIATE_TEST_SUITE_P(Versions, AnalysisFormatsTest,
                         ::testing::Values("v1", "v2"));

TEST_P(AnalysisFormatsTest, AppliesAFittedTransform) {
  const auto fitted = FittedTransform::Load("fitted");
  ASSERT_TRUE(fitted.ok()) << fitted.status();
  EXPECT_EQ(fitted->ToBytes(), test::Contents("fitted"));
  const std::string rows = Describe(*fitted);
  EXPECT_EQ(rows, test::Contents("rows.txt"));
  // x is 1, 2, 5, 8 and null, in Lima and Oslo by turns.
  EXPECT_THAT(rows, HasSubstr("looked up: [3, 5] [3, 5, 3]\n"));
  EXPECT_THAT(rows, HasSubstr("kept mean: [4]\nkept variance: [7.5]\n"));
}

TEST_F(FormatsTest, KeepsTheRowsOfEachPart) {
  Copy("v2", ".");
  const auto sample = FittedTransform::Load("fitted-with-rows");
  ASSERT_TRUE(sample.ok()) << sample.status();
  EXPECT_EQ(sample->ToBytes(), test::Contents("fitted-with-rows"));
  // A new fit must split as the sample's did.
  for (const FittedTransform& fitted : {*sample, FitWithRows()}) {
    EXPECT_EQ(Describe(fitted), "x: [1] [8]\nkept sum: [7]\n");
    EXPECT_EQ(Describe(fitted.Select({.part = "train"}).value()),
              "x: [2] [5]\nkept sum: [7]\n");
  }
}

TEST_F(FormatsTest, FitsBesideAnAnalysisCacheButReadsCsvAgain) {
  Copy("v1", ".");
  std::vector<bool> cached;
  const auto note = [&](const Progress& progress) {
    if (progress.done) cached.push_back(progress.cached);
  };
  const auto fitted =
      Fit(Preprocess, Data(), {.cache = "cache", .progress = note});
  ASSERT_TRUE(fitted.ok()) << fitted.status();
  // Version 1 read CSV by other rules, and got some files wrong.
  EXPECT_THAT(cached, ElementsAre(false, false, false, false));
  EXPECT_EQ(Describe(*fitted), test::Contents("rows.txt"));
}

TEST_F(FormatsTest, ReusesNoStatisticsOfNumbersFromCsvOfVersion1) {
  Copy("v1", ".");
  const auto numbers = [](Inputs& in, Outputs& out) {
    out.Add("x", ZScore(in.Number("x")));
    out.Keep("second phase", Max(in.Number("x") - Min(in.Number("x"))));
  };
  EXPECT_THAT(
      DatasetsToRead(Plan::Of(numbers).value(), Data(), {.cache = "cache"})
          .value(),
      ::testing::SizeIs(2));
}

TEST_P(AnalysisFormatsTest, FinishesAShardedFitFromEachRound) {
  for (int first = 0; first < kRounds; ++first) {
    for (int round = first; round < kRounds; ++round) {
      const std::string earlier = round == first ? Results(round - 1) : "new";
      ASSERT_EQ(Merge(round, earlier, "new"), absl::OkStatus());
    }
    EXPECT_EQ(Describe(FittedTransform::Load("new").value()),
              test::Contents("rows.txt"));
    EXPECT_EQ(test::Contents("new"), test::Contents("fitted"));
  }
}

TEST_P(AnalysisFormatsTest, InspectsATransformThatHasNoProfile) {
  const auto fitted = FittedTransform::Load("fitted").value();
  EXPECT_THAT(InspectAsText(fitted).value(),
              ::testing::ContainsRegex("variance of x +7.5\n"));
  const Json json = Json::parse(InspectAsJson(fitted).value());
  EXPECT_EQ(json.at("kept").at(0), (Json{{"name", "mean"}, {"value", 4}}));
  EXPECT_THAT(Validate(fitted, Data()).status().message(),
              HasSubstr("the transform has no profile"));
}

// The data of the sample `profiled` has x from 0 up, and Lima and Oslo.
Dataset ProfiledData(int first_x, const std::string& second_city) {
  std::ofstream file("profiled.csv");
  file << "x,city,note\n";
  for (int i = 0; i < 200; ++i) {
    file << (i % 10 == 9 ? "" : absl::StrCat(first_x + i)) << ","
         << (i % 4 == 0 ? second_city : "Lima") << ",note " << i << "\n";
  }
  return CsvFile("profiled.csv");
}

TEST_F(FormatsTest, ValidatesAgainstAStoredProfile) {
  Copy("v2", ".");
  const auto fitted = FittedTransform::Load("profiled").value();
  EXPECT_EQ(fitted.ToBytes(), test::Contents("profiled"));
  EXPECT_THAT(InspectAsText(fitted).value(),
              HasSubstr("200 rows, 10% null, 0 to 199, median about 100"));
  EXPECT_TRUE(Validate(fitted, {ProfiledData(0, "Oslo")})->passed());
  EXPECT_THAT(
      Validate(fitted, {ProfiledData(100, "OSLO")})->ToText(),
      ::testing::AllOf(HasSubstr("'x': range: "), HasSubstr("'x': drift: "),
                       HasSubstr("'OSLO' (25%, spelled 'Oslo' in")));
}

TEST_F(FormatsTest, WritesTheProfiledSample) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("x", ZScore(in.Number("x")));
    out.Add("city", HashBucket(in.Text("city"), 10));
    out.Add("note", TextLength(in.Text("note")));
  };
  const auto fitted = Fit(function, {ProfiledData(0, "Oslo")}).value();
  EXPECT_EQ(fitted.Save("profiled"), absl::OkStatus());
}

// Its files are the samples of a new version.
TEST_F(FormatsTest, WritesWhatTheSamplesHold) {
  Start("hello");
  EXPECT_THAT(States(Start("hello")), HasSubstr("count=CACHED"));
  Start("fail", kRoot, 1);

  const auto fitted = Fit(Preprocess, Data(), {.cache = "cache"});
  ASSERT_TRUE(fitted.ok()) << fitted.status();
  // These belong to the files of one disk.
  fs::remove_all("cache/stamps");
  std::ofstream("rows.txt") << Describe(*fitted);
  ASSERT_EQ(FitWithRows().Save("fitted-with-rows"), absl::OkStatus());

  const Json shards =
      internal::MakeShards({fs::absolute("inputs/data")}, {}, kShards).value();
  for (int round = 0; round < kRounds; ++round) {
    const std::string earlier = Results(round - 1);
    for (int shard = 0; shard < kShards; ++shard) {
      ASSERT_EQ(internal::ScanShard(RoundAfter(round - 1, earlier),
                                    shards.at(shard), Part(round, shard)),
                absl::OkStatus());
    }
    ASSERT_EQ(
        Merge(round, earlier, round + 1 < kRounds ? Results(round) : "fitted"),
        absl::OkStatus());
  }
  EXPECT_EQ(test::Contents("fitted"), fitted->ToBytes());
}

}  // namespace
}  // namespace penstock::analysis
