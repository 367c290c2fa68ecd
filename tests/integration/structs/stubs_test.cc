// Uses both forms of a struct in one program: the pipeline's, and the body's.

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "gtest/gtest.h"
#include "penstock/tools/testing/pipeline_tester.h"
#include "tests/integration/structs/pick.stub.h"
#include "tests/integration/structs/train.stub.h"
#include "tests/integration/structs/types/ml.h"

namespace penstock {
namespace {

using ml::Optimizer;
using ml::Stage;
using ml::Trial;
using ml::TrialData;

PipelineTester TesterOf(void (*build)(Pipeline&)) {
  PipelineTester tester(build);
  tester.Stub<Train>(RunTrain);
  tester.Stub<Pick>([](const ArgsOf<Pick>& in, ResultsOf<Pick>& out) {
    out.best = std::ranges::min(in.outcomes, {}, &OutcomeData::loss).trial;
  });
  return tester;
}

TEST(StructStubsTest, SweepsOverLiteralsWithRunTimeParts) {
  const TestRun run =
      TesterOf([](Pipeline& p) {
        auto layers = p.Input<int64_t>("layers");
        auto tag = p.Input<std::string>("tag");
        auto [outcomes, used] = p.ParallelFor(
            {Trial{.rate = 0.5, .optimizer = Optimizer::k1Cycle},
             Trial{.rate = 2,
                   .layers = layers,
                   .seed = 9007199254740992,
                   .stages = {Stage{.epochs = layers, .tag = tag}}}},
            [&](auto trial) {
              auto train = p.Add(Train{.trial = trial, .extra = {}});
              return std::tuple(train.outcome(), train.used());
            });
        p.Output("best", p.Add(Pick{.outcomes = outcomes}).best());
        p.Output("used", used);
      }).Run({{"layers", 7}, {"tag", "a\"b"}});

  ASSERT_TRUE(run.Succeeded());
  EXPECT_EQ(run.Output<TrialData>("best"),
            (TrialData{.rate = 2,
                       .layers = 7,
                       .seed = 9007199254740992,
                       .stages = {{.epochs = 7, .tag = "a\"b"}}}));
  EXPECT_EQ(run.Output<std::vector<Optimizer>>("used"),
            (std::vector{Optimizer::k1Cycle, Optimizer::kAdam}));
  const ArgsOf<Pick> pick = run.Calls<Pick>().at(0);
  EXPECT_EQ(pick.options, FieldData());
  EXPECT_EQ(pick.options.class_.dump(), R"({"a":[1]})");
  EXPECT_FALSE(pick.baseline.has_value());
}

TEST(StructStubsTest, MergesBranchesOnAnEnumAndRepeats) {
  PipelineTester tester = TesterOf([](Pipeline& p) {
    auto trials = p.Input<std::vector<Trial>>("trials", {Trial{.rate = 8}});
    p.Output("last", p.ParallelFor(trials, [&](auto trial, auto index) {
      Value<Trial> start =
          p.If(trial.optimizer() == Optimizer::kAdam, [&] {
             return Trial{.rate = trial.rate(), .layers = index};
           }).Else([&] { return trial; });
      return p.Repeat(
          start,
          [&](auto last) {
            return p.Add(Train{.trial = last}).outcome().trial();
          },
          [](auto last) { return last.layers() == 0; }, {.at_most = 2});
    }));
  });
  const ml::StageData extra = TrainArgs().extra.at(0);
  EXPECT_EQ(extra.frozen, std::vector<bool>());

  EXPECT_EQ(tester.Run().Output<std::vector<TrialData>>("last"),
            (std::vector<TrialData>{{.rate = 8, .stages = {extra, extra}}}));
  EXPECT_EQ(
      tester.Run({{"trials", List{Dict{{"rate", 1}, {"optimizer", "adam"}}}}})
          .Output<std::vector<TrialData>>("last"),
      (std::vector<TrialData>{{.rate = 1, .layers = 0, .stages = {extra}}}));
}

TEST(StructStubsTest, SpellsAnEnumeratorAsTheSpecDoes) {
  EXPECT_EQ(ToString(Optimizer::k1Cycle), "1-cycle");
}

}  // namespace
}  // namespace penstock
