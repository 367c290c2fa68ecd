// Tests the shape of the plan, and the warnings. on_model_test.cc runs the IR.

#include "penstock/compiler/passes/pass_fixture.h"
#include "penstock/sdk/kubernetes.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

using ClusterPassesTest = PassFixture;

std::shared_ptr<const Component> WithoutShell() {
  return test::Load(R"(
name: train
inputs: [{name: rate, type: Float, default: '0.1'}]
outputs: [{name: model, type: Model}]
implementation:
  container: {image: train@sha256:0, command: [train, {outputPath: model}]}
)");
}

TEST_F(ClusterPassesTest, APlainPipelineGetsNoConnector) {
  p.Output("out", p.ParallelFor({"a", "b"}, [&](auto item) {
    return test::Pass(p, test::Pass(p, "item " + item));
  }));
  RunThrough("SharePodSettings");
  EXPECT_THAT(Dump(), Not(HasSubstr(ir::kHiddenTaskPrefix)));
}

TEST_F(ClusterPassesTest, TheTasksOfAMergedBranchStayCacheable) {
  test::Pass(p, p.If(p.Input<bool>("flag"), [&] {
                   return test::Pass(p, "a");
                 }).Else([&] { return test::Pass(p, "b"); }));
  RunThrough("MergeBranches");
  EXPECT_THAT(Dump(), Not(HasSubstr("cached")));
  EXPECT_THAT(Dump(), HasSubstr("= penstock--pass-value.output or "
                                "penstock--pass-value-2.output"));
}

TEST_F(ClusterPassesTest, AClusterRepeatsWhatALocalRunRepeats) {
  p.WithExitTask(Call{test::Report()}, [&] {
    Add("effect");
    Add("asked").Caching(true);
    test::Pass(p, "a");
  });
  RunThrough("CheckForCluster");
  EXPECT_TRUE(StepNamed("report").caches_only_locally);
  EXPECT_TRUE(StepNamed("effect").caches_only_locally);
  EXPECT_FALSE(StepNamed("asked").caches_only_locally);
  EXPECT_FALSE(StepNamed("echo").caches_only_locally);
}

TEST_F(ClusterPassesTest, TheReaderOfTheUriOfAnObjectThatMayChangeRunsAgain) {
  test::Pass(p, UriOf(p.Import<Dataset>("s3://a/b")));
  test::Pass(p, UriOf(p.Import<Dataset>("s3://a/c", {.reimport = false})));
  RunThrough("TellUris");
  EXPECT_TRUE(StepNamed("echo").caches_only_locally);
  EXPECT_FALSE(StepNamed("echo-2").caches_only_locally);
}

TEST_F(ClusterPassesTest, SuchAUriIsFollowedThroughGroups) {
  const auto uris = p.ParallelFor({"a", "b"}, [&](auto name) {
    return UriOf(p.Import<Dataset>("s3://a/" + name));
  });
  test::Pass(p, test::Pass(p, uris));
  p.ParallelFor(uris, [&](auto uri) { test::Pass(p, uri); });
  RunThrough("TellUris");
  EXPECT_TRUE(StepNamed("echo").caches_only_locally);
  EXPECT_FALSE(StepNamed("echo-2").caches_only_locally);
  EXPECT_TRUE(StepNamed("echo-3").caches_only_locally);
}

TEST_F(ClusterPassesTest, RulesOutAClusterForAListFromAStepThatMayFail) {
  const auto pick = test::Load(R"(
pipelineInfo: {name: pick}
schemaVersion: 2.1.0
components:
  comp-pick:
    executorLabel: exec-pick
    inputDefinitions: &in
      artifacts:
        models: {artifactType: {schemaTitle: system.Model}, isArtifactList: true, isOptional: true}
deploymentSpec:
  executors: {exec-pick: {container: {image: 'pick@sha256:0', command: ['true']}}}
root:
  inputDefinitions: *in
  dag:
    tasks:
      pick:
        componentRef: {name: comp-pick}
        taskInfo: {name: pick}
        inputs: {artifacts: {models: {componentInputArtifact: models}}}
)");
  const auto models = p.ParallelFor({1, 2}, [&](auto) {
    return p.Add(Call{WithoutShell()}).Output<Model>("model");
  });
  p.Add(Call{pick, {{"models", models}}}).IgnoreUpstreamFailure();
  RunThrough("HookExitTasks");
  EXPECT_THAT(Reported(), ElementsAre(HasSubstr("cannot take a list")));
  EXPECT_TRUE(StepNamed("pick").runs_after_failure);
}

TEST_F(ClusterPassesTest, OnlyAProducerWithoutAShellIsDownloadedForItsUri) {
  const auto made = p.Add(Call{test::Write("Model"), {{"in", "x"}}});
  test::Pass(p, UriOf(made.Output<Model>("out")));
  test::Pass(p, UriOf(p.Add(Call{WithoutShell()}).Output<Model>("model")));
  RunThrough("TellUris");
  EXPECT_THAT(Dump(),
              HasSubstr("input input = write.penstock-uri-out: String"));
  EXPECT_THAT(Dump(), HasSubstr("input input = train.model: Model"));
}

TEST_F(ClusterPassesTest, AddedStepsGetTheSecurityContextAndThePullSecrets) {
  const auto secret = p.Input<std::string>("secret");
  Add("first").With(kubernetes::SecurityContext{.run_as_user = 1000});
  Add("second").With(kubernetes::ImagePullSecret{.name = "fixed"});
  Add("third").With(kubernetes::ImagePullSecret{.name = secret});
  p.WithGroup("group", [&] {
    p.Add(Call{test::Read("Dataset"), {{"in", As<Dataset>(secret)}}});
  });
  RunThrough("SharePodSettings");
  EXPECT_THAT(StepNamed("to-file").settings, SizeIs(3));
  EXPECT_THAT(StepNamed("to-file").setting_inputs, SizeIs(1));
  EXPECT_THAT(StepNamed("read").settings, IsEmpty());
}

TEST_F(ClusterPassesTest, WarnsOfWhatOnlyANewerClusterDoes) {
  p.Add(Call{WithoutShell()}).Retry(1).CacheKey("v1");
  RunThrough("CheckForCluster");
  EXPECT_THAT(Reported(),
              ElementsAre(HasSubstr("does not retry task 'train'"),
                          HasSubstr("again when an input changes")));
}

TEST_F(ClusterPassesTest, NotesACharacterThatAClustersDatabaseRefuses) {
  test::Pass(p, "日本");
  test::Pass(p, "😀");
  RunThrough("ResolveValues");
  EXPECT_THAT(Reported(), ElementsAre(HasSubstr("past U+FFFF")));
}

TEST_F(ClusterPassesTest, ANewerClusterGetsNoSuchWarning) {
  plan.kfp = KfpVersion{2, 18};
  p.Add(Call{WithoutShell()}).Retry(1).CacheKey("v1");
  RunThrough("CheckForCluster");
  EXPECT_THAT(Reported(), IsEmpty());
}

TEST_F(ClusterPassesTest, RulesOutAClusterForAStepThatNoHookCanHold) {
  const auto work = Add("work");
  const auto other = Add("other");
  const auto mend = Add("mend").After(work).IgnoreUpstreamFailure();
  Add("last").After(mend).After(other);
  RunThrough("HookExitTasks");
  EXPECT_THAT(Reported(),
              ElementsAre("warning: on a cluster, task 'last' cannot wait for "
                          "both task 'other' and task 'mend', which ignores "
                          "upstream failure"));
  EXPECT_TRUE(diagnostics.Sorted().front().rules_out_cluster);
}

}  // namespace

}  // namespace penstock::internal
