// Tests the forecast by itself, and as the scheduler uses it.

#include "penstock/runtime/runner/scheduling/argument_forecast.h"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/runtime/runner/scheduling/scheduler.h"

namespace penstock::runner::internal {
namespace {

using ::testing::HasSubstr;

// `gather` takes the files that a loop inside a group collects.
constexpr char kPipeline[] = R"(
deploymentSpec:
  executors:
    plain: {container: {image: i, command: [plain]}}
    gather: {container: {image: i, command: [gather, "ARGUMENT"]}}
components:
  make:
    executorLabel: plain
    outputDefinitions: {parameters: {list: {}}, artifacts: {file: {}}}
  gather:
    executorLabel: gather
    inputDefinitions: {artifacts: {files: {isArtifactList: true}}}
  body:
    dag:
      outputs: {artifacts: {files: {artifactSelectors: [{producerSubtask: make, outputArtifactKey: file}]}}}
      tasks:
        make:
          componentRef: {name: make}
          inputs: {parameters: {x: {componentInputParameter: x}}}
          triggerPolicy: {condition: "MAKE_IF"}
  group:
    dag:
      outputs: {artifacts: {files: {artifactSelectors: [{producerSubtask: loop, outputArtifactKey: files}]}}}
      tasks:
        loop:
          componentRef: {name: body}
          inputs: {parameters: {list: {componentInputParameter: list}}}
          parameterIterator: {itemInput: x, items: {inputParameter: list}}
root:
  dag:
    tasks:
      first: {componentRef: {name: make}}
      group:
        componentRef: {name: group}
        inputs: {parameters: {list: ITEMS, outer: {componentInputParameter: outer}}}
        OUTER_LOOP
      gather:
        componentRef: {name: gather}
        inputs:
          artifacts: {files: {taskOutputArtifact: {producerTask: group, outputArtifactKey: files}}}
          parameters: {x: {taskOutputParameter: {producerTask: first, outputParameterKey: list}}}
        triggerPolicy: {condition: "GATHER_IF"}
)";

Json Numbers(size_t count) {
  Json list = Json::array();
  for (size_t i = 0; i < count; ++i) list.push_back(i);
  return list;
}

class ArgumentForecastTest : public testing::Test {
 protected:
  // Returns the forecast's refusal, or else why the run fails. `count` is the
  // length of the pipeline's input, and of the list that `first` gives.
  std::string Failure(size_t count) {
    Diagnostics diagnostics;
    const std::optional<ir::Document> document = ir::ParseDocument(
        absl::StrReplaceAll(kPipeline, {{"ARGUMENT", argument_},
                                        {"MAKE_IF", make_if_},
                                        {"GATHER_IF", gather_if_},
                                        {"ITEMS", items_},
                                        {"OUTER_LOOP", outer_loop_}}),
        "test.yaml", diagnostics);
    EXPECT_EQ(diagnostics.ToString(), "");
    const Workflow workflow = MakeWorkflow(document.value()).value();
    const RunContext context{.folder = "/root/runs/1"};
    const ArgumentForecast forecast(
        workflow, context, [&](const Container&) { return are_programs_; });
    const PayloadPtr list = Share({.parameter = Numbers(count)});
    const Bindings arguments{.parameters = {{"list", list}, {"outer", list}}};
    started_ = 0;
    if (const absl::Status status = forecast.CheckRun(arguments); !status.ok())
      return std::string(status.message());

    Scheduler scheduler(workflow, context, arguments, [](const TaskRecord&) {});
    scheduler.UseForecast(&forecast);
    const PayloadPtr file = Share({.artifacts = {{"/root/runs/1/file"}}});
    while (const std::optional<ReadyTask> task = scheduler.Next()) {
      ++started_;
      scheduler.Finish(task->id, State::kSucceeded, "",
                       {{{"list", list}}, {{"file", file}}});
    }
    return scheduler.result().value().message;
  }

  std::string argument_ = "{{$.inputs.artifacts['files']}}";
  std::string make_if_;
  std::string gather_if_;
  std::string items_ = "{componentInputParameter: list}";
  std::string outer_loop_;
  bool are_programs_ = false;
  size_t started_ = 0;
  // An artifact takes between 100 and 130 bytes here.
  const size_t few_ = MaxArgumentBytes() / 130;
  const size_t many_ = MaxArgumentBytes() / 100;
};

TEST_F(ArgumentForecastTest, RefusesARunWhoseInputsMakeAnArgumentTooLong) {
  for (const char* argument :
       {"{{$}}", "--files={{$.inputs.artifacts['files']}}"}) {
    argument_ = argument;
    EXPECT_EQ(Failure(few_), "");
    EXPECT_THAT(Failure(many_),
                testing::AllOf(HasSubstr("task 'gather' would get"),
                               HasSubstr("its longest input is 'files'")));
    EXPECT_EQ(started_, 0U);
  }
}

TEST_F(ArgumentForecastTest, FailsALoopAsSoonAsItsLengthIsKnown) {
  items_ =
      "{taskOutputParameter: {producerTask: first, outputParameterKey: list}}";
  EXPECT_EQ(Failure(few_), "");
  EXPECT_THAT(Failure(many_),
              HasSubstr("task 'group/loop' failed: it has " +
                        std::to_string(many_) + " items, so task 'gather'"));
  EXPECT_EQ(started_, 1U);
}

TEST_F(ArgumentForecastTest, MultipliesNestedLoops) {
  outer_loop_ =
      "parameterIterator: {itemInput: y, items: {inputParameter: outer}}";
  EXPECT_EQ(Failure(20), "");
  EXPECT_THAT(Failure(1'000), HasSubstr("task 'gather' would get"));
  EXPECT_EQ(started_, 0U);
}

TEST_F(ArgumentForecastTest, CountsOnlyTheIterationsThatWrite) {
  make_if_ = "inputs.parameter_values['x'] < 5";
  EXPECT_EQ(Failure(many_), "");
  make_if_ = "inputs.parameter_values['x'] >= 5";
  EXPECT_THAT(Failure(many_ + 5), HasSubstr("task 'gather' would get"));
}

TEST_F(ArgumentForecastTest, PassesATaskThatMayBeSkipped) {
  gather_if_ = "inputs.parameter_values['x'] == 'never'";
  EXPECT_EQ(Failure(many_), "");
}

TEST_F(ArgumentForecastTest, PassesATaskThatDoesNotGetTheListAsAnArgument) {
  are_programs_ = true;
  EXPECT_EQ(Failure(many_), "");
  are_programs_ = false;
  argument_ = "{{$.inputs.artifacts['files'].path}}";
  EXPECT_EQ(Failure(many_), "");
}

}  // namespace
}  // namespace penstock::runner::internal
