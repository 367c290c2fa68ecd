// Tests the scheduler and the driver together, with a fake launcher and clock.

#include "penstock/runtime/runner/driver/driver.h"

#include <algorithm>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/runtime/runner/launching/executor_contract.h"

namespace penstock::runner::internal {
namespace {

using Strings = std::vector<std::string>;

// Each attempt takes a second. It copies the input `x` to the output `y`, or
// fails if `x` is "fail".
class FakeLauncher : public Launcher {
 public:
  absl::Status Start(const Launch& launch) override {
    running_.emplace(now + absl::Seconds(1), &launch);
    most_running = std::max(most_running, running_.size());
    start_seconds.push_back(absl::ToUnixSeconds(now));
    for (const std::string& gpu : launch.record.gpus)
      gpu_seconds[gpu].push_back(start_seconds.back());
    return absl::OkStatus();
  }

  std::vector<Exit> Wait(absl::Duration timeout) override {
    if (running_.empty() || running_.begin()->first > now + timeout) {
      if (timeout == absl::InfiniteDuration()) throw std::logic_error("stuck");
      now += timeout;
      return {};
    }
    const auto [end, launch] = *running_.begin();
    running_.erase(running_.begin());
    stops += launch->stop.requests();
    now = end;
    Ports outputs = PlannedOutputs(*launch);
    const auto& inputs = launch->record.inputs.parameters;
    const Json x = inputs.contains("x") ? inputs.at("x") : Json("absent");
    if (x == "fail") return {{launch->id, absl::UnknownError("boom")}};
    outputs.parameters["y"] = x;
    return {{launch->id, outputs}};
  }

  void Wake() override {}

  absl::Time now = absl::UnixEpoch();
  size_t most_running = 0;
  int stops = 0;
  std::vector<int64_t> start_seconds;
  std::map<std::string, std::vector<int64_t>> gpu_seconds;

