#include "penstock/components/analysis/steps/rounds.h"

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/components/analysis/function.h"
#include "penstock/components/analysis/steps/analyze.h"
#include "penstock/components/analysis/steps/shard.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/formats/widening.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::analysis::internal {
namespace {

using ::testing::HasSubstr;

void TwoPhases(Inputs& in, Outputs& out) {
  const auto shifted = in.Number("x") - Min(in.Number("x"));
  out.Add("x", ZScore(shifted / 3.0));
  out.Add("bucket", Bucketize(shifted, 3));
  out.Add("id", VocabularyId(in.Text("word")));
  out.Keep("nothing", Mean(in.Number("empty")));
}

void Sifting(Inputs& in, Outputs& out) {
  const auto x = in.Number("x");
  out.SplitRows(in.Text("word"), {{"train", 0.999}, {"test", 0.001}});
  out.DropRows(x > Mean(x) + 2);
  out.Add("x", x);
  out.Keep("most", Max(x));
}

void NoPhase(Inputs& in, Outputs& out) { out.Add("x", in.Number("x") + 1.0); }

void OtherFunction(Inputs& in, Outputs& out) {
  out.Add("x", in.Number("x") - Max(in.Number("x")));
}

absl::Status EachNumber(const Context& context, Inputs& in, Outputs& out) {
  for (const Field& column : context.columns) {
    if (column.type != Type{Kind::kNumber}) continue;
    out.Add(column.name,
            ZScore(in.Number(column.name), {.empty = Fallback::Null()}));
  }
  return absl::OkStatus();
}

absl::Status EachTime(const Context& context, Inputs& in, Outputs& out) {
  for (const Field& column : context.columns) {
    if (!column.holds_times) continue;
    const auto time = in.Time(column.name);
    out.Add(column.name, ZScore(DaysBetween(Min(time), time)));
  }
  return absl::OkStatus();
}

class RoundsTest : public testing::Test {
 protected:
  RoundsTest() {
    std::filesystem::create_directories(Path("data"));
    std::ofstream(Path("data/a.csv")) << "x,word,empty\n1,a,\n7,b,\n";
    std::ofstream(Path("data/b.csv")) << "x,word,empty\n";
    std::ofstream(Path("data/c.tsv"))
        << "word\tx\tempty\nb\t-0.1\t\nc\t2.7\t\n";
  }

  static std::string Path(const std::string& name) {
    return testing::TempDir() +
           testing::UnitTest::GetInstance()->current_test_info()->name() + "/" +
           name;
  }

  static nlohmann::json Shards(int most = 9) {
    return MakeShards({Path("data")}, {}, most).value();
  }

  // Does what the pipeline does. The result is in the file "merged-0".
  static absl::Status FitInShards(UserFunction function, int rounds) {
    Round round = {function};
    for (int left = rounds - 1; left >= 0; --left) {
      std::vector<InputArtifact> parts;
      for (const nlohmann::json& shard : Shards()) {
        parts.push_back({.path = Path("part-" + std::to_string(parts.size()))});
        PENSTOCK_RETURN_IF_ERROR(ScanShard(round, shard, parts.back().path));
      }
      const std::string merged = Path("merged-" + std::to_string(left));
      PENSTOCK_RETURN_IF_ERROR(MergeShards(round, parts, left, merged));
      round.earlier = {.path = merged};
    }
    return absl::OkStatus();
  }

