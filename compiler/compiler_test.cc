// The form of the IR, and of the outline. tests/integration/language runs such
// IR.

#include "penstock/compiler/compiler.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/outline.h"
#include "penstock/compiler/test_components.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;
using ml_pipelines::PipelineTaskSpec;
using test::Echo;
using test::Exit;
using test::Pass;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class CompilerTest : public testing::Test {
 protected:
  const ir::Document& Ir() {
    if (!compiled_) {
      Diagnostics diagnostics;
      compiled_ = Compile(p, diagnostics);
      EXPECT_EQ(diagnostics.ToString(Severity::kWarning), "");
    }
    return compiled_.value().document();
  }

  // Names are unique across the pipeline.
  const PipelineTaskSpec& Task(const std::string& name) {
    for (const auto& [key, component] : Ir().spec.components()) {
      if (component.dag().tasks().contains(name)) {
        return component.dag().tasks().at(name);
      }
    }
    return Ir().spec.root().dag().tasks().at(name);
  }

  const ml_pipelines::ComponentSpec& ComponentOf(const std::string& task) {
    return Ir().spec.components().at(Task(task).component_ref().name());
  }

  const auto& Container(const std::string& task) {
    return Ir()
        .deployment.executors()
        .at(ComponentOf(task).executor_label())
        .container();
  }

  Pipeline p{"test"};

 private:
  std::optional<CompiledPipeline> compiled_;
};

TEST_F(CompilerTest, OutlineHasAncestorsInputsAndDependencies) {
  const auto limit = p.Input<double>("limit");
  const auto items = Pass(p, List{Dict{{"a", 1}, {"b", 2}}});
  std::optional<Step> inner;
  p.ParallelFor(items, [&](auto item) {
    p.If(Field<double>(item, "b") > limit, [&] {
      inner = p.Add(Call{Echo("Float", "inner"), {{"in", Field(item, "a")}}});
    });
    inner = p.Add(Call{Exit(0, "last")});
  });
  p.Add(Call{Echo("Float", "after"), {{"in", limit}}}).After(*inner);

  Diagnostics diagnostics;
  const Outline outline = OutlineOf(p, diagnostics).value();
  const auto id = [&](const char* name) { return outline.Find(name).value(); };
  EXPECT_THAT(outline.Ancestors(id("inner")),
              ElementsAre(0, id("for-loop-1"), id("condition-2")));
  EXPECT_THAT(outline.ConditionInputs(id("inner")),
              ElementsAre("for-loop-1.item", "limit"));
  EXPECT_THAT(outline.steps[id("for-loop-1")].inputs,
              ElementsAre("echo.out", "limit"));
  EXPECT_THAT(outline.steps[id("for-loop-1")].dependencies,
              ElementsAre(id("echo")));
  EXPECT_THAT(outline.steps[id("after")].dependencies,
              ElementsAre(id("for-loop-1")));
  EXPECT_EQ(
      Task("after").inputs().parameters().at("in").component_input_parameter(),
      "limit");
}

TEST_F(CompilerTest, WritesConditions) {
  const auto n = p.Input<int64_t>("n");
  const auto text = p.Input<std::string>("s");
  const auto task = [&] { p.Add(Call{Exit(0, "task")}); };
  p.If(3 < n && (text == "it's \"x\"\\" || !p.Input<bool>("b")), task)
      .ElseIf(n < 0.5 || n == 7, task)
      .Else(task);
  const std::string in = "inputs.parameter_values['pipelinechannel--";
  const std::string first = "3 < int(" + in + "n']) && (" + in +
                            R"(s'] == 'it\'s "x"\\' || !()" + in +
                            "b'] == true))";
  const std::string second = in + "n'] < 0.5 || int(" + in + "n']) == 7";
  EXPECT_EQ(Task("condition-2").trigger_policy().condition(), first);
  EXPECT_EQ(Task("condition-3").trigger_policy().condition(),
            "!(" + first + ") && (" + second + ")");
  EXPECT_EQ(Task("condition-4").trigger_policy().condition(),
            "!(" + first + ") && !(" + second + ")");
}