 private:
  std::multimap<absl::Time, const Launch*> running_;
};

// The leaves of all pipelines here. `any` converts nothing.
constexpr char kLeaves[] = R"(
deploymentSpec:
  executors:
    plain: {container: {image: i, command: [plain]}}
    echo: {container: {image: i, command: [echo, "{{$.inputs.parameters['x']}}"]}}
    forms:
      container:
        image: i
        command:
        - '{"Concat": ["n=", "{{$.inputs.parameters[''n'']}}"]}'
        - '{"IfPresent": {"InputName": "n", "Then": "given", "Else": ["by", "default"]}}'
        - '{"IfPresent": {"InputName": "missing", "Then": ["never"]}}'
        - '{"IfPresent": {"InputName": "data", "Then": ["{{$.inputs.artifacts[''data''].uri}}"]}}'
        - "{{$.inputs.artifacts['data'].metadata['rows']}}"
        - "{{$.outputs.parameters['../y'].output_file}}"
        - "{{$.workspace_path}}/{{$.pipeline_task_name}}"
    cat: {container: {image: i, command: [cat, "{{$.inputs.artifacts['data'].path}}"]}}
    gpu:
      container:
        image: i
        command: [train]
        resources: {accelerator: {resourceType: nvidia.com/gpu, resourceCount: "1"}}
    sized:
      container:
        image: i
        command: [train]
        resources: {resourceCpuRequest: "{{$.inputs.parameters['x']}}"}
    remote: {importer: {artifactUri: {constant: "gs://b/d"}, metadata: {rows: 3}}}
components:
  any:
    executorLabel: plain
    inputDefinitions: {parameters: {x: {isOptional: true}}}
    outputDefinitions: {parameters: {y: {}}, artifacts: {file: {}}}
  text:
    executorLabel: echo
    inputDefinitions: {parameters: {x: {parameterType: STRING}}}
    outputDefinitions: {parameters: {y: {parameterType: STRING}}}
  integer:
    executorLabel: echo
    inputDefinitions: {parameters: {x: {parameterType: NUMBER_INTEGER, literals: [1, 2]}}}
  forms:
    executorLabel: forms
    inputDefinitions:
      parameters:
        n: {parameterType: NUMBER_INTEGER, defaultValue: 3.0}
        missing: {parameterType: STRING, isOptional: true}
      artifacts: {data: {}}
    outputDefinitions: {parameters: {../y: {}}}
  gpu: {executorLabel: gpu, inputDefinitions: {parameters: {x: {isOptional: true}}}}
  sized: {executorLabel: sized, inputDefinitions: {parameters: {x: {}}}}
  cat: {executorLabel: cat, inputDefinitions: {artifacts: {data: {}}}}
  remote: {executorLabel: remote, outputDefinitions: {artifacts: {artifact: {}}}}
)";

// Pieces of IR in YAML's flow style.
std::string Constant(const std::string& value) {
  return "{runtimeValue: {constant: " + value + "}}";
}
std::string FromDag(const std::string& name) {
  return "{componentInputParameter: " + name + "}";
}
std::string FromTask(const std::string& task) {
  return "{taskOutputParameter: {producerTask: " + task +
         ", outputParameterKey: y}}";
}
std::string Call(const std::string& name, const std::string& component,
                 const std::string& parameters = "",
                 const std::string& rest = "") {
  return absl::StrCat(name, ": {componentRef: {name: ", component,
                      "}, inputs: {parameters: {", parameters, "}}, ", rest,
                      "}, ");
}
std::string Read(const std::string& name, const std::string& component,
                 const std::string& producer, const std::string& key,
                 const std::string& rest = "") {
  return absl::StrCat(
      name, ": {componentRef: {name: ", component,
      "}, inputs: {artifacts: {data: {taskOutputArtifact: {producerTask: ",
      producer, ", outputArtifactKey: ", key, "}}}}, ", rest, "}, ");
}
// A DAG whose output `y` is that of the first of `producers` that ran.
std::string Dag(const std::string& tasks, const Strings& producers = {}) {
  std::string selectors;
  for (const std::string& task : producers) {
    selectors += "{producerSubtask: " + task + ", outputParameterKey: y}, ";
  }
  return absl::StrCat(
      "{dag: {tasks: {", tasks,
      "}, outputs: {parameters: {y: {valueFromOneof: {parameterSelectors: [",
      selectors, "]}}}}}}");
}
std::string Over(const std::string& items) {
  return "parameterIterator: {itemInput: x, items: {raw: '" + items + "'}}";
}
std::string If(const std::string& test) {
  return "triggerPolicy: {condition: \"inputs.parameter_values['x'] " + test +
         "\"}";
}
std::string ExitAfter(const std::string& name, const std::string& task) {
  return Call(name, "any", "x: {taskFinalStatus: {producerTask: " + task + "}}",
              "triggerPolicy: {strategy: ALL_UPSTREAM_TASKS_COMPLETED}");
}
constexpr char kOverInput[] =
    "parameterIterator: {itemInput: x, items: {inputParameter: list}}";

class DriverTest : public testing::Test {
 protected:
  void Define(const std::string& name, const std::string& component) {
    absl::StrAppend(&components_, "  ", name, ": ", component, "\n");
  }

  RunResult Execute(const std::string& root, Bindings arguments = {}) {
    Diagnostics diagnostics;
    const auto document = ir::ParseDocument(
        absl::StrCat(kLeaves, components_, "root: ", root, "\n"), "test.yaml",
        diagnostics);
    EXPECT_EQ(diagnostics.ToString(), "");
    const Workflow workflow = MakeWorkflow(document.value()).value();
    Driver driver(workflow, context_, std::move(arguments), launcher_,
                  {.jobs = 4,
                   .capacity = capacity_,
                   .now = [&] { return launcher_.now; },
                   .on_task =
                       [&](const TaskRecord& task) {
                         if (keep_records_) tasks_[task.path] = task;
                         if (on_task_) on_task_(task, driver);
                       },
                   .on_oversized =
                       [&](const std::string& note) { notes_.push_back(note); },
                   .on_idle = [&] { return idle_status_; },
                   .fail_fast = fail_fast_});
    return driver.Execute();
  }

  Json Output(const std::string& root) {
    RunResult result = Execute(root);
    EXPECT_EQ(result.message, "");
    return result.outputs.parameters["y"];
  }

  Strings States() const {
    Strings states;
    for (const auto& [path, task] : tasks_) {
      states.push_back(absl::StrCat(path, " ", StateName(task.state)));
    }
    return states;
  }