  static std::string FitAtOnce(UserFunction function) {
    OutputArtifact fitted = {.path = Path("at-once")};
    EXPECT_EQ(Analyze(function, {.data = InputArtifact{.path = Path("data")}},
                      fitted),
              absl::OkStatus());
    return test::Contents(fitted.path);
  }
};

TEST_F(RoundsTest, DropTheRowsThatOneProcessDrops) {
  ASSERT_EQ(FitInShards(Sifting, 2), absl::OkStatus());
  EXPECT_EQ(test::Contents(Path("merged-0")), FitAtOnce(Sifting));
  EXPECT_EQ(
      ToString(FittedTransform::Load(Path("merged-0"))->Kept("most")->front()),
      "[2.7]");
}

TEST_F(RoundsTest, GiveTheBytesOfOneProcessWithItsWarnings) {
  ASSERT_EQ(FitInShards(TwoPhases, 2), absl::OkStatus());
  EXPECT_EQ(test::Contents(Path("merged-0")), FitAtOnce(TwoPhases));
  EXPECT_THAT(test::Contents(Path("merged-0")), HasSubstr("Mean(empty)"));
}

TEST_F(RoundsTest, KeepHowTheDataIsReadForAFunctionWithoutAnalyzers) {
  ASSERT_EQ(FitInShards(NoPhase, 1), absl::OkStatus());
  EXPECT_EQ(test::Contents(Path("merged-0")), FitAtOnce(NoPhase));
}

TEST_F(RoundsTest, KeepTheNullMarkersThroughAllRounds) {
  const nlohmann::json shard =
      MakeShards({Path("data")}, {.nulls = std::vector<std::string>{"7"}}, 1)
          .value()[0];
  Round round = {TwoPhases};
  for (const int left : {1, 0}) {
    ASSERT_EQ(ScanShard(round, shard, Path("part")), absl::OkStatus());
    ASSERT_EQ(
        MergeShards(round, {{.path = Path("part")}}, left, Path("merged")),
        absl::OkStatus());
    round.earlier = {.path = Path("merged")};
  }
  const auto fitted = FittedTransform::Load(Path("merged")).value();
  EXPECT_THAT(ConventionsOf(fitted.inputs()[0]).nulls,
              testing::Optional(testing::ElementsAre("7")));
}

TEST_F(RoundsTest, FindTheColumnsOfAllShardsAndIdleWhenDone) {
  ASSERT_EQ(FitInShards(EachNumber, 4), absl::OkStatus());
  EXPECT_EQ(test::Contents(Path("merged-0")), FitAtOnce(EachNumber));
  EXPECT_THAT(FitInShards(EachNumber, 1).message(),
              HasSubstr("has 1 phases for this data, but its penstock_analysis "
                        "rule has max_phases = 0"));
}

TEST_F(RoundsTest, KeepTheOrderOfDayAndMonthIfTheShardsAgree) {
  std::ofstream(Path("data/a.csv")) << "day\n1/2/2024\n13/2/2024\n";
  std::ofstream(Path("data/b.csv")) << "day\n";
  std::ofstream(Path("data/c.tsv")) << "day\n31/3/2024\n";
  ASSERT_EQ(FitInShards(EachTime, 3), absl::OkStatus());
  EXPECT_EQ(test::Contents(Path("merged-0")), FitAtOnce(EachTime));
  const auto fitted = FittedTransform::Load(Path("merged-0")).value();
  EXPECT_EQ(ConventionsOf(fitted.inputs()[0]).DayOrderOf("day"),
            DayOrder::kDayFirst);

  std::ofstream(Path("data/c.tsv")) << "day\n3/31/2024\n";
  EXPECT_THAT(FitInShards(EachTime, 3).message(),
              HasSubstr("'day' have the day first in one shard"));
}

TEST_F(RoundsTest, RefuseFilesOfAnotherPhaseOrFunction) {
  ASSERT_EQ(FitInShards(TwoPhases, 2), absl::OkStatus());
  EXPECT_THAT(
      MergeShards({TwoPhases}, {{.path = Path("part-0")}}, 1, Path("out"))
          .message(),
      HasSubstr("part-0: it is from another function or phase"));
  EXPECT_THAT(
      ScanShard({OtherFunction, "", InputArtifact{.path = Path("merged-1")}},
                Shards()[0], Path("out"))
          .message(),
      HasSubstr("merged-1: it holds the results of another function"));
}

TEST_F(RoundsTest, RefuseAFileThatChangedSinceTheListing) {
  const nlohmann::json shard = Shards()[0];
  std::ofstream(Path("data/a.csv"), std::ios::app) << "3,c,\n";
  EXPECT_THAT(ScanShard({TwoPhases}, shard, Path("part")).message(),
              HasSubstr("a.csv: it changed after"));
  EXPECT_FALSE(std::filesystem::exists(Path("part")));
}

TEST_F(RoundsTest, ReadColumnsFromTheNamesOfFolders) {
  std::filesystem::create_directories(Path("data/word=folded"));
  std::ofstream(Path("data/word=folded/d.csv")) << "x,empty\n3,\n";
  ASSERT_EQ(FitInShards(TwoPhases, 2), absl::OkStatus());
  EXPECT_EQ(test::Contents(Path("merged-0")), FitAtOnce(TwoPhases));
  EXPECT_THAT(test::Contents(Path("merged-0")), HasSubstr("folded"));
}

TEST_F(RoundsTest, ReadAMissingColumnAsNullOnlyIfAsked) {
  std::ofstream(Path("data/old.csv")) << "x,empty\n3,\n";
  EXPECT_THAT(ScanShard({TwoPhases}, Shards(1)[0], Path("part")).message(),
              HasSubstr("old.csv: it has no column 'word'"));
  const nlohmann::json lenient =
      MakeShards({Path("data")}, {.missing_as_null = true}, 1).value();
  EXPECT_EQ(ScanShard({TwoPhases}, lenient[0], Path("part")), absl::OkStatus());
}

TEST(WidenTest, IgnoresColumnsWithNoValuesAndKeepsOnlyACommonShape) {
  const Field blank = {"id", {Kind::kNumber}, {}, /*blank=*/true};
  std::vector<Field> columns = {blank};
  for (const Field& other : {Field{"id", {Kind::kInteger}, {{}, 0, 5}}, blank,
                             Field{"id", {Kind::kInteger}, {{}, 0, 9}}}) {
    ASSERT_EQ(Widen(columns, {other}), absl::OkStatus());
  }
  EXPECT_EQ(columns[0], (Field{"id", {Kind::kInteger}, {.min_id = 0}}));
}

TEST_F(RoundsTest, GroupNeighboursPastTheMostShards) {
  const nlohmann::json shards = Shards(2);
  ASSERT_EQ(shards.size(), 2);
  EXPECT_EQ(shards[0]["files"],
            nlohmann::json::array({Path("data/a.csv"), Path("data/b.csv")}));
  EXPECT_EQ(shards[1]["files"], nlohmann::json::array({Path("data/c.tsv")}));
}

TEST_F(RoundsTest, NameWhatIsWrongWithTheLocations) {
  const auto error = [](const std::vector<std::string>& locations,
                        const Reading& reading = {}, int most = 1) {
    return MakeShards(locations, reading, most).status().ToString();
  };
  EXPECT_THAT(error({}), HasSubstr("'locations' is empty"));
  EXPECT_THAT(error({"data"}), HasSubstr("'data' must be an absolute path"));
  EXPECT_THAT(error({Path("absent")}), HasSubstr("absent: there is no such"));
  EXPECT_THAT(error({Path("data"), "file://" + Path("data/b.csv")}),
              HasSubstr("b.csv would be read twice"));
  std::filesystem::create_directory_symlink("data", Path("latest"));
  EXPECT_THAT(error({Path("")}),
              HasSubstr("latest/a.csv, which is also " + Path("data/a.csv")));
  EXPECT_THAT(error({Path("data")}, {.format = "xlsx"}), HasSubstr("'xlsx'"));
  EXPECT_THAT(error({Path("data")}, {}, 0), HasSubstr("at least 1, not 0"));
  for (int i = 0; i < 450; ++i)
    std::ofstream(Path("data/" + std::string(240, 'a') + std::to_string(i)))
        << "x";
  EXPECT_THAT(error({Path("data")}), HasSubstr("raise 'max_shards'"));
  std::filesystem::create_symlink("absent", Path("data/broken.csv"));
  EXPECT_THAT(error({Path("data")}), HasSubstr("broken.csv: there is no such"));
}

}  // namespace
}  // namespace penstock::analysis::internal
