// Tests how the scheduler treats connectors and hidden groups.

#include "penstock/runtime/runner/scheduling/connectors.h"

#include <map>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/runtime/runner/scheduling/scheduler.h"

namespace penstock::runner::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

// Returns a workflow whose root has `tasks`, which are YAML.
Workflow WithTasks(const std::string& tasks) {
  constexpr char kComponents[] = R"(
deploymentSpec:
  executors: {plain: {container: {image: i, command: [plain]}}}
components:
  plain: {executorLabel: plain}
  group: {dag: {tasks: {inner: {componentRef: {name: plain}}}}}
)";
  Diagnostics diagnostics;
  const std::optional<ir::Document> document = ir::ParseDocument(
      absl::StrCat(kComponents, "root: {dag: {tasks: {", tasks, "}}}"),
      "test.yaml", diagnostics);
  EXPECT_EQ(diagnostics.ToString(), "");
  return MakeWorkflow(document.value()).value();
}

TEST(ConnectorsTest, ATaskInAHiddenGroupIsCanceledLikeAnyOther) {
  const Workflow workflow = WithTasks(R"(
    first: {componentRef: {name: plain}},
    beside: {componentRef: {name: plain}, dependentTasks: [first]},
    penstock--loop: {componentRef: {name: group}, dependentTasks: [first]})");
  const RunContext context;
  std::map<std::string, State> states;
  Scheduler scheduler(workflow, context, {}, [&](const TaskRecord& record) {
    states[record.path] = record.state;
  });
  const TaskId first = scheduler.Next().value().id;
  scheduler.Cancel(Canceled::kAllButExitTasks);
  scheduler.Finish(first, State::kCanceled, "", {});
  EXPECT_FALSE(scheduler.Next());
  EXPECT_THAT(states, ElementsAre(Pair("beside", State::kCanceled),
                                  Pair("inner", State::kCanceled)));
}

TEST(ConnectorsTest, AContainerHasAPathWhateverItsName) {
  const Workflow workflow =
      WithTasks("penstock--mine: {componentRef: {name: plain}}");
  const RunContext context;
  Scheduler scheduler(workflow, context, {}, [](const TaskRecord&) {});
  EXPECT_EQ(scheduler.Next().value().path, "penstock--mine");
}

TEST(ConnectorsTest, JoinedTextGoesOnAfterAFieldThatIsNull) {
  Component join{.connector = ir::Connector::kJoin};
  join.output_parameters["output"].type = Type::kString;
  Bindings inputs;
  inputs.parameters["input-0"] = Share({.parameter = "a "});
  inputs.parameters["input-1"] = Share({.parameter = nullptr});
  inputs.parameters["input-2"] = Share({.parameter = " b"});
  const Bindings outputs = ConnectorOutputs(join, inputs, {}).value().value();
  EXPECT_EQ(outputs.parameters.at("output")->parameter, "a null b");
}

}  // namespace
}  // namespace penstock::runner::internal
