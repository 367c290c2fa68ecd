// Runs Repeat, loops over a count and loops with an index.

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/language/language_fixture.h"

namespace penstock {
namespace {

using ::testing::HasSubstr;

class LoopsTest : public LanguageTest {
 protected:
  // Adds an x to the text in each round, until it equals `goal`.
  void Grow(int at_most) {
    const auto goal = p.Input<std::string>("goal");
    const auto [text, rounds] = p.Repeat(
        "",
        [&](const Text& last, int64_t round) {
          return std::tuple(test::Pass(p, last + "x"), round);
        },
        [&](const Text& last, auto) { return last == goal; },
        {.at_most = at_most});
    p.Output("text", text);
    p.Output("rounds", rounds);
  }

  size_t Ran(const std::string& prefix) const {
    return std::ranges::count_if(tasks, [&](const auto& task) {
      return task.first.starts_with(prefix);
    });
  }
};

TEST_F(LoopsTest, RepeatStopsAtTheFirstRoundThatPasses) {
  p.WithSettings(Settings().Caching(false), [&] { Grow(7); });
  for (size_t n = 1; n <= 7; ++n) {
    const std::string goal(n, 'x');
    EXPECT_EQ(Run({{"goal", goal}}),
              nlohmann::json({{"text", goal}, {"rounds", n}}).dump());
    EXPECT_EQ(Ran("echo"), n);
  }
  EXPECT_EQ(Run({{"goal", "never"}}), R"({"rounds":7,"text":"xxxxxxx"})");
}

TEST_F(LoopsTest, RepeatRunsOnceEvenIfTheStartPasses) {
  Grow(1);
  EXPECT_EQ(Run({{"goal", ""}}), R"({"rounds":1,"text":"x"})");
}

TEST_F(LoopsTest, TheIrOfRepeatGrowsWithItsRounds) {
  const auto size = [&](int rounds) {
    p = Pipeline("test");
    Grow(rounds);
    Diagnostics diagnostics;
    return Compile(p, diagnostics).value().ToYaml().size();
  };
  EXPECT_LT(size(400), size(40) * 11);
}

TEST_F(LoopsTest, NoRoundFollowsOneInWhichAnyTaskFailed) {
  p.Repeat(
      0,
      [&](auto, int64_t round) {
        p.Add(Call{test::Exit(round == 2 ? 1 : 0, "check")});
        test::Pass(p, "round " + std::to_string(round));
        return round;
      },
      [](auto round) { return round == 4; }, {.at_most = 4});
  Run({}, runner::State::kFailed);
  EXPECT_EQ(Ran("echo"), 2);
}

TEST_F(LoopsTest, RepeatCarriesAListOfArtifacts) {
  const auto first = p.ParallelFor({"a", "b"}, [&](const Text& text) {
    return Value<Model>(WriteFile(text, "Model"));
  });
  const auto [models, rounds] = p.Repeat(
      first,
      [&](auto last, int64_t round) {
        return std::tuple(
            p.ParallelFor(last,
                          [&](auto model, auto index) {
                            return Value<Model>(WriteFile(
                                ReadFile(model, "Model") + index, "Model"));
                          }),
            round);
      },
      [](auto, auto round) { return round == 2; }, {.at_most = 3});
  p.Output("texts", p.ParallelFor(models, [&](auto model) {
    return ReadFile(model, "Model");
  }));
  EXPECT_EQ(Run(), R"({"texts":["a\n0\n0\n","b\n1\n1\n"]})");
}

TEST_F(LoopsTest, AMistakeInEveryRoundIsReportedOnce) {
  p.Repeat(
      p.Input<std::string>("start"),
      [&](const Text& last) {
        p.Add(Call{test::Echo("Integer"), {{"in", last}}});
        return last;
      },
      [](const Text& last) { return last == ""; }, {.at_most = 9});
  const std::string errors = Run();
  EXPECT_THAT(errors, HasSubstr("'in'"));
  EXPECT_EQ(errors.find("error:"), errors.rfind("error:")) << errors;
}

TEST_F(LoopsTest, RepeatNeedsALimit) {
  Grow(0);
  EXPECT_THAT(Run(), HasSubstr("an at_most from 1 to 10000, not 0"));
}

TEST_F(LoopsTest, LoopsOverACount) {
  const auto name = [&](auto i) { return test::Pass(p, "#" + i); };
  p.Output("fixed", p.ParallelFor(2, name));
  p.Output("given", p.ParallelFor(p.Input<int64_t>("n"), name));
  EXPECT_EQ(Run({{"n", "3"}}),
            R"({"fixed":["#0","#1"],"given":["#0","#1","#2"]})");
  EXPECT_EQ(Run({{"n", "0"}}), R"({"fixed":["#0","#1"],"given":[]})");
  Run({{"n", "-1"}}, runner::State::kFailed);
  EXPECT_THAT(message, HasSubstr("must be from 0 to 1000000, not -1"));
}

TEST_F(LoopsTest, ALargeCountIsNotSpelledOut) {
  p.ParallelFor(internal::kMaxLoopCount,
                [&](auto i) { test::Pass(p, "#" + i); });
  Diagnostics diagnostics;
  EXPECT_LT(Compile(p, diagnostics).value().ToYaml().size(), 10'000);
  p.ParallelFor(-2, [&](auto i) { test::Pass(p, "#" + i); });
  EXPECT_THAT(Run(), HasSubstr("must be from 0 to 1000000, not -2"));
}

TEST_F(LoopsTest, GivesEachItemItsIndex) {
  const auto name = [&](const Text& item, const Value<int64_t>& index) {
    return test::Pass(p, item + index);
  };
  p.Output("fixed", p.ParallelFor({"a", "a"}, name));
  p.Output("given",
           p.ParallelFor(p.Input<std::vector<std::string>>("items"), name));
  EXPECT_EQ(Run({{"items", R"(["x", "\"", "x"])"}}),
            R"({"fixed":["a0","a1"],"given":["x0","\"1","x2"]})");
}

}  // namespace
}  // namespace penstock
