#include <string>

#include "penstock/compiler/passes/pass_fixture.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;

using CheckArgumentsTest = PassFixture;

TEST_F(CheckArgumentsTest, ReportsMissingAndMistypedArguments) {
  p.Add(Call{test::Echo("Integer", "a")});
  p.Add(Call{test::Echo("Integer", "b"), {{"in", "three"}}});
  p.Add(Call{test::Echo("Float", "c"), {{"in", 3}}});
  RunThrough("CheckArguments");
  EXPECT_THAT(
      Reported(),
      ElementsAre(
          "error: input 'in' of task 'a' is not given",
          "error: input 'in' of task 'b' takes Integer, but is given 'three'"));
}

TEST_F(CheckArgumentsTest, RefusesADefaultThatIsTooDeepToPass) {
  p.Add(
      Call{test::Load("{name: deep, implementation: {container: {image: i}}, "
                      "inputs: [{name: in, type: List, default: " +
                      std::string(33, '[') + std::string(33, ']') + "}]}")});
  RunThrough("CheckArguments");
  EXPECT_THAT(Reported(),
              ElementsAre("error: the default of input 'in' of task 'deep' is "
                          "nested more than 32 deep"));
}

TEST_F(CheckArgumentsTest, AMisspeltNameIsOneMistake) {
  p.Add(Call{test::Echo("Integer"), {{"inn", 3}}});
  RunThrough("CheckArguments");
  EXPECT_THAT(Reported(), ElementsAre("error: task 'echo' has no input 'inn'"));
}

TEST_F(CheckArgumentsTest, ADefaultOfTheWrongTypeMattersOnlyIfItIsUsed) {
  const auto component = test::Load(R"(
pipelineInfo: {name: old}
schemaVersion: 2.1.0
components: {comp-a: {executorLabel: exec-a}}
deploymentSpec: {executors: {exec-a: {container: {image: i}}}}
root:
  inputDefinitions:
    parameters: {n: {parameterType: NUMBER_INTEGER, defaultValue: '3'}}
  dag: {tasks: {a: {taskInfo: {name: a}, componentRef: {name: comp-a}}}}
)");
  p.Add(Call{component});
  p.Add(Call{component, {{"n", 3}}});
  RunThrough("CheckArguments");
  EXPECT_THAT(Reported(), ElementsAre("error: input 'n' of task 'old' takes "
                                      "Integer, but its default is '3'"));
}

}  // namespace
}  // namespace penstock::internal
