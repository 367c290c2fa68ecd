#include "penstock/compiler/spec/load.h"

#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "penstock/sdk/graph/equality.h"
#include "penstock/sdk/graph/implementation.h"

namespace penstock {
namespace {

using internal::Implementation;
using internal::Word;

std::shared_ptr<const Component> Load(const std::string& text,
                                      const LoadOptions& options = {}) {
  Diagnostics diagnostics;
  auto component = ParseComponent(text, "c.yaml", diagnostics, options);
  if (component == nullptr) throw std::runtime_error(diagnostics.ToString());
  return component;
}

std::string Errors(const std::string& text, const LoadOptions& options = {}) {
  Diagnostics diagnostics;
  EXPECT_EQ(ParseComponent(text, "c.yaml", diagnostics, options), nullptr);
  return diagnostics.ToString();
}

#define EXPECT_HAS(text, part) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

std::string Spec(const std::string& ports, const std::string& args) {
  return ports + "\nimplementation: {container: {image: i, args: [" + args +
         "]}}\n";
}

std::string Summary(const Port& port) {
  constexpr const char* kDeliveries[] = {"value", "file", "both", "either"};
  return absl::StrCat(
      port.type.kind == Type::Kind::kOpen && !port.type.name.empty() ? "Open:"
                                                                     : "",
      port.type.ToString(), " ", kDeliveries[static_cast<int>(port.delivery)],
      port.optional ? " optional" : "",
      port.default_value ? " " + port.default_value->ToString() : "");
}

std::string Save(const std::string& name, const std::string& text) {
  const std::string path = testing::TempDir() + name;
  std::ofstream(path) << text;
  return path;
}

struct Inference {
  std::string fields;
  std::string args;
  std::string summary;
};

TEST(LoadTest, InfersInputsFromTypeAndUse) {
  const std::vector<Inference> cases = {
      {"type: INTEGER", "", "Integer value"},
      {"type: {Integer: {min: 0}}", "{inputValue: x}", "Integer value"},
      {"type: 'typing.List[str]'", "{inputValue: x}", "List value"},
      {"type: String", "{inputPath: x}", "String file"},
      {"default: 1.10", "{inputValue: x}", "Open value optional \"1.10\""},
      {"type: {GCSPath: {a: b}}", "{inputUri: x}", "Open:GCSPath file"},
      {"", "{concat: [{inputValue: x}, {inputPath: x}]}", "Open both"},
      {"", "{if: {cond: {isPresent: x}, then: a}}", "Open either"},
      {"", "{if: {cond: {inputValue: x}, then: a}}", "Open value"},
      {"", "{executorInput: null}", "Open file"},
      {"", "\"{{$.inputs.artifacts['x'].uri}}\"", "Open file"},
      {"type: model, default: a", "", "Model file optional"},
      {"type: Model", "{inputValue: x}", "Open:Model value"},
      {"type: google.VertexModel", "", "google.VertexModel file"},
      {"type: Bool, default: 'False'", "", "Boolean value optional false"},
      {"type: Float, default: '3'", "", "Float value optional 3.0"},
      {"type: List, default: '[1]'", "", "List value optional [1]"},
      {"type: List, default: '{}'", "{inputValue: x}",
       "Open value optional \"{}\""},
      {"type: Dict, default: ''", "", "Dict value optional"},
      {"type: Integer, default: 2.7", "", "Integer value optional"},
      {"type: PipelineTaskFinalStatus", "",
       "PipelineTaskFinalStatus value optional"},
  };
  for (const auto& [fields, args, summary] : cases) {
    const std::string text = Spec("inputs: [{name: x, " + fields + "}]", args);
    EXPECT_EQ(Summary(Load(text)->inputs[0]), summary) << text;
  }
}

TEST(LoadTest, InfersOutputsFromTypeAndUse) {
  const std::vector<Inference> cases = {
      {"name: y, type: Float", "{outputPath: y}", "Float value"},
      {"name: y, type: String", "{outputUri: y}", "String file"},
      {"name: y, type: CSV", "{outputPath: y}", "Open:CSV either"},
      {"name: y", "{outputUri: y}", "Open file"},
      {"name: y", "'{{$}}'", "Open file"},
      {"name: y", "'{{$}}', {outputPath: y}", "Open either"},
      {"name: y", "\"{{$.outputs.parameters['y'].output_file}}\"",
       "String value"},
      {"name: MLPipeline UI metadata, type: String", "", "Artifact file"},
  };
  for (const auto& [fields, args, summary] : cases) {
    const std::string text = Spec("outputs: [{" + fields + "}]", args);
    EXPECT_EQ(Summary(Load(text)->outputs[0]), summary) << text;
  }
}

TEST(LoadTest, MakesKeysOfAnyName) {
  const auto component =
      Load(Spec("inputs: [{name: ' Log\u00A0dir\u2013(URI)'}, {name: no}, "
                "{name: null}, {name: é}, "
                "{name: '%'}]",
                ""));
  std::vector<std::string> keys;
  for (const Port& port : component->inputs) keys.push_back(port.key);
  EXPECT_EQ(keys, (std::vector<std::string>{"log_dir_uri", "no", "null",
                                            "u00e9", "u0025"}));
  EXPECT_EQ(component->name, "c");
}

TEST(LoadTest, FoldsConstantConditionsAndRenamesRawPlaceholders) {
  const auto component =
      Load(Spec("inputs: [{name: My X}]",
                "{if: {cond: 'no', then: a, else: [b, {inputValue: My X}]}}, "
                "\"-{{$.inputs.artifacts['My X'].path}}\""));
  const std::vector<Word>& args = component->implementation->container.args;
  ASSERT_EQ(args.size(), 3u);
  EXPECT_EQ(args[0].text, "b");
  EXPECT_EQ(args[1].kind, Word::Kind::kInputValue);
  EXPECT_EQ(args[2].text, "-{{$.inputs.artifacts['my_x_file'].path}}");
}

TEST(LoadTest, RefusesABadPlaceholderAtItsPlace) {
  EXPECT_EQ(Errors(Spec("", "\"{{$.inputs.parameters['zz']}}\"")),
            "c.yaml:2:47: error: the placeholder for 'zz' names no input\n");
  EXPECT_HAS(Errors(Spec("", "\"{{$.outputs.artifacts['zz'].uri}}\"")),
             "the placeholder for 'zz' names no output");
  EXPECT_HAS(Errors(Spec("", R"('{"IfPresent": {}}')")),
             "2:47: error: IfPresent needs an 'InputName' string");
}

TEST(LoadTest, OnlyWarnsOfABadPlaceholderInAVariable) {
  Diagnostics diagnostics;
  EXPECT_NE(
      ParseComponent(
          R"(implementation: {container: {image: i, env: {A: "{{$.inputs.parameters['zz']}}"}}})",
          "c.yaml", diagnostics),
      nullptr);
  EXPECT_HAS(diagnostics.ToString(), "warning: the placeholder for 'zz'");
}

TEST(LoadTest, RefusesADefaultThatNoFileOfIrCanHold) {
  const std::string deep = std::string(194, '[') + std::string(194, ']');
  EXPECT_HAS(Errors(Spec(
                 "inputs: [{name: x, type: List, default: " + deep + "}]", "")),
             "the default of input 'x' nests more than 193 deep");
}

TEST(LoadTest, ReadsVariantsLikeTheCleanFile) {
  const auto clean = Load(
      Spec("inputs:\n- {name: a, type: Float}\n- {name: b, type: Float}", ""));
  const auto variant = Load(
      "\xEF\xBB\xBF" +
      absl::StrReplaceAll(
          Spec("inputs:\n- &a {name: a, type: FLOAT}\n- {<<: *a, name: b}", ""),
          {{"\n", "\r\n"}}));
  EXPECT_TRUE(internal::SameComponent(*variant, *clean));
}

TEST(LoadTest, ReportsEveryMistakeAtItsPlace) {
  const std::string errors = Errors(R"(inputs:
- {name: data, typ: CSV}
- {name: Data}
- {name: data_file}
implementation:
  container:
    image: i
    args: [{inputValue: dat}, {inputVal: data}, [a]]
    fileOutputs: {out: /out}
)");
  EXPECT_HAS(errors, "c.yaml:2:16: error: unknown key 'typ' in an input");
  EXPECT_HAS(errors, "3:10: error: inputs 'data' and 'Data' both become");
  EXPECT_HAS(errors, "8:25: error: 'dat' names no input");
  EXPECT_HAS(errors, "did you mean 'inputValue'?");
  EXPECT_HAS(errors, "8:49: error: an item of a command must be text");
  EXPECT_HAS(errors, "9:19: error: 'out' names no output");
  EXPECT_HAS(Errors(Spec("inputs: [{name: x}, {name: x_file}]",
                         "{inputValue: x}, {inputPath: x}")),
             "'x' and 'x_file' both become 'x_file'");
  EXPECT_HAS(Errors("implementation: {container: {}}"), "has no 'image'");
  EXPECT_HAS(Errors(Spec("inputs: [{name: x}, {name: x}]", "")),
             "1:28: error:");
  EXPECT_HAS(Errors(Spec("inputs: x", "")), "'inputs' must be a list");
  EXPECT_HAS(Errors(Spec("", "") + "---\nname: b"), "4:1: error:");
  EXPECT_HAS(Errors("- a"), "a component must be a map");
  EXPECT_HAS(Errors(""), "the file is empty");
}

TEST(LoadTest, OverridesTypes) {
  const std::string text =
      Spec("inputs: [{name: X}]\noutputs: [{name: X}]", "");
  const auto component =
      Load(text, {.types = {{"x", "Integer"}, {"outputs.X", "Model"}}});
  EXPECT_EQ(Summary(component->inputs[0]), "Integer value");
  EXPECT_EQ(Summary(component->outputs[0]), "Model file");
  EXPECT_HAS(Errors(text, {.types = {{"z", "Integer"}}}), "names no port");
}

TEST(LoadTest, ReadsTheSpecOfABody) {
  const auto component = Load(R"(name: Pick best
inputs:
- {name: a}
- {name: b, type: 'List[Float]', default: [1, 2.5]}
- {name: c, type: 'List[Model]'})");
  EXPECT_EQ(Summary(component->inputs[0]), "Artifact file");
  EXPECT_EQ(Summary(component->inputs[1]),
            "List[Float] value optional [1.0,2.5]");
  EXPECT_EQ(Summary(component->inputs[2]), "List[Model] file");
  EXPECT_EQ(component->implementation->container.command[0].text,
            "/penstock/bin/pick-best");

  const std::string errors = Errors(R"(inputs:
- {name: a, type: Integr}
- {name: b, type: Integer, default: 2.7}
- {name: c, type: Model, default: m}
outputs: [{name: d, type: 'List[Model]'}])");
  EXPECT_HAS(errors, "2:19: error: input 'a' has unknown type 'Integr'");
  EXPECT_HAS(errors, "did you mean 'Integer'?");
  EXPECT_HAS(errors, "default of input 'b' is not of type 'Integer'");
  EXPECT_HAS(errors, "cannot have a default");
  EXPECT_HAS(errors, "only an input can have");
}

class GraphTest : public testing::Test {
 protected:
  static std::string Graph(const std::string& tasks) {
    return "implementation: {graph: {tasks: {\n" + tasks + "}}}";
  }