  RunContext context_{
      .id = "id", .pipeline = "p", .tasks_folder = "/t", .workspace = "/w"};
  FakeLauncher launcher_;
  Capacity capacity_;
  Strings notes_;
  std::string components_;
  bool keep_records_ = true;
  bool fail_fast_ = false;
  absl::Status idle_status_;
  std::function<void(const TaskRecord&, Driver&)> on_task_;
  std::map<std::string, TaskRecord> tasks_;
};

TEST_F(DriverTest, SkipsOnlyTheDependentsOfAFailedTask) {
  const RunResult result = Execute(
      Dag(Call("a", "any", "x: " + Constant("fail")) +
          Call("b", "any", "x: " + FromTask("a")) +
          Call("c", "any", "", "dependentTasks: [b]") + Call("d", "any")));
  EXPECT_EQ(result.state, State::kFailed);
  EXPECT_EQ(result.message, "task 'a' failed: boom");
  EXPECT_EQ(States(),
            (Strings{"a FAILED", "b SKIPPED", "c SKIPPED", "d SUCCEEDED"}));
}

TEST_F(DriverTest, OneOfTakesTheBranchThatRan) {
  Define("branch", Dag(Call("t", "text", "x: " + FromDag("v")), {"t"}));
  const std::string x = "x: " + Constant("5");
  EXPECT_EQ(
      Output(Dag(
          Call("no", "branch", x + ", v: " + Constant("small"), If("< 3")) +
              Call("yes", "branch", x + ", v: " + Constant("big"), If(">= 3")),
          {"no", "yes"})),
      "big");
  EXPECT_EQ(States(), (Strings{"no/t SKIPPED", "yes/t SUCCEEDED"}));
}

TEST_F(DriverTest, AConditionThatCannotBeEvaluatedFailsTheRun) {
  const RunResult result =
      Execute(Dag(Call("a", "any", "x: " + Constant("word"), If("< 3"))));
  EXPECT_EQ(result.state, State::kFailed);
  EXPECT_NE(result.message.find("cannot evaluate the condition"),
            std::string::npos);
  EXPECT_EQ(launcher_.most_running, 0);
}

TEST_F(DriverTest, CollectsInOrderWithoutSkippedIterations) {
  Define("body",
         Dag(Call("t", "any", "x: " + FromDag("x"), If("!= 2")), {"t"}));
  EXPECT_EQ(
      Output(Dag(Call("loop", "body", "", Over("[3, 2, 1]")), {"loop"})).dump(),
      "[3,1]");
  EXPECT_EQ(tasks_.at("loop[1]/t").state, State::kSkipped);
  EXPECT_EQ(Output(Dag(Call("loop", "body", "", Over("[]")), {"loop"})).dump(),
            "[]");
}

TEST_F(DriverTest, SplicesInnerLoopsButNotLists) {
  Define("outer",
         Dag(Call("in", "any", "list: " + FromDag("x"), kOverInput), {"in"}));
  EXPECT_EQ(Output(Dag(Call("out", "outer", "", Over("[[1, [2]], [], [3]]")),
                       {"out"}))
                .dump(),
            "[1,[2],3]");
  EXPECT_EQ(tasks_.at("out[2]/in[0]").name, "in");
}

TEST_F(DriverTest, SelectsFieldsAndFailsOnAMissingOne) {
  Define(
      "body",
      Dag(Call(
          "t", "any",
          R"(x: {componentInputParameter: x, parameterExpressionSelector: 'parseJson(string_value)["a"]'})")));
  Execute(Dag(Call("loop", "body", "", Over(R"([{"a": 7}, {"b": 1}])"))));
  EXPECT_EQ(tasks_.at("loop[0]/t").inputs.parameters.at("x"), 7);
  EXPECT_EQ(tasks_.at("loop[1]/t").state, State::kFailed);
}

TEST_F(DriverTest, IteratesOverCollectedArtifacts) {
  Execute(Dag(Call("make", "any", "", Over("[1, 2]")) +
              Read("use", "cat", "make", "file",
                   "artifactIterator: {itemInput: data, items: {inputArtifact: "
                   "data}}")));
  EXPECT_EQ(tasks_.at("use[1]").command, (Strings{"cat", "/t/0002-make/file"}));
}

TEST_F(DriverTest, KeepsToTheLimitsOfTheLoopAndOfTheRun) {
  const std::string loop = Over("[1, 2, 3, 4, 5, 6]");
  Execute(Dag(
      Call("l", "any", "", loop + ", iteratorPolicy: {parallelismLimit: 2}")));
  EXPECT_EQ(launcher_.most_running, 2);
  Execute(Dag(Call("l", "any", "", loop)));
  EXPECT_EQ(launcher_.most_running, 4);
}

TEST_F(DriverTest, InheritsRetriesAndBacksOff) {
  Define("group", Dag(Call("t", "any", "x: " + Constant("fail"))));
  Execute(Dag(Call("g", "group", "",
                   "retryPolicy: {maxRetryCount: 3, backoffDuration: 10s, "
                   "backoffFactor: 3}")));
  EXPECT_EQ(launcher_.start_seconds, (std::vector<int64_t>{0, 11, 42, 133}));
  EXPECT_EQ(tasks_.at("g/t").state, State::kFailed);
}

TEST_F(DriverTest, StopsRetryingAtTheDeadline) {
  Execute(Dag(Call("t", "any", "x: " + Constant("fail"),
                   "retryPolicy: {maxRetryCount: 9, backoffDuration: 10s, "
                   "backoffMaxDuration: 60s}")));
  EXPECT_EQ(launcher_.start_seconds, (std::vector<int64_t>{0, 11, 32}));
}

TEST_F(DriverTest, RetriesAFailureOnlyIfThePolicyCoversIt) {
  const std::pair<std::string, int> cases[] = {{"ALWAYS", 3},
                                               {"ON_FAILURE", 3},
                                               {"ON_ERROR", 1},
                                               {"ON_TRANSIENT_ERROR", 1}};
  for (const auto& [policy, attempts] : cases) {
    Execute(Dag(Call(
        "t", "any", "x: " + Constant("fail"),
        "retryPolicy: {maxRetryCount: 2, policy: POLICY_" + policy + "}")));
    EXPECT_EQ(tasks_.at("t").attempts, attempts) << policy;
  }
}

TEST_F(DriverTest, AnExitTaskSeesAFailureInAnyIteration) {
  Define("body", Dag(Call("loop", "any", "", Over(R"(["ok", "fail", "ok"])"))));
  const RunResult result =
      Execute(Dag(Call("body", "body") + ExitAfter("exit", "body") +
                  Call("fine", "any") + ExitAfter("exit-2", "fine")));
  EXPECT_EQ(result.state, State::kFailed);
  const Json& status = tasks_.at("exit").inputs.parameters.at("x");
  EXPECT_EQ(status["state"], "FAILED");
  EXPECT_EQ(status["pipelineTaskName"], "body");
  EXPECT_EQ(status["error"]["message"],
            "task 'body/loop[item=fail]' failed: boom");
  EXPECT_EQ(tasks_.at("exit-2").inputs.parameters.at("x")["state"], "COMPLETE");
}

TEST_F(DriverTest, AnExitTaskDoesNotFollowWhatNeverBegan) {
  Execute(Dag(Call("a", "any", "x: " + Constant("fail")) +
              Call("b", "any", "", "dependentTasks: [a]") +
              ExitAfter("exit", "b")));
  EXPECT_EQ(tasks_.at("exit").state, State::kSkipped);
}

TEST_F(DriverTest, CancelStopsTheBodyAndRunsTheExitTask) {
  Define("body", Dag(Call("loop", "any", "", Over("[1, 2, 3]")) +
                     Call("next", "any", "", "dependentTasks: [loop]")));
  on_task_ = [](const TaskRecord& task, Driver& driver) {
    if (task.path == "body/loop[0]" && task.state == State::kRunning)
      driver.Cancel();
  };
  EXPECT_EQ(
      Execute(Dag(Call("body", "body") + ExitAfter("exit", "body"))).state,
      State::kCanceled);
  EXPECT_EQ(States(), (Strings{"body/loop[0] CANCELED", "body/next CANCELED",
                               "exit SUCCEEDED"}));
  EXPECT_EQ(launcher_.stops, 1);
}

TEST_F(DriverTest, FailFastStopsTheRestAndRunsTheExitTask) {
  fail_fast_ = true;
  Define("body",
         Dag(Call("a", "any", "x: " + Constant("fail")) + Call("b", "any") +
             Call("c", "any", "", "dependentTasks: [b]")));
  const RunResult result =
      Execute(Dag(Call("body", "body") + ExitAfter("exit", "body")));
  EXPECT_EQ(result.state, State::kFailed);
  EXPECT_EQ(result.message, "task 'body/a' failed: boom");
  EXPECT_EQ(States(), (Strings{"body/a FAILED", "body/b CANCELED",
                               "body/c CANCELED", "exit SUCCEEDED"}));
}

TEST_F(DriverTest, StopsARunThatCannotBeRecorded) {
  idle_status_ = absl::UnavailableError("disk is full");
  const RunResult result =
      Execute(Dag(Call("a", "any") + ExitAfter("exit", "a")));
  EXPECT_EQ(result.state, State::kFailed);
  EXPECT_EQ(result.message, "disk is full");
  EXPECT_EQ(States(), (Strings{"a CANCELED", "exit SUCCEEDED"}));
}

TEST_F(DriverTest, CancelDoesNotWaitForARetry) {
  on_task_ = [](const TaskRecord& task, Driver& driver) {
    if (task.state == State::kRetrying) driver.Cancel();
  };
  Execute(Dag(Call("t", "any", "x: " + Constant("fail"),
                   "retryPolicy: {maxRetryCount: 1, backoffDuration: 100s}")));
  EXPECT_EQ(States(), Strings{"t CANCELED"});
  EXPECT_EQ(absl::ToUnixSeconds(launcher_.now), 1);
}

TEST_F(DriverTest, ExpandsConstantsOnce) {
  const std::string tricky = "\"{{$.pipeline_job_uuid}}\"";
  const RunResult result = Execute(
      Dag(Call(
          "t", "text",
          "z: " + FromDag("in") + ", x: " +
              Constant(
                  R"({k: ["<{{$.inputs.parameters['z']}}>", "{{$.pipeline_job_name}}"]})"))),
      {.parameters = {{"in", Share({.parameter = tricky})}}});
  EXPECT_EQ(
      tasks_.at("t").command,
      (Strings{"echo", R"({"k":["<\"{{$.pipeline_job_uuid}}\">","p"]})"}));
}

TEST_F(DriverTest, OnlyLeavesConvertAndAbsencePassesThrough) {
  Define("group",
         "{inputDefinitions: {parameters: {v: {parameterType: STRING}}}, dag: "
         "{tasks: {" +
             Call("any", "any", "x: " + FromDag("v")) +
             Call("text", "text", "x: " + FromDag("v")) +
             Call("unset", "any", "x: " + FromDag("u")) + "}}}");
  Output(Dag(
      Call("g", "group", "v: " + Constant("[1]") + ", u: " + FromDag("u"))));
  EXPECT_EQ(tasks_.at("g/any").inputs.parameters.at("x").dump(), "[1]");
  EXPECT_EQ(tasks_.at("g/text").inputs.parameters.at("x"), "[1]");
  EXPECT_TRUE(tasks_.at("g/unset").inputs.parameters.empty());
}

TEST_F(DriverTest, ChecksTypesAndLiteralsOfRunTimeValues) {
  Execute(Dag(Call("l", "integer", "", Over("[2.0, 1.5, 3]"))));
  EXPECT_EQ(tasks_.at("l[0]").command, (Strings{"echo", "2"}));
  EXPECT_EQ(tasks_.at("l[1]").message,
            "input 'x' must be an integer, not '1.5'");
  EXPECT_EQ(tasks_.at("l[2]").message,
            "input 'x' must be one of '1', '2', not '3'");
}

TEST_F(DriverTest, FillsPlaceholdersAndNeedsNoPathForARemoteUri) {
  Execute(Dag(Call("import", "remote") +
              Read("f", "forms", "import", "artifact") +
              Read("path", "cat", "import", "artifact")));
  EXPECT_EQ(tasks_.at("f").command, (Strings{"n=3", "by", "default", "gs://b/d",
                                             "3", "/t/0001-f/_.._y", "/w/f"}));
  EXPECT_EQ(tasks_.at("path").state, State::kFailed);
  EXPECT_NE(tasks_.at("path").message.find("gs://b/d"), std::string::npos);
}

TEST_F(DriverTest, ADryRunListsWhatItCannotDecide) {
  context_.dry_run = true;
  const std::string x = "x: " + FromTask("a");
  Output(Dag(Call("a", "any") + Call("maybe", "text", x, If("== 'u'")) +
             Call("never", "any", "x: " + Constant("1"), If("== 2")) +
             Call("some", "text", "list: " + FromTask("a"), kOverInput) +
             Call("two", "text", "", Over("[1, 2]"))));
  EXPECT_EQ(States(),
            (Strings{"a PLANNED", "maybe PLANNED", "never SKIPPED",
                     "some[*] PLANNED", "two[0] PLANNED", "two[1] PLANNED"}));
  EXPECT_EQ(tasks_.at("maybe").command[1], "{{$.inputs.parameters['x']}}");
  EXPECT_EQ(tasks_.at("two[1]").command[1], "2");
  EXPECT_EQ(launcher_.most_running, 0);
}

TEST_F(DriverTest, ADryRunOnlyWarnsOfAnInputThatIsNotOnThisMachine) {
  context_.dry_run = true;
  Define("branch", Dag(Call("import", "remote") +
                       Read("t", "cat", "import", "artifact")));
  Output(Dag(Call("a", "any") +
             Call("maybe", "branch", "x: " + FromTask("a"), If("== 1"))));
  EXPECT_EQ(tasks_.at("maybe/t").state, State::kPlanned);
  EXPECT_TRUE(tasks_.at("maybe/t").message.starts_with("fails if it runs"));
  Output(Dag(Call("sure", "branch")));
  EXPECT_TRUE(tasks_.at("sure/t").message.starts_with("fails if it runs"));
}

TEST_F(DriverTest, NestsThousandsDeep) {
  std::string inner = "any";
  for (int i = 0; i < 5000; ++i) {
    const std::string name = absl::StrCat("dag-", i);
    Define(name, Dag(Call("t", inner, "x: " + FromDag("x")), {"t"}));
    inner = name;
  }
  EXPECT_EQ(Output(Dag(Call("t", inner, "x: " + Constant("7")), {"t"})), 7);
}

TEST_F(DriverTest, RunsAHundredThousandIterations) {
  keep_records_ = false;
  Json items = Json::array();
  for (int i = 0; i < 100'000; ++i) items.push_back(i);
  Define("body", Dag(Call("t", "any", "x: " + FromDag("x")), {"t"}));
  RunResult result = Execute(
      Dag(Call("l", "body", "list: " + FromDag("in"), kOverInput), {"l"}),
      {.parameters = {{"in", Share({.parameter = items})}}});
  EXPECT_TRUE(result.outputs.parameters["y"] == items);
}

using Seconds = std::vector<int64_t>;

TEST_F(DriverTest, EightTasksKeepTwoGpusBusyAndNeverShareOne) {
  capacity_.gpus = Strings{"0", "1"};
  Define("body", "{dag: {tasks: {" + Call("train", "gpu") + "}}}");
  Execute("{dag: {tasks: {" +
          Call("loop", "body", "", Over("[1,2,3,4,5,6,7,8]")) + "}}}");
  EXPECT_EQ(launcher_.gpu_seconds["0"], (Seconds{0, 1, 2, 3}));
  EXPECT_EQ(launcher_.gpu_seconds["1"], (Seconds{0, 1, 2, 3}));
  EXPECT_EQ(absl::ToUnixSeconds(launcher_.now), 4);
}

TEST_F(DriverTest, FindsATaskThatFitsBehindManyThatWaitForAGpu) {
  capacity_.gpus = Strings{"0"};
  std::string tasks = Call("z", "any");
  for (int i = 0; i < 50; ++i) tasks += Call(absl::StrCat("t", i), "gpu");
  Execute("{dag: {tasks: {" + tasks + "}}}");
  EXPECT_EQ(tasks_.at("z").start_time, absl::UnixEpoch());
  EXPECT_EQ(absl::ToUnixSeconds(launcher_.now), 50);
}

TEST_F(DriverTest, TaskHoldsNoGpuWhileItWaitsForARetry) {
  capacity_.gpus = Strings{"0"};
  Execute("{dag: {tasks: {" +
          Call("a", "gpu", "x: " + Constant("fail"),
               "retryPolicy: {maxRetryCount: 1, backoffDuration: 10s}") +
          Call("b", "gpu") + "}}}");
  EXPECT_EQ(launcher_.gpu_seconds["0"], (Seconds{0, 1, 11}));
  EXPECT_EQ(tasks_.at("a").duration, absl::Seconds(12));
}

TEST_F(DriverTest, RequestsComeFromInputsAndOversizedTasksRunAlone) {
  capacity_.cpus = 2;
  Define("body", "{dag: {tasks: {" +
                     Call("train", "sized", "x: " + FromDag("x")) + "}}}");
  Execute(
      "{dag: {tasks: {" +
      Call("for-loop-1", "body", "", Over(R"([8, 8, 1, "1000m", 1, "many"])")) +
      "}}}");
  EXPECT_EQ(launcher_.start_seconds, (Seconds{0, 1, 2, 2, 3}));
  EXPECT_EQ(
      notes_,
      Strings{
          "task 'train' asks for 8 CPUs (the run has 2), so it runs alone"});
  EXPECT_EQ(tasks_.at("for-loop-1[5]/train").message,
            "its CPU request, 'many', is not a quantity such as 500m or 2Gi");
}

}  // namespace
}  // namespace penstock::runner::internal
