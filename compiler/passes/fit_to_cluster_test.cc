#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using FitToClusterTest = PassFixture;

TEST_F(FitToClusterTest, AClusterMustRunTheLastTaskOfAMergedBranch) {
  p.Output("out", p.If(p.Input<bool>("flag"), [&] {
                     return test::Pass(p, test::Pass(p, "a"));
                   }).Else([&] { return test::Pass(p, "b"); }));
  RunThrough("FitToCluster");
  EXPECT_FALSE(StepNamed("echo").caches_only_locally);
  EXPECT_TRUE(StepNamed("echo-2").caches_only_locally);
  EXPECT_TRUE(StepNamed("echo-3").caches_only_locally);
}

TEST_F(FitToClusterTest, AddsAContainerAfterAnImporterThatEndsAWatchedScope) {
  p.WithExitTask(Call{test::Report()}, [&] { p.Import<Dataset>("uri"); });
  RunThrough("FitToCluster");
  EXPECT_THAT(Dump(), HasSubstr(R"(
      task do-nothing (added)
        is cached only locally
        waits for importer
)"));
}

TEST_F(FitToClusterTest, WarnsOfCollectingFromAnEmptyLoop) {
  p.Output("out",
           p.ParallelFor(List(), [&](auto) { return test::Pass(p, "x"); }));
  RunThrough("FitToCluster");
  EXPECT_THAT(
      Reported(),
      ElementsAre("warning: a cluster cannot collect from an empty loop"));
}

}  // namespace
}  // namespace penstock::internal
