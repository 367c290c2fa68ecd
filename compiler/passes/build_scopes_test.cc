#include <string>

#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using BuildScopesTest = PassFixture;

TEST_F(BuildScopesTest, NamesAndNestsSteps) {
  Add("Train model");
  p.ParallelFor({1, 2}, [&](auto) { Add("Train model"); });
  p.WithExitTask(Call{test::Exit(0, "clean")}, [&] { Add("work"); });
  RunThrough("BuildScopes");
  EXPECT_EQ(Dump(), R"(
pipeline
  task train-model
  loop for-loop-1
    task train-model-2
  exit scope exit-scope-2
    guarded group exit-handler-3
      task work
    task clean
      runs after failure
)");
  EXPECT_TRUE(plan.Contains(IdOf("exit-scope-2"), IdOf("work")));
  EXPECT_FALSE(plan.Contains(IdOf("for-loop-1"), IdOf("work")));
  EXPECT_FALSE(plan.Contains(IdOf("work"), IdOf("exit-scope-2")));
}

TEST_F(BuildScopesTest, KeepsTheGroupAroundALoneBranchOnlyIfAwaited) {
  const auto flag = p.Input<bool>("flag");
  p.If(flag, [&] { Add("a"); });
  const Step awaited = p.If(flag, [&] { Add("b"); });
  Add("c").After(awaited);
  RunThrough("BuildScopes");
  EXPECT_EQ(Dump(), R"(
pipeline
  branch condition-1
    task a
  branches condition-branches-2
    branch condition-3
      task b
  task c
)");
}

TEST_F(BuildScopesTest, WrapsAnImporterThatReadsAnOutput) {
  p.Import<Dataset>(test::Pass(p, "uri"));
  p.Import<Dataset>("constant");
  RunThrough("BuildScopes");
  EXPECT_EQ(plan.Outer(IdOf("importer")), IdOf("importer-scope"));
  EXPECT_EQ(plan.Outer(IdOf("importer-2")), IdOf("importer-2"));
}

TEST_F(BuildScopesTest, ATasksOwnSettingReplacesThatOfItsScope) {
  p.WithSettings(Settings().CpuLimit("1").Env("A", "x"),
                 [&] { Add("task").CpuLimit("2"); });
  RunThrough("BuildScopes");
  EXPECT_EQ(Dump(), R"(
pipeline
  task task
    setting env A = "x"
    setting cpu_limit = "2"
)");
}

}  // namespace
}  // namespace penstock::internal
