// Runs small pipelines on the model of Kubeflow's backend. Each is run as the
// compiler writes it, and then without the passes for a cluster, which shows
// that the model has the defect that the test is about.

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/writer.h"
#include "penstock/compiler/lowering/lower.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/test_components.h"
#include "penstock/tests/differential/model/cluster.h"

namespace penstock::internal {
namespace {

namespace model = ::penstock::differential::model;

using model::Data;
using test::Pass;
using ::testing::HasSubstr;
using Text = Value<std::string>;
using Texts = std::vector<std::string>;

std::shared_ptr<const Component> Script(const std::string& name,
                                        const std::string& ports,
                                        const std::string& script,
                                        const std::string& words = "x") {
  return test::Load(absl::Substitute(
      "{name: $0, $1 implementation: {container: {image: 'busybox:1.37.0', "
      "command: [sh, -ec, '$2', $3]}}}",
      name, ports, script, words));
}

// Its model holds the text, and has metadata of each kind.
Value<Model> Fit(Pipeline& p, const Text& text,
                 const std::string& port = "model") {
  const auto train = Script(
      "train-" + port,
      absl::Substitute("inputs: [{name: x, type: String}], "
                       "outputs: [{name: $0, type: Model}],",
                       port),
      R"(printf %s "$0" >"$1"; )"
      R"(printf "{\"artifacts\": {\"%s\": {\"artifacts\": [{\"metadata\": )"
      R"({\"tags\": [\"a,]\"], \"by\": {\"list\": 1}, \"n\": 2} }]} } }" "$2" )"
      R"sh(>"$(echo "$3" | sed -n "s/.*\"outputFile\": *\"\([^\"]*json\)\".*/\1/p")")sh",
      absl::Substitute("{inputValue: x}, {outputPath: $0}, $0, '{{$$}}'",
                       port));
  return p.Add(Call{train, {{"x", text}}}).Output<Model>(port);
}

Text Read(Pipeline& p, const Value<Model>& file) {
  return p.Add(Call{test::Read("Model"), {{"in", file}}})
      .Output<std::string>("out");
}

void Pick(Pipeline& p, const Value<std::vector<Model>>& models) {
  const auto pick = test::Load(R"(
pipelineInfo: {name: pick}
schemaVersion: 2.1.0
components:
  comp-pick:
    executorLabel: exec-pick
    inputDefinitions: &in
      artifacts: {models: {artifactType: {schemaTitle: system.Model}, isArtifactList: true}}
deploymentSpec:
  executors: {exec-pick: {container: {image: 'busybox:1.37.0', command: ['true']}}}
root:
  inputDefinitions: *in
  dag:
    tasks:
      pick:
        componentRef: {name: comp-pick}
        taskInfo: {name: pick}
        cachingOptions: {enableCache: true}
        inputs: {artifacts: {models: {componentInputArtifact: models}}}
)");
  p.Add(Call{pick, {{"models", models}}});
}

Call::Task Crash(Pipeline& p) {
  return p.Add(Call{Script(
      "crash", "outputs: [{name: n, type: Integer}, {name: s, type: String}],",
      "exit 1", "{outputPath: n}, {outputPath: s}")});
}

// Gives its arguments, each in brackets.
std::shared_ptr<const Component> Show(const std::string& inputs,
                                      const std::string& words) {
  return Script(
      "show", "inputs: [" + inputs + "], outputs: [{name: out, type: String}],",
      R"(for w do printf "[%s]" "$w"; done >"$0")",
      "{outputPath: out}, " + words);
}

// Returns the input or output `port` of each instance of the task, by its
// loops.
Data PortOf(const model::Run& run, const std::string& task,
            const std::string& port) {
  std::map<std::string, Data> values;
  for (const model::TaskRun& found : run.tasks) {
    if (found.name != task) continue;
    const Data& side =
        found.inputs.contains(port) ? found.inputs : found.outputs;
    values[found.indexes] = side.value(port, Data());
  }
  Data list = Data::array();
  for (const auto& [indexes, value] : values) list.push_back(value);
  return list;
}

Texts Executed(const model::Run& run) {
  Texts names;
  for (const model::TaskRun& task : run.tasks) {
    if (task.state != model::State::kCached && !ir::IsHiddenTask(task.name)) {
      names.push_back(task.name + task.indexes);
    }
  }
  return names;
}

class OnModelTest : public testing::Test {
 protected:
  OnModelTest() { std::filesystem::current_path(testing::TempDir()); }

