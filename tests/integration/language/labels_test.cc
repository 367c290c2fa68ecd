// Checks the names by which a run shows its tasks, and finds them.

#include "penstock/runtime/runner/labels.h"

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/language/language_fixture.h"

namespace penstock {
namespace {

using ::testing::UnorderedElementsAre;

class LabelsTest : public LanguageTest {
 protected:
  Text Train(const Value<Json>& rate) {
    static const auto kTrain = test::Load(R"(
name: train
inputs: [{name: rate}]
outputs: [{name: out, type: String}]
implementation: {container: {image: x, command: [sh, -c, 'echo x >"$0"',
                                {outputPath: out}, {inputValue: rate}]}})");
    return p.Add(Call{kTrain, {{"rate", rate}}})
        .Caching(false)
        .Output<std::string>("out");
  }

  std::vector<std::string> Labels(Params params = {}) {
    Run(std::move(params));
    std::vector<std::string> labels;
    for (const auto& [name, records] : tasks) {
      for (const runner::TaskRecord& task : records) {
        if (!task.is_added) labels.push_back(task.label);
      }
    }
    return labels;
  }
};

TEST_F(LabelsTest, HaveTheUsersGroupsAndItemsAlone) {
  p.WithExitTask(Call{test::Exit(0, "notify")}, [&] {
    p.WithGroup("tune", [&] {
      p.ParallelFor(p.Input<std::vector<double>>("rates"), [&](auto rate) {
        p.If(rate > 0, [&] { test::Pass(p, Train(rate)); });
      });
    });
  });
  EXPECT_THAT(Labels({{"rates", "[0.1, 0, 0.1]"}}),
              UnorderedElementsAre("notify", "tune/train[rate=0.1]",
                                   "tune/echo[rate=0.1]",
                                   "tune/train[rate=0.1,index=2]",
                                   "tune/echo[rate=0.1,index=2]"));
}

TEST_F(LabelsTest, HaveTheFieldsThatDiffer) {
  const List trials = {Dict{{"seed", 1}, {"net", Dict{{"depth", 2}}}},
                       Dict{{"seed", 1}, {"net", Dict{{"depth", 3}}}}};
  p.ParallelFor(trials, [&](auto, auto index) {
    p.ParallelFor({"a,b"}, [&](auto text) { Train(text + index); });
  });
  EXPECT_THAT(Labels(),
              UnorderedElementsAre(R"(train[net.depth=2,item="a,b"])",
                                   R"(train[net.depth=3,item="a,b"])"));
}

TEST_F(LabelsTest, ShortenWhatIsLong) {
  const std::string folder(50, 'x');
  p.ParallelFor({folder + "/part-1"}, [&](auto path) { Train(path); });
  p.ParallelFor(std::vector<List>{List(50, 1)}, [&](auto row) { Train(row); });
  EXPECT_THAT(
      Labels(),
      UnorderedElementsAre("train[rate=..." + std::string(25, 'x') + "/part-1]",
                           "train-2[index=0]"));
}

TEST_F(LabelsTest, AreTheSameInEachRound) {
  Train(1);
  p.Repeat(
      0,
      [&](auto, int64_t round) {
        Train(Train(2));
        return round;
      },
      [](auto round) { return round == 2; }, {.at_most = 5});
  EXPECT_THAT(Labels(), UnorderedElementsAre(
                            "train", "train[round=1]", "train-2[round=1]",
                            "train[round=2]", "train-2[round=2]"));
}

TEST_F(LabelsTest, NameTheTaskThatFailed) {
  p.ParallelFor(2, [&](auto i) {
    p.If(i == 1,
         [&] { p.Add(Call{test::Exit(1, "fit")}).DisplayName("Fit it"); });
  });
  Run({}, runner::State::kFailed);
  EXPECT_THAT(message, testing::StartsWith("task 'Fit it[item=1]' failed"));
}

TEST(LabelOfPathTest, DropsTheCompilersGroups) {
  EXPECT_EQ(runner::LabelOfPath("exit-scope-1/exit-handler-2/tune/for-loop-6-"
                                "scope/for-loop-6[1]/condition-7/train"),
            "tune/train[1]");
  EXPECT_EQ(runner::LabelOfPath("repeat-2/condition-branches-1/condition-3/"
                                "round-4-2/round-1/condition-9"),
            "round-1/condition-9[round=4]");
}

TEST(SelectsTest, TakesPartsOfThePathOrOfTheLabel) {
  const auto selects = [](const char* wanted) {
    return runner::Selects(wanted, "tune/for-loop-6[1]/train-2",
                           "tune/train[fold=2,rate=0.1]");
  };
  for (const char* wanted :
       {"train", "tune", "tune/train", "train[rate=0.1]", "[fold=2]",
        "tune[rate=0.1, fold=2]", "train-2", "for-loop-6", "for-loop-6[1]"}) {
    EXPECT_TRUE(selects(wanted)) << wanted;
  }
  for (const char* wanted : {"", "trai", "train[rate=0]", "[rate=0.11]",
                             "score[fold=2]", "for-loop-6[0]", "train[]"}) {
    EXPECT_FALSE(selects(wanted)) << wanted;
  }
}

}  // namespace
}  // namespace penstock
