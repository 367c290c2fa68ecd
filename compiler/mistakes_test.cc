// The diagnostics for pipelines that build but are wrong.

#include <chrono>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/test_components.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using test::Echo;
using test::Exit;
using test::Pass;
using test::Read;
using test::Report;
using test::Write;
using ::testing::HasSubstr;
using Text = Value<std::string>;

class MistakesTest : public testing::Test {
 protected:
  Call::Task Add(const std::string& name,
                 std::source_location where = std::source_location::current()) {
    return p.Add(Call{Exit(0, name)}, where);
  }

  // Expects exactly these, in this order, of at least the severity `least`.
  std::vector<Diagnostic> Expect(const std::vector<std::string>& parts,
                                 Severity least = Severity::kError) {
    Diagnostics diagnostics;
    const bool compiled = Compile(p, diagnostics).has_value();
    EXPECT_EQ(compiled, least != Severity::kError) << diagnostics.ToString();
    std::vector<Diagnostic> found = diagnostics.Sorted(least);
    EXPECT_EQ(found.size(), parts.size()) << diagnostics.ToString();
    found.resize(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      EXPECT_THAT(found[i].ToString(), HasSubstr(parts[i]));
      EXPECT_EQ(found[i].location.file, "compiler/mistakes_test.cc");
      EXPECT_FALSE(found[i].is_internal);
    }
    return found;
  }

  Pipeline p{"test"};
};

TEST_F(MistakesTest, PlaceholderThatNamesNoPort) {
  const std::string unknown = "{{$.inputs.parameters['zz']}}";
  const auto spec = [](const std::string& inputs, const std::string& command) {
    return test::Load("{name: spec, inputs: [" + inputs +
                      "], implementation: {container: {image: i, command: [" +
                      command + "]}}}");
  };
  Add("a").Image(unknown);
  Add("b").Accelerator(unknown);
  p.Import<Dataset>(unknown);
  p.Import<Dataset>("uri", {.metadata = {{"key", List{unknown}}}});
  p.Add(
      Call{spec("", R"({concat: ["{{$.outputs.", "artifacts['zz'].uri}}"]})")});
  p.Add(Call{spec("", R"({concat: ['{"IfPresent"', ': 1']})")});
  const auto with_default =
      spec("{name: in, type: String, default: \"" + unknown + "\"}", "x");
  p.Add(Call{with_default, {{"in", "given"}}});
  p.Add(Call{with_default});
  Expect(
      {"the image has a placeholder for 'zz', but task 'a' has no such input "
       "parameter",
       "the accelerator's type has a placeholder for 'zz'",
       "the URI has a placeholder for 'zz'",
       "the metadata has a placeholder for 'zz'",
       "the command has a placeholder for 'zz', but task 'spec' has no such "
       "output artifact",
       "in the command of task 'spec-2', IfPresent is not valid JSON",
       "a default has a placeholder for 'zz', but task 'spec-4'"});
}

TEST_F(MistakesTest, TheDeepestConditionFitsTheIr) {
  const auto n = p.Input<int64_t>("n");
  Condition deep = n == 0;
  while (ExprOf(deep)->nesting < internal::kMaxExpressionNesting) {
    deep = ExprOf(deep)->text == "&&" ? (n == 1 || deep) : (n == 2 && deep);
  }
  Condition negated = n == 0;
  while (ExprOf(negated)->nesting < internal::kMaxExpressionNesting)
    negated = !negated;
  for (const Condition& condition : {deep, negated}) {
    p.If(condition, [&] { Add("a"); })
        .ElseIf(condition, [&] { Add("b"); })
        .Else([&] { Add("c"); });
  }
  Expect({}, Severity::kWarning);
}

TEST_F(MistakesTest, ValueFromInsideABranchShowsBothLines) {
  std::optional<Text> leaked;
  const int line = __LINE__;
  p.If(p.Input<bool>("flag"), [&] {  //
    leaked = Pass(p, "x");
  });
  Pass(p, *leaked);
  const Diagnostic error =
      Expect({"task 'echo-2' uses output 'out' of task "
              "'echo' from outside branch 'condition-1'"})[0];
  EXPECT_EQ(error.location.line, line + 4);
  ASSERT_EQ(error.notes.size(), 2);
  EXPECT_EQ(error.notes[0].location.line, line + 2);
  EXPECT_EQ(error.notes[1].location.line, line + 1);
}