  // Starts a new cluster, for the IR as users get it.
  void Fitted() {
    Diagnostics diagnostics;
    const auto compiled = Compile(p, diagnostics);
    ASSERT_TRUE(compiled) << diagnostics.ToString();
    ASSERT_THAT(diagnostics.Sorted(Severity::kWarning), testing::IsEmpty())
        << diagnostics.ToString();
    Use(compiled->document());
    // The IR can then be given to a real cluster too.
    if (const char* folder = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR")) {
      const auto* test = testing::UnitTest::GetInstance()->current_test_info();
      ASSERT_TRUE(
          compiled->Write(absl::Substitute("$0/$1.yaml", folder, test->name()))
              .ok());
    }
  }

  // Starts a new cluster, for the IR without connectors.
  void Unfitted() {
    Diagnostics diagnostics;
    PipelinePlan plan(*GraphOf(p), diagnostics);
    RunPassesWithoutConnectors(plan);
    ir::Document document;
    ir::HostAccess host_access;
    Lower(plan, "", document, host_access);
    Use(document);
  }

  model::Run Start(const Data& parameters = {}) {
    return cluster->Start(document_, parameters);
  }

  // Runs it, and expects it to succeed.
  model::Run Succeed(const Data& parameters = {}) {
    model::Run run = Start(parameters);
    EXPECT_TRUE(run.succeeded) << run.message;
    return run;
  }

  Pipeline p{"test"};
  std::unique_ptr<model::Cluster> cluster;

 private:
  void Use(const ir::Document& document) {
    document_ = document;
    cluster = std::make_unique<model::Cluster>(/*seed=*/1);
    cluster->Put("minio://mlpipeline/data-1", "monday");
  }