TEST_F(CompilerTest, TasksAfterAnUnfinishedChainAreNotInIt) {
  const auto flag = p.Input<bool>("flag");
  p.If(flag, [&] { Pass(p, 1); }).ElseIf(!flag, [&] { Pass(p, 2); });
  p.Add(Call{Exit(0, "later")});
  EXPECT_TRUE(Ir().spec.root().dag().tasks().contains("later"));
}

TEST_F(CompilerTest, SharesEqualComponentsAndSeparatesEqualContainers) {
  p.Add(Call{Echo("String", "make_report"), {{"in", "a"}}});
  p.Add(Call{Echo("Integer", "Make Report"), {{"in", 1}}});
  p.Add(Call{Echo("String", "make_report"), {{"in", "b"}}});
  EXPECT_EQ(Ir().spec.components_size(), 2);
  EXPECT_EQ(Task("make-report-3").component_ref().name(), "comp-make-report");
  EXPECT_THAT(Container("make-report").env(), IsEmpty());
  EXPECT_EQ(Container("make-report-2").env(0).name(), "PENSTOCK_COMPONENT");
}

TEST_F(CompilerTest, WritesOldAndNewResourceFields) {
  p.Add(Call{Exit(0, "fixed")})
      .CpuLimit("500m")
      .MemoryLimit("1.5Gi")
      .MemoryRequest("2K")
      .Accelerator("nvidia.com/gpu", 2)
      .Retry(3, {.initial = 500ms});
  const auto& resources = Container("fixed").resources();
  EXPECT_EQ(resources.resource_cpu_limit(), "500m");
  EXPECT_EQ(resources.cpu_limit(), 0.5);
  EXPECT_DOUBLE_EQ(resources.memory_limit(), 1.610612736);
  EXPECT_EQ(resources.resource_memory_request(), "2k");
  EXPECT_EQ(resources.accelerator().resource_count(), "2");
  EXPECT_EQ(resources.accelerator().count(), 2);
  EXPECT_EQ(resources.accelerator().type(), "nvidia.com/gpu");
  const auto& retry = Task("fixed").retry_policy();
  EXPECT_EQ(retry.backoff_duration().seconds(), 0);
  EXPECT_EQ(retry.backoff_duration().nanos(), 500'000'000);
  EXPECT_EQ(retry.backoff_max_duration().seconds(), 365 * 24 * 3600);
}

TEST_F(CompilerTest, RunTimeResourceAddsADependency) {
  const auto memory = Pass(p, "1Gi");
  p.ParallelFor({1},
                [&](auto) { p.Add(Call{Exit(0, "big")}).MemoryLimit(memory); });
  EXPECT_EQ(Container("big").resources().resource_memory_limit(),
            "{{$.inputs.parameters['memory_limit']}}");
  EXPECT_THAT(Task("penstock--loop").dependent_tasks(), ElementsAre("echo"));
}

TEST_F(CompilerTest, ScopeSettingsYieldToInnerOnes) {
  const auto task = Exit(0, "task");
  p.WithSettings(Settings().Retry(1).CpuLimit("1").Caching(false), [&] {
    p.Add(Call{task});
    p.WithSettings(Settings().Retry(2),
                   [&] { p.Add(Call{task}).CpuLimit("2"); });
  });
  p.Add(Call{task});
  EXPECT_EQ(Task("task").retry_policy().max_retry_count(), 1);
  EXPECT_EQ(Container("task").resources().resource_cpu_limit(), "1");
  EXPECT_EQ(Task("task-2").retry_policy().max_retry_count(), 2);
  EXPECT_EQ(Container("task-2").resources().resource_cpu_limit(), "2");
  EXPECT_FALSE(Task("task-2").caching_options().enable_cache());
  EXPECT_FALSE(Task("task-3").has_retry_policy());
  EXPECT_EQ(Task("task-2").caching_options().cache_key(), "");
  EXPECT_EQ(Task("task-3").caching_options().cache_key(), ir::kLocalCacheKey);
}

