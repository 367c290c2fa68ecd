#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

using RouteChannelsTest = PassFixture;

TEST_F(RouteChannelsTest, EachGroupOnTheWayPassesAChannelOnce) {
  const auto value = test::Pass(p, "x");
  p.WithGroup("outer", [&] {
    p.WithGroup("inner", [&] {
      test::Pass(p, value);
      test::Pass(p, value);
    });
  });
  RunThrough("RouteChannels");
  EXPECT_EQ(Dump(), R"(
pipeline
  task echo
    input in = "x"
  group outer
    passes down echo.out
    waits for echo
    group inner
      passes down echo.out
      task echo-2
        input in = echo.out: String
      task echo-3
        input in = echo.out: String
)");
}

TEST_F(RouteChannelsTest, AnItemIsPassedOnlyBelowItsLoop) {
  p.ParallelFor({1, 2}, [&](auto item) {
    p.WithGroup("group", [&] { test::Pass(p, item); });
  });
  RunThrough("RouteChannels");
  const PlanStep& loop = StepNamed("for-loop-1");
  EXPECT_THAT(loop.passed, IsEmpty());
  EXPECT_THAT(StepNamed("group").passed, ElementsAre(loop.own_channels.at(0)));
  EXPECT_THAT(StepNamed("group").dependencies, IsEmpty());
}

}  // namespace
}  // namespace penstock::internal