  const LoadOptions options_ = {
      .children = {
          {"u", Save("step.yaml", Spec("inputs: [{name: n, type: Integer}]\n"
                                       "outputs: [{name: n, type: Integer}]",
                                       ""))}}};
};

TEST_F(GraphTest, PutsProducersFirst) {
  const auto component = Load(R"(outputs: [{name: r}]
implementation:
  graph:
    tasks:
      last:
        componentRef: {spec: {implementation: {container: {image: i}}}}
        isEnabled: {'>': {op1: &n {taskOutput: {taskId: first, outputName: n}}, op2: '1'}}
        executionOptions: {retryStrategy: {maxRetries: 2}, cachingStrategy: {maxCacheStaleness: P0D}}
      first: {componentRef: {url: u}, arguments: {n: '3'}}
    outputValues: {r: *n}
)",
                              options_);
  const Implementation& graph = *component->implementation;
  EXPECT_EQ(graph.tasks[0].arguments.at("n").constant, Json(3));
  EXPECT_EQ(graph.tasks[1].condition->operands[0].task, 0);
  EXPECT_EQ(graph.tasks[1].condition->operands[1].constant, Json(1));
  EXPECT_EQ(graph.tasks[1].retries, 2);
  EXPECT_FALSE(graph.tasks[1].caching);
  EXPECT_EQ(graph.results[0].task, 0);
}

TEST_F(GraphTest, ReportsMistakes) {
  const std::string errors = Errors(Graph(R"(
a: {componentRef: {url: u}, arguments: {n: {taskOutput: {taskId: b, outputName: n}}}},
b: {componentRef: {url: u}, arguments: {n: {taskOutput: {taskId: a, outputName: m}}}},
c: {componentRef: {url: elsewhere}},
d: {componentRef: {}},
e: {componentRef: {url: u}},
f: {componentRef: {url: u}, arguments: {n: many}},
g: {componentRef: {url: u}, arguments: {n: {graphInput: {inputName: x}}}},
h: {componentRef: {url: u}, arguments: {n: {taskOutput: {taskId: z, outputName: n}}}})"),
                                    options_);
  EXPECT_HAS(errors, "3:1: error: task 'a' depends on itself");
  EXPECT_HAS(errors, "'m' names no output of task 'a'");
  EXPECT_HAS(errors, "5:25: error: the component of task 'c' is unresolved");
  EXPECT_HAS(errors, "task 'd' has no 'url'");
  EXPECT_HAS(errors, "input 'n' of task 'e' has no argument");
  EXPECT_HAS(errors, "input 'n' of task 'f' needs type 'Integer'");
  EXPECT_HAS(errors, "'x' names no input");
  EXPECT_HAS(errors, "'z' names no task");
}

TEST_F(GraphTest, RefusesRecursiveAndExponentialChildren) {
  const std::string loop = Graph("a: {componentRef: {name: loop}}");
  EXPECT_HAS(Errors(loop, {.children = {{"loop", Save("loop.yaml", loop)}}}),
             "contains itself");

  LoadOptions options = {.children = {{"0", Save("0.yaml", Spec("", ""))}}};
  std::string text;
  for (int level = 1; level <= 28; ++level) {
    const std::string child =
        absl::StrCat("{componentRef: {name: ", level - 1, "}}");
    text = Graph("a: " + child + ", b: " + child);
    options.children[absl::StrCat(level)] =
        Save(absl::StrCat(level, ".yaml"), text);
  }
  EXPECT_HAS(Errors(text, options), "more than 64 MiB");
}

constexpr char kLoneComponent[] = R"(
pipelineInfo: {name: echo}
schemaVersion: 2.1.0
components:
  comp-echo:
    executorLabel: exec-echo
    inputDefinitions: &inputs
      parameters:
        a: {parameterType: NUMBER_INTEGER, defaultValue: 3.0, isOptional: true}
        Z: {parameterType: STRING, literals: [x, y]}
deploymentSpec:
  executors:
    exec-echo:
      container:
        image: i
        args: ['{"IfPresent": {"InputName": "a", "Then": ["-a"]}}']
        resources: {cpuLimit: 0.5}
root:
  inputDefinitions: *inputs
  dag:
    tasks:
      echo:
        taskInfo: {name: echo}
        cachingOptions: {enableCache: true}
        componentRef: {name: comp-echo}
        inputs:
          parameters:
            a: {componentInputParameter: a}
            Z: {componentInputParameter: Z}
)";