TEST_F(CompilerTest, DecidesCommandsAndPassesDefaults) {
  const auto tool = test::Load(R"(
name: tool
inputs:
- {name: a, type: String, optional: true}
- {name: b, type: Boolean, default: "False"}
- {name: c, type: List, default: "[1]"}
implementation:
  container:
    image: i@sha256:0
    command:
    - {concat: [--a=, {inputValue: a}]}
    - {if: {cond: {isPresent: a}, then: [-a], else: -n}}
    - {if: {cond: {inputValue: b}, then: -b}}
    - {inputValue: a}
)");
  p.Add(Call{tool});
  p.Add(Call{tool, {{"a", "x"}, {"b", true}}});
  p.Add(Call{tool, {{"a", p.OptionalInput<std::string>("a")}}});
  const std::string a = "{{$.inputs.parameters['a']}}";
  EXPECT_THAT(Container("tool").command(), ElementsAre("--a=", "-n"));
  EXPECT_THAT(Container("tool-2").command(),
              ElementsAre("--a=" + a, "-a", "-b", a));
  EXPECT_EQ(Container("tool-3").command(1),
            R"({"IfPresent":{"Else":["-n"],"InputName":"a","Then":["-a"]}})");
  const auto& inputs = Task("tool").inputs().parameters();
  EXPECT_TRUE(inputs.at("b").runtime_value().constant().has_bool_value());
  EXPECT_EQ(
      inputs.at("c").runtime_value().constant().list_value().values_size(), 1);
}

TEST_F(CompilerTest, AvoidsTheBackendsDefectsAroundLoopsAndImporters) {
  const auto list = p.Input<List>("list");
  p.ParallelFor(list, [&](auto item) {
    Pass(p, list);
    p.ParallelFor(Field<List>(item, "more"), [&](auto) { Pass(p, 1); });
  });
  p.Import<Model>(Pass(p, "uri"));
  EXPECT_EQ(Task("for-loop-1").inputs().parameters_size(), 2);
  EXPECT_EQ(Task("for-loop-2")
                .inputs()
                .parameters()
                .at("pipelinechannel--for-loop-2-scope-items")
                .parameter_expression_selector(),
            "");
  EXPECT_TRUE(Task("importer")
                  .inputs()
                  .parameters()
                  .at("uri")
                  .has_component_input_parameter());
  EXPECT_THAT(Task("importer-scope").dependent_tasks(), ElementsAre("echo-3"));
}

TEST_F(CompilerTest, AddedStepsHaveCertificatesForARootInACloud) {
  Pass(p, 1);
  p.Output("out", "constant");
  const auto image = [&](const std::string& root) {
    Diagnostics diagnostics;
    const auto compiled = Compile(p, diagnostics, {.pipeline_root = root});
    EXPECT_TRUE(compiled) << diagnostics.ToString();
    return compiled.value()
        .document()
        .deployment.executors()
        .at("exec-pass-value")
        .container()
        .image();
  };
  EXPECT_EQ(image(""), "busybox:1.37.0");
  EXPECT_EQ(image("minio://bucket"), "busybox:1.37.0");
  EXPECT_EQ(image("gs://bucket/runs"), "alpine:3.22");
  p.Configure({.pipeline_root = "s3://bucket", .shell_image = "mine"});
  EXPECT_EQ(image(""), "mine");
}

TEST_F(CompilerTest, WritesACacheKeyUnlessCachingIsOff) {
  p.Add(Call{Exit(0, "keyed")}).CacheKey("v1");
  p.Add(Call{Exit(0, "off")}).CacheKey("v1").Caching(false);
  EXPECT_TRUE(Task("keyed").caching_options().enable_cache());
  EXPECT_EQ(Task("keyed").caching_options().cache_key(), "v1");
  EXPECT_FALSE(Task("off").caching_options().enable_cache());
  EXPECT_EQ(Task("off").caching_options().cache_key(), "");
}

TEST_F(CompilerTest, OnlyATasksOwnCachingAsksForReuse) {
  const auto task = Exit(0, "task");
  p.Add(Call{task});
  p.Add(Call{task}).Caching(true);
  p.Add(Call{task}).Caching(true).Caching(false);
  p.WithSettings(Settings().Caching(true), [&] { p.Add(Call{task}); });
  p.WithGroup("group", [&] {
    p.Add(Call{task});
    p.Add(Call{task}).Caching(true);
  });
  Diagnostics diagnostics;
  EXPECT_THAT(Compile(p, diagnostics).value().host_access().reuse,
              ElementsAre("comp-group/task-6", "task-2"));
}

