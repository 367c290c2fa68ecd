#include "penstock/compiler/ir/verify/verifier.h"

#include <cmath>
#include <string>

#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "penstock/compiler/ir/reader.h"

namespace penstock::ir {
namespace {

constexpr char kPipeline[] = R"(pipelineInfo: {name: demo}
schemaVersion: 2.1.0
components:
  make:
    executorLabel: exec-make
    inputDefinitions:
      parameters:
        count: {parameterType: NUMBER_INTEGER, literals: [1, 2]}
    outputDefinitions:
      parameters: {score: {parameterType: NUMBER_DOUBLE}}
      artifacts: {model: {artifactType: {schemaTitle: system.Model}}}
  use:
    executorLabel: exec-use
    inputDefinitions:
      parameters: {text: {parameterType: STRING}, all: {parameterType: LIST, defaultValue: []}}
      artifacts: {in: {artifactType: {schemaTitle: system.Model }}}
  body:
    inputDefinitions: {parameters: {item: {parameterType: STRING}}}
    outputDefinitions:
      parameters: {scores: {parameterType: LIST}}
    dag:
      outputs:
        parameters:
          scores: {valueFromParameter: {producerSubtask: inner, outputParameterKey: score}}
      tasks:
        inner:
          taskInfo: {name: inner}
          componentRef: {name: make }
          inputs: {parameters: {count: {componentInputParameter: item}}}
deploymentSpec:
  executors:
    exec-make:
      container:
        image: make
        args: ["{{$.inputs.parameters['count']}}", "{{$.outputs.artifacts['model'].path}}"]
    exec-use: {container: {image: "{{$.inputs.parameters['extra']}}"}}
root:
  inputDefinitions: {parameters: {word: {parameterType: STRING}}}
  dag:
    tasks:
      first:
        taskInfo: {name: first}
        componentRef: {name: make}
        inputs: {parameters: {count: {runtimeValue: {constant: 1}}}}
      loop:
        taskInfo: {name: loop}
        componentRef: {name: body}
        parameterIterator: {itemInput: item, items: {raw: '[1, 2]'}}
      last:
        taskInfo: {name: last}
        componentRef: {name: use}
        dependentTasks: [loop]
        triggerPolicy: {condition: "inputs.parameter_values['extra'] == 'a'"}
        inputs:
          artifacts:
            in: {taskOutputArtifact: {producerTask: first, outputArtifactKey: model}}
          parameters:
            extra: {componentInputParameter: word}
            text: {runtimeValue: {constant: "a {{$.inputs.parameters['all']}}"}}
            all: {taskOutputParameter: {producerTask: loop, outputParameterKey: scores}}
---
platforms: {kubernetes: {deploymentSpec: {executors: {exec-use: {
  pvcMount: [{pvcNameParameter: {componentInputParameter: word }}]}}}}}
)";

// The diagnostics of kPipeline after one edit.
std::string Check(const std::string& from, const std::string& to) {
  Diagnostics diagnostics;
  SourceMap map;
  const auto document = ParseDocument(
      absl::StrReplaceAll(kPipeline, {{from, to}}), "f", diagnostics, &map);
  if (document) Verify(*document, diagnostics, &map);
  return diagnostics.ToString();
}

TEST(VerifierTest, AcceptsWhatAClusterRuns) {
  EXPECT_EQ(Check("demo", "demo-2"), "");
  EXPECT_EQ(Check("\"a {{$.inputs.parameters['all']}}\"", "[true]"), "");
  EXPECT_EQ(Check("NUMBER_INTEGER", "NUMBER_DOUBLE"), "");
}

TEST(VerifierTest, GivesThePlaceAndAWayOut) {
  EXPECT_EQ(Check("[loop]", "[lop]"),
            "f:52:26: error: task 'last': this DAG has no task 'lop'\n  note: "
            "did you mean 'loop'?\n");
}

TEST(VerifierTest, FindsEachKindOfMistake) {
  const struct {
    const char* from;
    const char* to;
    const char* message;
  } cases[] = {
      {"demo", "My Demo", "error: invalid pipeline name"},
      {"2.1.0", "2.0.0", "warning: Kubeflow no longer"},
      {"2.1.0", "3", "error: 'schemaVersion' must be"},
      {"name: use}", "name: used}", "unknown component 'used'"},
      {"Label: exec-use", "Label: x", "component 'use': unknown executor 'x'"},
      {"image: make", "image: ''", "has no 'image'"},
      {"producerTask: first", "producerTask: inner", "has no task 'inner'"},
      {"producerSubtask: inner", "producerSubtask: first",
       "has no task 'first'"},
      {"Key: scores", "Key: score", "'body' has no output parameter 'score'"},
      {"Key: model", "Key: score", "'score' is a parameter"},
      {"Parameter: item", "Parameter: word",
       "'body' has no input parameter 'word'"},
      {"Parameter: word}", "Parameter: x}",
       "the pipeline has no input parameter 'x'"},
      {"Parameter: word }", "Parameter: x}",
       "f:63:34: error: settings of executor 'exec-use'"},
      {"{count: {runtime", "{x: {runtime",
       "required input parameter 'count' is missing"},
      {"  in: {task", "  x: {task", "required input artifact 'in' is missing"},
      {"  extra:", "  x:", "nor does task 'last' pass it"},
      {"constant: 1", "constant: '1'", "must be NUMBER_INTEGER, not STRING"},
      {"constant: 1", "constant: 3", "not one of its literals"},
      {"literals:", "defaultValue: 3, literals:", "not one of its literals"},
      {"literals: [1, 2]", "literals: [1, a]",
       "the literals of input 'count' must be"},
      {"defaultValue: []", "defaultValue: 1",
       "warning: component 'use': the default of input 'all'"},
      {"loop, outputParameterKey: scores", "first, outputParameterKey: score",
       "must be LIST, not NUMBER_DOUBLE"},
      {"system.Model }", "system.Dataset}",
       "warning: task 'last': 'in' is declared as 'system.Dataset'"},
      {"{model: {", "{model: {isArtifactList: true, ",
       "takes one artifact, not a list"},
      {"['count']", "['cuont']", "'make' has no input parameter 'cuont'"},
      {"['model']", "['x']", "'make' has no output artifact 'x'"},
      {"].path}}", "].pth}}",
       "warning: executor 'exec-make': unknown placeholder"},
      {"['all']", "['x']",
       "task 'last': component 'use' has no input parameter 'x'"},
      {"values['extra']", "values['word']",
       "the condition reads the unknown input 'word'"},
      {"== 'a'", "= 'a'", "invalid condition"},
      {"Parameter: item", "Parameter: item, parameterExpressionSelector: x",
       "invalid selector"},
      {"'[1, 2]'", "'{}'", "not a JSON array"},
      {"raw: '[1, 2]'", "inputParameter: x",
       "the loop is over the unknown input 'x'"},
      {"{name: first}", "{name: first}\n        dependentTasks: [last]",
       "'first' -> 'last' -> 'first'"},
      {"name: make }", "name: body}",
       "contains itself in a cycle: 'body' -> 'body'"},
  };
  for (const auto& [from, to, message] : cases) {
    const std::string result = Check(from, to);
    EXPECT_NE(result.find(message), result.npos) << message << "\n" << result;
  }
}

TEST(VerifierTest, RefusesWhatAFileCannotHold) {
  Diagnostics diagnostics;
  Document document = *ParseDocument(kPipeline, "f", diagnostics);
  document.spec.mutable_pipeline_info()->set_description("\xFF");
  document.spec.mutable_root()
      ->mutable_dag()
      ->mutable_tasks()
      ->at("first")
      .mutable_retry_policy()
      ->set_backoff_factor(NAN);
  Verify(document, diagnostics);
  EXPECT_EQ(diagnostics.ToString(),
            "error: task 'first': 'backoffFactor' holds nan, but the IR's "
            "numbers are finite\n"
            "error: the text of 'description' is not UTF-8\n");
}

TEST(VerifierTest, FindsACycleThroughVeryDeepNesting) {
  constexpr int kDepth = 50'000;
  Diagnostics diagnostics;
  Document document = *ParseDocument(kPipeline, "f", diagnostics);
  for (int i = 0; i < kDepth; ++i) {
    auto& component = (*document.spec.mutable_components())[std::to_string(i)];
    auto& task = (*component.mutable_dag()->mutable_tasks())["t"];
    task.mutable_task_info()->set_name("t");
    task.mutable_component_ref()->set_name(std::to_string((i + 1) % kDepth));
  }
  Verify(document, diagnostics);
  EXPECT_EQ(diagnostics.error_count(), 1);
  EXPECT_NE(diagnostics.ToString().find("'9' -> ... -> '0'"),
            std::string::npos);
}

}  // namespace
}  // namespace penstock::ir