  ir::Document document_;
};

TEST_F(OnModelTest, AMergedBranchWithALoopIsCachedInASecondRun) {
  const auto [text, file] =
      p.If(p.Input<bool>("full", true), [&] {
         const auto all =
             p.ParallelFor({"a", "b"}, [&](auto x) { return Pass(p, x); });
         return std::tuple(Pass(p, "best of " + all), Fit(p, "full"));
       }).Else([&] { return std::tuple(Pass(p, "quick"), Fit(p, "quick")); });
  Pass(p, text + Read(p, file));
  Fitted();
  Succeed();
  const model::Run second = Succeed();
  EXPECT_EQ(Executed(second), Texts());
  EXPECT_EQ(PortOf(second, "echo-4", "out"),
            Data({R"(best of ["a","b"]full)"}));
  Unfitted();
  Succeed();
  EXPECT_THAT(Start().message, HasSubstr("No successful task"));
}

TEST_F(OnModelTest, AMergedBranchEndsWithAnImporter) {
  const auto day = p.Input<std::string>("day", "1");
  Read(p, p.If(day != "", [&] {
             return p.Import<Model>("minio://mlpipeline/data-" + day);
           }).Else([&] { return Fit(p, "none"); }));
  Fitted();
  EXPECT_EQ(PortOf(Succeed(), "read", "out"), Data({"monday"}));
  Unfitted();
  EXPECT_THAT(Start().message, HasSubstr("No successful task"));
}

TEST_F(OnModelTest, ALoopCollectsAMergedArtifactWithItsMetadata) {
  Pick(p, p.ParallelFor({"small", "large"}, [&](auto x) {
    return p.If(x == "small", [&] { return Fit(p, x); }).Else([&] {
      return Fit(p, x, "tuned");
    });
  }));
  Fitted();
  const model::Run run = Succeed();
  EXPECT_EQ(PortOf(run, "pick", "models")[0], Data::array({"small", "large"}));
  const Data metadata = run.tasks.back().metadata["models"][0];
  EXPECT_EQ(metadata["tags"].dump(), R"({"list":["a,]"]})");
  EXPECT_EQ(metadata["by"].dump(), R"({"struct":{"list":1}})");
  Unfitted();
  EXPECT_THAT(Start().message, HasSubstr("not found in parent task"));
}

TEST_F(OnModelTest, AListIsCachedInPartOrRepeatsAnItemOrIsEmpty) {
  Pick(p, p.ParallelFor(p.Input<Texts>("sizes"),
                        [&](auto x) { return Fit(p, x); }));
  const auto sizes = [](const Texts& all) { return Data{{"sizes", all}}; };
  Fitted();
  Succeed(sizes({"b"}));
  EXPECT_EQ(Executed(Succeed(sizes({"a", "b"}))),
            (Texts{"train-model[0]", "pick"}));
  EXPECT_EQ(PortOf(Succeed(sizes({"b", "b"})), "pick", "models")[0],
            Data::array({"b", "b"}));
  EXPECT_EQ(PortOf(Succeed(sizes({})), "pick", "models")[0], Data::array());
  Unfitted();
  Succeed(sizes({"b"}));
  EXPECT_THAT(Start(sizes({"a", "b"})).message,
              HasSubstr("failed to get bucket"));
  EXPECT_THAT(Start(sizes({"b", "b"})).message, HasSubstr("already exists"));
  EXPECT_THAT(Start(sizes({})).message, HasSubstr("not in tasks"));
}

TEST_F(OnModelTest, AListEntersAGroupWithItsMetadata) {
  const auto models =
      p.ParallelFor({"a", "b"}, [&](auto x) { return Fit(p, x); });
  p.If(p.Input<bool>("flag", true), [&] { Pick(p, models); });
  Fitted();
  const model::Run run = Succeed();
  EXPECT_EQ(PortOf(run, "pick", "models")[0], Data::array({"a", "b"}));
  EXPECT_EQ(run.tasks.back().metadata["models"][1]["tags"].dump(),
            R"({"list":["a,]"]})");
  Unfitted();
  EXPECT_EQ(PortOf(Succeed(), "pick", "models")[0].size(), 1);
}

TEST_F(OnModelTest, ALoopRunsOverArtifacts) {
  const auto models =
      p.ParallelFor({"a", "b"}, [&](auto x) { return Fit(p, x); });
  p.ParallelFor(models, [&](auto model) { Read(p, model); });
  Fitted();
  EXPECT_EQ(PortOf(Succeed(), "read", "out"), Data::array({"a", "b"}));
  EXPECT_EQ(Executed(Succeed()), Texts());
}

TEST_F(OnModelTest, AnObjectIsReadAgainUnlessItNeverChanges) {
  const auto uri = p.Input<std::string>("uri", "minio://mlpipeline/data-1");
  Read(p, p.Import<Model>(uri));
  Read(p, p.Import<Model>(uri, {.reimport = false}));
  Fitted();
  Succeed();
  cluster->Put("minio://mlpipeline/data-1", "tuesday");
  const model::Run second = Succeed();
  EXPECT_EQ(PortOf(second, "read", "out"), Data({"tuesday"}));
  EXPECT_EQ(PortOf(second, "read-2", "out"), Data({"monday"}));
}

TEST_F(OnModelTest, OneArtifactArrivesUnderTwoNames) {
  const auto both = Script(
      "both", "inputs: [{name: a, type: Model}, {name: b, type: Model}],",
      "cmp $0 $1", "{inputPath: a}, {inputPath: b}");
  const auto import = [&] {
    return p.Import<Model>("minio://mlpipeline/data-1", {.reimport = false});
  };
  const Value<Model> model = Fit(p, "x");
  p.WithGroup("job", [&] { p.Add(Call{both, {{"a", model}, {"b", model}}}); });
  p.Add(Call{both, {{"a", model}, {"b", Fit(p, "x")}}});
  p.Add(Call{both, {{"a", import()}, {"b", import()}}});
  Fitted();
  Succeed();
  Succeed();
  Unfitted();
  EXPECT_THAT(Start().message, HasSubstr("already exists"));
}