TEST_F(CompilerTest, DebugPauseSetsAVariableOfArgo) {
  p.Add(Call{Exit(0, "before")}).DebugPause(Pause::kBefore);
  p.Add(Call{Exit(0, "after")}).DebugPause(Pause::kAfter);
  p.Add(Call{Exit(0, "error")}).DebugPause(Pause::kOnError);
  for (const auto& [task, name] :
       {std::pair{"before", "ARGO_DEBUG_PAUSE_BEFORE"},
        {"after", "ARGO_DEBUG_PAUSE_AFTER"},
        {"error", "ARGO_DEBUG_PAUSE_ON_ERROR"}}) {
    ASSERT_EQ(Container(task).env_size(), 1);
    EXPECT_EQ(Container(task).env(0).name(), name);
    EXPECT_EQ(Container(task).env(0).value(), "true");
  }
}

TEST_F(CompilerTest, WritesACpuRequestAsAConstantOrAPlaceholder) {
  p.Add(Call{Exit(0, "fixed")}).CpuRequest("250m");
  p.Add(Call{Exit(0, "given")}).CpuRequest(p.Input<std::string>("cores"));
  const auto& fixed = Container("fixed").resources();
  EXPECT_EQ(fixed.resource_cpu_request(), "250m");
  EXPECT_EQ(fixed.cpu_request(), 0.25);
  EXPECT_EQ(fixed.resource_cpu_limit(), "");
  const auto& given = Container("given").resources();
  EXPECT_EQ(given.resource_cpu_request(),
            "{{$.inputs.parameters['cpu_request']}}");
  EXPECT_EQ(given.cpu_request(), 0);
  EXPECT_EQ(Task("given")
                .inputs()
                .parameters()
                .at("cpu_request")
                .component_input_parameter(),
            "cores");
}

TEST_F(CompilerTest, WritesEachFactOfTheRunAsItsPlaceholder) {
  const std::pair<Value<std::string>, std::string> facts[] = {
      {RunId(), "pipeline_job_uuid"},
      {RunName(), "pipeline_job_name"},
      {RunResourceName(), "pipeline_job_resource_name"},
      {RunCreateTime(), "pipeline_job_create_time_utc"},
      {RunScheduleTime(), "pipeline_job_schedule_time_utc"},
      {TaskId(), "pipeline_task_uuid"},
      {TaskName(), "pipeline_task_name"}};
  for (const auto& [fact, word] : facts) {
    p.Add(Call{Echo("String", word), {{"in", fact}}});
  }
  for (const auto& [fact, word] : facts) {
    std::string task = word;
    std::ranges::replace(task, '_', '-');
    EXPECT_EQ(Task(task)
                  .inputs()
                  .parameters()
                  .at("in")
                  .runtime_value()
                  .constant()
                  .string_value(),
              "{{$." + word + "}}");
  }
}

TEST_F(CompilerTest, ShowsThePlanAfterEachPass) {
  Pass(p, "x");
  std::map<std::string, std::string> dumps;
  Diagnostics diagnostics;
  Compile(p, diagnostics, {.after_pass = [&](auto pass, auto plan) {
            dumps.emplace(pass, plan);
          }});
  EXPECT_EQ(dumps.at("BuildScopes"), "pipeline\n  task echo\n");
  EXPECT_EQ(dumps.at("ResolveValues"),
            "pipeline\n  task echo\n    input in = \"x\"\n");
}

// This stands in for a fault of the compiler with a component that the loader
// would never make: its CPU limit reads an input that does not exist.
TEST_F(CompilerTest, IrThatFailsTheVerifierIsAnInternalError) {
  Component broken = *Exit(0, "broken");
  internal::Implementation implementation = *broken.implementation;
  implementation.container.resources["cpu_limit"] =
      "{{$.inputs.parameters['none']}}";
  broken.implementation =
      std::make_shared<internal::Implementation>(implementation);
  p.Add(Call{std::make_shared<Component>(broken)});

  Diagnostics diagnostics;
  EXPECT_FALSE(Compile(p, diagnostics));
  const std::vector<Diagnostic> errors = diagnostics.Sorted(Severity::kError);
  ASSERT_EQ(errors.size(), 1u);
  EXPECT_TRUE(errors[0].is_internal);
  EXPECT_THAT(errors[0].message,
              testing::StartsWith(
                  "internal error: the IR is not valid after lowering: "));
}

