#include <optional>

#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;

using OrderStepsTest = PassFixture;

TEST_F(OrderStepsTest, WaitsOnceForTheSiblingThatHoldsAStep) {
  std::optional<Step> inner;
  const Step loop = p.ParallelFor({1}, [&](auto) { inner = Add("inner"); });
  p.WithGroup("group", [&] { Add("later").After(*inner).After(loop); });
  RunThrough("OrderSteps");
  EXPECT_EQ(Dump(), R"(
pipeline
  loop for-loop-1
    defines for-loop-1.item: Integer
    task inner
  group group
    waits for for-loop-1
    task later
)");
}

TEST_F(OrderStepsTest, AnExitTaskWaitsForItsBody) {
  p.WithExitTask(Call{test::Exit(0, "clean")}, [&] { Add("work"); });
  RunThrough("OrderSteps");
  ASSERT_EQ(StepNamed("clean").dependencies.size(), 1u);
  EXPECT_EQ(StepNamed("clean").dependencies[0].step, IdOf("exit-handler-2"));
}

TEST_F(OrderStepsTest, ReportsACycleOnce) {
  auto first = Add("a");
  first.After(Add("c").After(Add("b").After(first)));
  RunThrough("OrderSteps");
  EXPECT_THAT(
      Reported(),
      ElementsAre("error: task 'a' waits for task 'c', which makes a cycle"));
}

}  // namespace
}  // namespace penstock::internal