TEST_F(OnModelTest, AnExitTaskThatFailsFailsTheRun) {
  p.WithExitTask(Call{Script("fail", "", "exit 1")}, [&] { Pass(p, "work"); });
  Fitted();
  EXPECT_FALSE(Start().succeeded);
  Unfitted();
  Succeed();
}

TEST_F(OnModelTest, AnExitTaskGetsTheTrueStatusOfACachedScope) {
  const auto fails = p.Input<bool>("fails", false);
  p.WithExitTask(Call{test::Report()}, [&] {
    p.ParallelFor({"a"}, [&](auto x) { Pass(p, x); });
    p.If(fails, [&] { Crash(p); });
  });
  const auto state = [](const model::Run& run) {
    return PortOf(run, "report", "out")[0]["state"];
  };
  Fitted();
  Succeed();
  const model::Run second = Succeed();
  EXPECT_EQ(Executed(second), Texts{"report"});
  EXPECT_EQ(state(second), "COMPLETE");
  EXPECT_EQ(PortOf(second, "report", "out")[0]["pipelineTaskName"],
            "exit-handler-2");
  EXPECT_EQ(state(Start({{"fails", true}})), "FAILED");
  Unfitted();
  Succeed();
  EXPECT_EQ(state(Succeed()), "RUNNING");
}

TEST_F(OnModelTest, AfterAFailureAnInputHasItsDefaultOrIsAbsent) {
  const auto show = Show(
      "{name: n, type: Integer, default: '7'}, {name: s, type: String, "
      "default: none}, "
      "{name: m, type: Integer, optional: true}, {name: o, type: String, "
      "optional: true}",
      "{inputValue: n}, {inputValue: s}, {inputValue: m}, {inputValue: o}");
  const auto crash = Crash(p);
  const auto n = crash.Output<int64_t>("n");
  const auto shown = p.Add(Call{show,
                                {{"n", n},
                                 {"s", crash.Output<std::string>("s")},
                                 {"m", n},
                                 {"o", p.OptionalInput<std::string>("o")}}})
                         .IgnoreUpstreamFailure();
  Pass(p, shown.Output<std::string>("out"));
  Fitted();
  const model::Run run = Start();
  EXPECT_FALSE(run.succeeded);
  EXPECT_EQ(PortOf(run, "echo", "out"), Data({"[7][none]"}));
  EXPECT_EQ(PortOf(Start({{"o", "x"}}), "echo", "out"), Data({"[7][none][x]"}));
  Unfitted();
  EXPECT_EQ(PortOf(Start(), "show", "out"), Data::array());
}

TEST_F(OnModelTest, ATaskIgnoresTheFailureOfAStepWhoseUriItReads) {
  const auto train =
      Script("train",
             "inputs: [{name: n, type: Integer}], outputs: [{name: out, type: "
             "Model}],",
             "echo x >$1; exit $0", "{inputValue: n}, {outputPath: out}");
  const auto model = p.Add(Call{train, {{"n", p.Input<int64_t>("status", 1)}}})
                         .Output<Model>("out");
  p.Add(Call{Show("{name: s, type: String, default: none}", "{inputValue: s}"),
             {{"s", UriOf(model)}}})
      .IgnoreUpstreamFailure();
  Fitted();
  EXPECT_EQ(PortOf(Start(), "show", "out"), Data({"[none]"}));
  EXPECT_THAT(PortOf(Succeed({{"status", 0}}), "show", "out").dump(),
              testing::ContainsRegex("minio://.*/train/.*/out"));
}

TEST_F(OnModelTest, ACompiledPipelineThatIsAnExitTaskRunsEveryTime) {
  const auto notify = test::Load(R"(
pipelineInfo: {name: cleanup}
schemaVersion: 2.1.0
components: {comp-notify: {executorLabel: exec-notify}}
deploymentSpec:
  executors: {exec-notify: {container: {image: 'busybox:1.37.0', command: ['true']}}}
root:
  dag:
    tasks:
      notify:
        componentRef: {name: comp-notify}
        taskInfo: {name: notify}
        cachingOptions: {enableCache: true}
      notify-2:
        componentRef: {name: comp-notify}
        taskInfo: {name: notify-2}
        cachingOptions: {enableCache: true, cacheKey: once}
        dependentTasks: [notify]
)");
  p.WithExitTask(Call{notify}, [&] { Pass(p, "work"); });
  Fitted();
  Succeed();
  EXPECT_EQ(Executed(Succeed()), Texts{"notify"});
}