TEST_F(MistakesTest, ValuesStayInLoopsExitScopesGroupsAndSiblingBranches) {
  std::optional<Text> leaked;
  p.ParallelFor({"a"}, [&](auto item) { Pass(p, *(leaked = item)); });
  Pass(p, *leaked);
  p.ParallelFor({"a"}, [&](auto item) { leaked = Pass(p, item); });
  p.If(*leaked == "a", [&] { Add("a"); });
  p.WithExitTask(Call{Report()}, [&] { leaked = Pass(p, "x"); });
  p.Output("out", *leaked);
  p.WithGroup("group", [&] { leaked = Pass(p, "x"); });
  Add("b").Env("X", *leaked);
  p.If(p.Input<bool>("flag"), [&] { leaked = Pass(p, "x"); }).Else([&] {
    Pass(p, *leaked);
  });
  Expect({"uses the item of loop", "from outside loop",
          "from outside exit scope", "from outside group",
          "from outside branch"});
}

TEST_F(MistakesTest, AfterCannotReachIntoBranchesOrExitScopes) {
  std::optional<Step> inner;
  p.If(p.Input<bool>("flag"), [&] { inner = Add("a"); });
  Add("b").After(*inner);
  p.WithExitTask(Call{Report()}, [&] { inner = Add("c"); });
  Add("d").After(*inner);
  auto group = p.WithGroup("group", [&] { inner = Add("e"); });
  group.After(*inner);
  Expect({"'b' cannot wait for task 'a' from outside branch",
          "'d' cannot wait for task 'c' from outside exit scope",
          "one holds the other"});
}

TEST_F(MistakesTest, ReportsEachCycleAtItsAfter) {
  auto first = p.Add(Call{Echo("String", "first"), {{"in", "x"}}});
  auto second =
      p.Add(Call{Echo("String", "second"), {{"in", first.Output("out")}}});
  first.After(second);
  const int line = __LINE__;
  auto self = Add("self");
  self.After(self);
  auto outer = Add("outer");
  outer.After(p.ParallelFor({1}, [&](auto) { Add("inner").After(outer); }));
  const std::vector<Diagnostic> errors =
      Expect({"'first' waits for task 'second', which makes a cycle",
              "cannot wait for itself", "'outer' waits for loop"});
  EXPECT_EQ(errors[0].location.line, line - 1);
  EXPECT_THAT(errors[0].ToString(),
              HasSubstr("'second' waits for task 'first'"));
}

TEST_F(MistakesTest, ChecksPortsThatAreNamedAtRunTime) {
  const auto train = test::Load(R"(
name: train
inputs: [{name: data, type: Dataset}, {name: epochs, type: Integer}]
outputs: [{name: model, type: Model}]
implementation:
  container: {image: i, command: [c, {inputPath: data}, {inputValue: epochs}]}
)");
  const auto data = p.Input<Dataset>("data");
  p.Add(Call{train, {{"data", data}, {"epoch", 1}}});
  p.Add(Call{train, {{"epochs", 1}}});
  p.Add(Call{train, {{"data", "file.csv"}, {"epochs", 1}}});
  auto task = p.Add(Call{train, {{"data", data}, {"epochs", 2.7}}});
  p.Add(Call{train, {{"data", task.Output("model")}, {"epochs", 1}}});
  p.Add(Call{train, {{"data", task.Output("modle")}, {"epochs", 1}}});
  task.Output<double>("model");
  p.Add(Call{train, {{"data", data}, {"epochs", 1}, {"epochs", 2}}});
  p.Add(Call{nullptr}).Output("any");
  Expect({"did you mean 'epochs'?",
          "input 'data' of task 'train-2' is not given",
          "Import makes an artifact", "takes Integer, but is given 2.7",
          "takes Dataset, but is given Model", "did you mean 'model'?",
          "is Model, not Float", "given twice", "did not load"});
}