TEST_F(CompilerTest, EnvironmentReachesTheClustersCacheKey) {
  p.Add(Call{Exit(0, "task")}).Env("MODE", "a").Caching(true);
  p.Add(Call{Exit(0, "task")}).Env("MODE", "b").Caching(true);
  const auto digest = [&](const char* task) {
    return Task(task)
        .inputs()
        .parameters()
        .at("penstock-env-digest")
        .DebugString();
  };
  EXPECT_NE(digest("task"), digest("task-2"));
}

TEST_F(CompilerTest, AnImporterNamesTheBooleansThatAClusterWouldLose) {
  p.Import<Dataset>("gs://b/x", {.metadata = {{"clean", true}, {"rows", 1}}});
  const auto& executors = Ir().deployment.executors();
  const auto importer = std::ranges::find_if(
      executors, [](const auto& entry) { return entry.second.has_importer(); });
  ASSERT_NE(importer, executors.end());
  const auto& metadata = importer->second.importer().metadata().fields();
  const auto& exact = metadata.at("penstock_exact").list_value().values();
  ASSERT_EQ(exact.size(), 1);
  EXPECT_EQ(exact[0].string_value(), "clean");
}

TEST_F(CompilerTest, WritesTheInterfaceAndConfiguration) {
  p.Configure({.description = "one\ntwo: 2",
               .ttl = 1h,
               .ttl_on_failure = 2h,
               .workspace = Workspace{.size = "1Gi"}});
  p.Add(Call{test::Read("Dataset"), {{"in", p.Input<Dataset>("data")}}});
  p.Input<std::string>("mode", "no").Choices({"no", "yes"}).Describe("A mode.");
  const auto& inputs = Ir().spec.root().input_definitions().parameters();
  EXPECT_EQ(inputs.at("data").parameter_type(),
            ml_pipelines::ParameterType::STRING);
  EXPECT_EQ(inputs.at("mode").literals_size(), 2);
  EXPECT_EQ(inputs.at("mode").description(), "A mode.");
  EXPECT_THAT(Task("read").dependent_tasks(), ElementsAre("import-data"));
  const auto& config =
      Ir().platform.platforms().at("kubernetes").pipelineconfig();
  EXPECT_EQ(config.resource_ttl_on_completion(), 3600);
  EXPECT_EQ(config.resource_ttl_on_success(), 3600);
  EXPECT_EQ(config.resource_ttl_on_failure(), 7200);
  EXPECT_TRUE(config.workspace().has_kubernetes());
}

TEST_F(CompilerTest, NestsAsDeeplyAsItSays) {
  const auto echo = Echo("String");
  const auto input = p.Input<std::string>("input");
  std::function<Value<std::string>(int)> nest = [&](int levels) {
    if (levels == 0) {
      return p.Add(Call{echo, {{"in", input}}}).Output<std::string>("out");
    }
    return p.WithGroup("group", [&] { return nest(levels - 1); });
  };
  p.Output("out", nest(4096));
  Diagnostics diagnostics;
  EXPECT_TRUE(Compile(p, diagnostics)) << diagnostics.ToString();
}

TEST(CompileTest, ThreadsThatShareAComponentGetTheSameBytes) {
  const auto echo = Echo("String");
  std::vector<std::string> texts(4);
  {
    std::vector<std::jthread> threads;
    for (std::string& text : texts) {
      threads.emplace_back([&] {
        Pipeline p("test");
        p.Output("out", p.ParallelFor({"a", "b"}, [&](auto item) {
          return p.Add(Call{echo, {{"in", item + "!"}}}).Output("out");
        }));
        Diagnostics diagnostics;
        text = Compile(p, diagnostics).value().ToYaml();
      });
    }
  }
  EXPECT_THAT(texts[0], Not(HasSubstr("compiler_test")));
  EXPECT_THAT(texts, testing::Each(texts[0]));
}

}  // namespace
}  // namespace penstock