TEST_F(OnModelTest, TaskNameInJoinedTextNamesTheTask) {
  Pass(p, Value<Texts>{TaskName() + "/" + p.Input<std::string>("name", "x")});
  Fitted();
  EXPECT_EQ(PortOf(Succeed(), "echo", "out")[0], Data::array({"echo/x"}));
}

TEST_F(OnModelTest, AnOptionalInputEntersGroups) {
  const auto limit = p.OptionalInput<int64_t>("limit");
  const auto show =
      Show("{name: n, type: Integer, optional: true}", "x, {inputValue: n}");
  p.WithGroup("job", [&] {
    p.ParallelFor({1}, [&](auto) { p.Add(Call{show, {{"n", limit}}}); });
  });
  Fitted();
  EXPECT_EQ(PortOf(Succeed(), "show", "out"), Data({"[x]"}));
  EXPECT_EQ(PortOf(Succeed({{"limit", 3}}), "show", "out"), Data({"[x][3]"}));
  Unfitted();
  EXPECT_THAT(Start().message, HasSubstr("does not have input parameter"));
}

TEST_F(OnModelTest, AnOptionalInputReachesASubPipelineThatIsAnExitTask) {
  const auto limit = p.OptionalInput<int64_t>("limit");
  const auto show =
      Show("{name: n, type: Integer, optional: true}", "x, {inputValue: n}");
  p.WithExitTask(
      SubPipeline{"cleanup",
                  [&](Pipeline& job) {
                    job.Add(Call{test::Report()});
                    job.Add(
                        Call{show, {{"n", job.OptionalInput<int64_t>("n")}}});
                  },
                  {{"n", limit}}},
      [&] { Crash(p); });
  Fitted();
  const model::Run run = Start();
  EXPECT_FALSE(run.succeeded);
  EXPECT_EQ(PortOf(run, "show", "out"), Data({"[x]"}));
  EXPECT_EQ(PortOf(run, "report", "out")[0]["state"], "FAILED");
  EXPECT_EQ(PortOf(Start({{"limit", 3}}), "show", "out"), Data({"[x][3]"}));
}

TEST_F(OnModelTest, EachStepOfAChainIgnoresTheFailureBeforeIt) {
  Call::Task last = Crash(p);
  for (int i = 0; i < 3; ++i)
    last = Crash(p).After(last).IgnoreUpstreamFailure();
  p.Add(Call{test::Report()}).After(last).IgnoreUpstreamFailure();
  Fitted();
  const model::Run run = Start();
  EXPECT_FALSE(run.succeeded);
  EXPECT_EQ(Executed(run),
            (Texts{"crash", "crash-2", "crash-3", "crash-4", "report"}));
  EXPECT_EQ(PortOf(run, "report", "out")[0]["pipelineTaskName"], "crash-4");
}

TEST_F(OnModelTest, APipelineWithConnectorsIsAStepOfAnother) {
  Pipeline inner("inner");
  const auto sizes = inner.Input<Texts>("sizes");
  inner.WithExitTask(Call{test::Report()}, [&] {
    Pick(inner,
         inner.ParallelFor(sizes, [&](auto x) { return Fit(inner, x); }));
  });
  Diagnostics diagnostics;
  const auto step =
      test::Load(ir::ToYaml(Compile(inner, diagnostics).value().document()));
  p.Add(Call{step, {{"sizes", p.Input<Texts>("sizes", {"a", "a"})}}});
  Fitted();
  EXPECT_EQ(PortOf(Succeed(), "pick", "models")[0], Data::array({"a", "a"}));
  EXPECT_EQ(Executed(Succeed()), (Texts{"pick", "report"}));
}