TEST(IrTest, UnwrapsALoneContainer) {
  const auto component = Load(kLoneComponent);
  ASSERT_EQ(component->implementation->kind, Implementation::Kind::kContainer);
  EXPECT_EQ(component->inputs[0].key, "Z");
  EXPECT_EQ(component->inputs[0].choices, (List{"x", "y"}));
  EXPECT_EQ(Summary(component->inputs[1]), "Integer value optional 3");
  const internal::Container& container = component->implementation->container;
  EXPECT_EQ(container.args[0].kind, Word::Kind::kIfPresent);
  EXPECT_EQ(container.args[0].port, 1);
  EXPECT_EQ(container.resources.at("cpu_limit"), "500m");
}

TEST(IrTest, KeepsAPipelineWithSettingsWhole) {
  const auto component =
      Load(absl::StrReplaceAll(kLoneComponent, {{"enableCache: true", ""}}));
  EXPECT_EQ(component->implementation->kind, Implementation::Kind::kIr);
  EXPECT_HAS(component->implementation->ir, "exec-echo");
}

TEST(IrTest, WarnsOfThePathOfAListOfArtifacts) {
  const std::string text = absl::StrReplaceAll(
      kLoneComponent,
      {{"&inputs",
        "&inputs\n      artifacts: {all: {isArtifactList: true, isOptional: "
        "true}}"},
       {"args: [", R"(args: ["{{$.inputs.artifacts['all'].path}}", )"}});
  Diagnostics diagnostics;
  ParseComponent(text, "c.yaml", diagnostics);
  EXPECT_HAS(diagnostics.ToString(), "'all' is a list of artifacts");
}

TEST(IrTest, VerifiesFirst) {
  EXPECT_HAS(Errors(absl::StrReplaceAll(kLoneComponent,
                                        {{"name: comp-echo", "name: lost"}})),
             "'lost'");
}

}  // namespace
}  // namespace penstock