TEST_F(MistakesTest, RefusesConstantsThatTheIrCannotHold) {
  Pass(p, (int64_t{1} << 53) + 1);
  Pass(p, List{uint64_t{1} << 63});
  Pass(p, std::nan(""));
  Pass(p, "caf\xe9");
  p.If(p.Input<int64_t>("n") == (int64_t{1} << 53) + 1, [&] { Add("a"); });
  p.Input<double>("rate", HUGE_VAL);
  Json deep = 1;
  for (int i = 0; i < 30; ++i) deep = List{deep};
  Pass(p, deep.list());
  Expect({"beyond 2^53", "beyond 2^53", "NaN", "not UTF-8", "beyond 2^53",
          "infinity", "nested more than 24"});
}

TEST_F(MistakesTest, ChecksTheInterface) {
  p = Pipeline("My Pipeline");
  p.Input<double>("1st");
  p.Input<double>("rate");
  p.Input<double>("rate");
  p.Input<std::string>("mode", "x").Choices({"a", "b"});
  p.OptionalInput<Dataset>("data");
  p.Output("out/put", 1);
  p.Configure({.ttl = -1s});
  Expect({"such as 'my-pipeline'", "has no task", "bad input name '1st'",
          "already an input 'rate'", "not among its choices",
          "a run cannot leave out", "bad output name", "'ttl' must be"});
}

TEST_F(MistakesTest, ChecksSettings) {
  Add("a").CpuLimit("2 cores");
  Add("b").MemoryLimit("1GB");
  Add("c").MemoryRequest("2Gi").MemoryLimit("2G");
  Add("d").Accelerator("nvidia.com/gpu", -1);
  Add("e").Retry(-1);
  Add("f").Env("A=B", "x");
  p.ParallelFor({1}, [&](auto) { Add("g"); }, {.parallelism = -1});
  Pass(p, WorkspacePath());
  p.Import<Model>("uri", {.download_to_workspace = true});
  Expect({"not a number of cores", "not an amount of memory",
          "requests more memory", "accelerators is negative",
          "retries is negative", "variable name", "parallelism is negative",
          "WorkspacePath() needs a workspace", "download_to_workspace needs"});
}

// A component in IR, with one input of a schema's second version.
constexpr char kIrComponent[] = R"(
pipelineInfo: {name: serve}
schemaVersion: 2.1.0
components:
  comp-serve:
    executorLabel: exec-serve
    taskConfigPassthroughs: [{field: ENV, applyToTask: true}]
    inputDefinitions: &inputs
      artifacts:
        model:
          artifactType: {schemaTitle: system.Model, schemaVersion: 2.0.0}
          isOptional: true
deploymentSpec: {executors: {exec-serve: {container: {image: i, command: [c]}}}}
root:
  inputDefinitions: *inputs
  dag:
    tasks:
      serve:
        taskInfo: {name: serve}
        cachingOptions: {enableCache: true}
        componentRef: {name: comp-serve}
        inputs: {artifacts: {model: {componentInputArtifact: model}}}
)";

TEST_F(MistakesTest, ChecksSchemaVersionsAndPassthroughs) {
  const auto serve = test::Load(kIrComponent);
  p.Add(Call{serve}).Env("A", "b");
  p.Add(Call{serve}).CpuLimit("1");
  p.Add(Call{serve, {{"model", p.Import<Artifact>("uri")}}});
  p.Add(Call{serve, {{"model", p.Import<Model>("uri")}}});
  Expect(
      {"RESOURCES is not among them", "takes Model@2.0.0, but is given Model"});
}

TEST_F(MistakesTest, RefusesContainerSettingsOnALoadedPipeline) {
  Pipeline inner("inner");
  Pass(inner, Pass(inner, "x"));
  Diagnostics diagnostics;
  p.Add(Call{test::Load(Compile(inner, diagnostics).value().ToYaml())})
      .Retry(1)
      .MemoryLimit("1Gi");
  Expect({"this setting is for a container, but task 'inner' is a pipeline"});
}