TEST_F(OnModelTest, QuotesSurviveInJoinedText) {
  const auto name = p.Input<std::string>("name", "a \"b\"\\\n");
  Read(p, Fit(p, "tags: " + p.Input<Texts>("tags", {"a", "b"}) + name));
  Pass(p, Value<Texts>{name, "c"});
  Fitted();
  const model::Run run = Succeed();
  EXPECT_EQ(PortOf(run, "read", "out"),
            Data({"tags: [\"a\",\"b\"]a \"b\"\\\n"}));
  EXPECT_EQ(PortOf(run, "echo", "out")[0], Data::array({"a \"b\"\\\n", "c"}));
  Unfitted();
  EXPECT_THAT(Start().message, HasSubstr("not JSON"));
}

TEST_F(OnModelTest, BracesAndDollarsStayText) {
  const std::string text =
      "Summarize {{ inputs.text }} {{{item}}} for $$$5 $(HOME)";
  const auto show = Show(
      "{name: x, type: String, description: '{{ item.x }}'}, "
      "{name: y, type: String, default: '{{workflow.name}}'}",
      "{inputValue: x}, {inputValue: y}, '{{ inputs.z }} $$'");
  p.Add(Call{show, {{"x", text}}});
  Fitted();
  EXPECT_EQ(PortOf(Succeed(), "show", "out"),
            Data({"[" + text + "][{{workflow.name}}][{{ inputs.z }} $$]"}));
  Unfitted();
  EXPECT_THAT(Start().message, HasSubstr("failed to resolve"));
}

TEST_F(OnModelTest, ACommandIsRetriedInItsPodWithCleanOutputs) {
  const auto flaky =
      Script("flaky",
             "inputs: [{name: n, type: Integer}], outputs: [{name: out, type: "
             "Model}],",
             "mkdir $1; echo try $KFP_RETRY_INDEX; [ $KFP_RETRY_INDEX -ge $0 ]",
             "{inputValue: n}, {outputPath: out}");
  p.Add(SubPipeline{
            "job",
            [&](Pipeline& job) {
              job.Add(Call{flaky, {{"n", job.Input<int64_t>("n")}}}).Retry(2);
            },
            {{"n", p.Input<int64_t>("n", 2)}}})
      .Retry(5);
  Fitted();
  EXPECT_THAT(Succeed().tasks[0].log, HasSubstr("try 2"));
  const model::Run run = Start({{"n", 3}});
  EXPECT_FALSE(run.succeeded);
  EXPECT_THAT(run.tasks[0].log, testing::EndsWith("try 2\n"));
}

TEST_F(OnModelTest, TheUriOfAMergedArtifactNeedsNoDownload) {
  const auto day = p.Input<std::string>("day", "1");
  Pass(p, UriOf(p.If(day != "", [&] {
                   return p.Import<Model>("minio://mlpipeline/data-" + day);
                 }).Else([&] {
         return p.Add(Call{test::Write("Model"), {{"in", "x"}}})
             .Output<Model>("out");
       })));
  Fitted();
  const model::Run run = Succeed();
  EXPECT_EQ(PortOf(run, "echo", "out"), Data({"minio://mlpipeline/data-1"}));
  for (const model::TaskRun& task : run.tasks)
    EXPECT_EQ(task.metadata, Data()) << task.name;
  EXPECT_THAT(
      PortOf(Succeed({{"day", ""}}), "echo", "out")[0].get<std::string>(),
      testing::MatchesRegex("minio://.*/write/.*/out"));
}

TEST_F(OnModelTest, ANewCacheKeyRunsTheTaskAgain) {
  std::deque<ir::Document> documents;
  model::Cluster keyed(/*seed=*/1);
  const auto executed = [&](const std::string& key) {
    Pipeline version("test");
    version.Add(Call{test::Echo("String"), {{"in", "x"}}}).CacheKey(key);
    Diagnostics diagnostics;
    documents.push_back(Compile(version, diagnostics).value().document());
    return Executed(keyed.Start(documents.back())).size();
  };
  EXPECT_EQ(executed("v1"), 1);
  EXPECT_EQ(executed("v1"), 0);
  EXPECT_EQ(executed("v2"), 1);
}

}  // namespace

}  // namespace penstock::internal