TEST_F(MistakesTest, ChecksTheConfiguration) {
  p.Configure({.deadline = std::chrono::seconds(int64_t{1} << 31),
               .workspace = Workspace{.size = "10 GB"}});
  Add("a");
  Expect({"'deadline' must be", "bad workspace size '10 GB'"});
}

TEST_F(MistakesTest, ChecksKindsThatAreKnownOnlyAtRunTime) {
  const auto many =
      test::Load("name: many\ninputs: [{name: in, type: 'List[Model]'}]");
  const auto model = p.Import<Model>("uri");
  const auto models = p.ParallelFor({"a"}, [&](auto x) {
    return p.Add(Call{Write("Model"), {{"in", x}}})
        .template Output<Model>("out");
  });
  const auto number = p.Add(Call{Echo("Integer"), {{"in", 1}}}).Output("out");
  const auto list = p.Add(Call{Echo("List"), {{"in", List{}}}}).Output("out");
  p.Add(Call{many, {{"in", model}}});
  p.Add(Call{Read("Model"), {{"in", models}}});
  p.Add(Call{Echo("String"), {{"in", model}}});
  p.If(list == "x", [&] { Add("a"); });
  p.If(number == "x", [&] { Add("b"); });
  p.ParallelFor(number, [&](auto) { Add("c"); });
  p.Add(Call{Echo("String"), {{"in", FinalStatus()}}});
  Expect({"takes List[Model], but is given Model",
          "takes Model, but is given List[Model]",
          "takes String, but is given Model", "cannot compare List == String",
          "cannot compare Integer == String", "needs a List, not Integer",
          "takes String, but is given PipelineTaskFinalStatus"});
}

TEST_F(MistakesTest, ArgumentsWithoutACommandCannotTestARunTimeValue) {
  const auto tool = test::Load(R"(
name: tool
inputs: [{name: loud}]
implementation:
  container: {image: i, args: [c, {if: {cond: {inputValue: loud}, then: -v}}]}
)");
  p.Add(Call{tool, {{"loud", true}}});
  p.Add(Call{tool, {{"loud", p.Input<bool>("loud")}}});
  p.Add(Call{tool, {{"loud", "very"}}});
  Expect({"must be a constant", "must be true or false, not 'very'"});
}

TEST_F(MistakesTest, AcceptsWhatThePythonSdkRefuses) {
  const auto name = p.Input<std::string>("name");
  const auto clash = p.Input<std::string>("pipelinechannel--name");
  const auto job = p.Input<Dict>("job");
  p.WithGroup("group", [&] {
    Pass(p, name + clash + Field<std::string>(job, "no \"identifier\""));
    Add("a").Image(name + ":" + clash).MemoryLimit("1.5Gi");
  });
  p.ParallelFor(List{}, [&](auto) { Add("b"); });
  p.Import<CustomArtifact<"acme.Table">>("uri");
  Diagnostics diagnostics;
  EXPECT_TRUE(Compile(p, diagnostics)) << diagnostics.ToString();
}

TEST_F(MistakesTest, OptionalInputsReachOnlyOptionalPorts) {
  const auto name = p.OptionalInput<std::string>("name");
  Pass(p, name);
  Pass(p, "hello " + name);
  p.If(name == "x", [&] { Add("a"); });
  Expect({"a run may leave 'name' out", "needs 'name'", "needs 'name'"});
}

TEST_F(MistakesTest, ChecksFieldsOfConstantItems) {
  p.ParallelFor(List{Dict{{"rate", 0.5}}}, [&](auto item) {
    Pass(p, Field<double>(item, "rat"));
    Pass(p, Field<int64_t>(item, "rate"));
  });
  p.ParallelFor(p.Input<List>("items"), [&](auto item) { return item; });
  p.Output("out",
           p.ParallelFor(p.Input<List>("more"), [&](auto x) { return x; }));
  Expect({"did you mean 'rate'?", "is 0.5, which is no Integer",
          "whose type is unknown"});
}

TEST_F(MistakesTest, ChecksStatusAndIgnoredFailures) {
  p.Add(Call{Report()});
  p.Add(Call{Report()}).After(Add("a")).After(Add("b")).IgnoreUpstreamFailure();
  p.Add(Call{Echo("String"), {{"in", Pass(p, "x")}}}).IgnoreUpstreamFailure();
  Expect({"runs only after success", "exactly one step",
          "cannot do without 'echo.out'"});
}

TEST_F(MistakesTest, ChecksSubPipelines) {
  const auto inner = [](Pipeline& sub) {
    Pass(sub, sub.Input<int64_t>("count"));
    Pass(sub, sub.Input<std::string>("mode", "a").Choices({"a", "b"}));
  };
  p.Add(SubPipeline{"one", inner, {{"cuont", 1}}});
  p.Add(SubPipeline{"two", inner, {{"count", "1"}}});
  p.Add(SubPipeline{"three", inner, {{"count", 1}, {"mode", "c"}}});
  Expect({"did you mean 'count'?", "takes Integer, but is given '1'",
          "its choices are [\"a\",\"b\"]"});
}

TEST_F(MistakesTest, RefusesValuesAndStepsOfAnotherPipeline) {
  Pipeline other("other");
  Pass(p, Pass(other, "x"));
  Add("a").After(other.Add(Call{Exit(0, "b")}));
  Expect({"a value of another pipeline", "a step of another pipeline"});
}

TEST_F(MistakesTest, RefusesNestingPastTheLimits) {
  const auto task = Exit(0, "task");
  std::function<void()> nest = [&] {
    p.Add(Call{task});
    p.WithGroup("group", nest);
  };
  nest();
  Expect({"nested more than 4096 deep"});

  p = Pipeline("test");
  Condition condition = p.Input<bool>("flag");
  for (int i = 0; i < 100'000; ++i) condition = !condition;
  p.If(condition, [&] { Add("a"); });
  Expect({"nested more than 32 deep"});
}

TEST_F(MistakesTest, WarnsOfWhatAClusterIsSureToGetWrong) {
  p.ParallelFor({"$$"}, [&](auto item) { Pass(p, item); });
  Pass(p, p.Input<std::string>("prompt", "{{ inputs.text }}"));
  Pass(p, PipelineRoot());
  const auto first = Add("c");
  Add("b").After(first).After(Add("d").After(first)).IgnoreUpstreamFailure();
  Add("e").Retry(1, {.limit = 500ms});
  Pass(p, std::string(200'000, 'x'));
  p.Add(Call{Read("CSV"),
             {{"in", p.Add(Call{Write("TSV"), {{"in", "x"}}}).Output("out")}}});
  Expect({"in a loop's items", "in the default of 'prompt'", "PipelineRoot()",
          "cannot ignore the failure", "never retries", "a task can get 128",
          "expects 'CSV', but is given 'TSV'"},
         Severity::kWarning);
}

TEST_F(MistakesTest, WarnsOfEachTaskThatIsLeftWithoutAnImage) {
  const auto bare = test::Load(
      "{name: bare, implementation: {container: {image: '', command: [c]}}}");
  p.Add(Call{bare}).Image("mine");
  p.Add(Call{bare});
  const int line = __LINE__;
  const Diagnostic warning =
      Expect({"'bare' has an empty image"}, Severity::kWarning)[0];
  EXPECT_EQ(warning.location.line, line - 1);
}

TEST_F(MistakesTest, NotesWhatAClusterMayGetWrong) {
  p.Configure({.pipeline_root = "s3://bucket"});
  const auto maybe = test::Load(R"(
name: maybe
inputs: [{name: in, type: String, optional: true}]
implementation: {container: {image: "i:latest", command: [c, {inputValue: in}]}}
)");
  const auto name = p.OptionalInput<std::string>("name");
  p.Add(Call{maybe, {{"in", name}}});
  Pass(p, "$$");
  Add("a").Retry(1, {.initial = 500ms});
  Expect({"ignores the pipeline's root", "behind a tag",
          "if a task hands it on", "whole seconds"},
         Severity::kNote);
}

TEST_F(MistakesTest, WarnsNearTheLimitOfAWorkflowsSize) {
  const auto task = Exit(0, "task");
  for (int i = 0; i < 1500; ++i) p.Add(Call{task});
  Expect({"and takes about 1500"}, Severity::kWarning);
}

}  // namespace
}  // namespace penstock
