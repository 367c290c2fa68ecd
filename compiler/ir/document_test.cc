// Tests the reader and the writer, which check each other, and values.

#include <fstream>
#include <iterator>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/internal/maps.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/compiler/ir/writer.h"

namespace penstock::ir {
namespace {

using nlohmann::json;

// The file as it is written back, or else the errors.
std::string Rewrite(const std::string& text) {
  Diagnostics diagnostics;
  const auto document = ParseDocument(text, "f", diagnostics);
  return document ? ToYaml(*document) : diagnostics.ToString();
}

std::string WithDefault(const std::string& value) {
  return "root: {inputDefinitions: {parameters: {x: {defaultValue: " + value +
         "}}}}";
}

Document Holding(const json& value) {
  Document document;
  auto& inputs = *document.spec.mutable_root()->mutable_input_definitions();
  *(*inputs.mutable_parameters())["x"].mutable_default_value() = ToProto(value);
  return document;
}

std::string Spelling(const json& value) {
  const std::string text = ToYaml(Holding(value));
  const size_t start = text.find("defaultValue: ") + 14;
  return text.substr(start, text.size() - start - 1);
}

constexpr char kPipeline[] = R"(deploymentSpec:
  executors:
    e:
      container:
        args:
        - --flag
        - "{{$.inputs.parameters['x']}}"
        - |
          set -e
            indented
        resources:
          accelerator:
            count: '1'
root:
  dag:
    tasks:
      a:
        cachingOptions: {}
        retryPolicy:
          backoffDuration: '1.500s'
          backoffFactor: 2.0
          maxRetryCount: 3
  outputDefinitions:
    artifacts:
      m:
        properties:
          p:
            constant: null
schemaVersion: 2.1.0
)";
constexpr char kPlatform[] = R"(platforms:
  kubernetes:
    deploymentSpec:
      executors:
        e:
          nodeAffinity:
          - weight: 50.0
)";

TEST(DocumentTest, WritesWhatItRead) {
  const std::string file = std::string(kPipeline) + "---\n" + kPlatform;
  EXPECT_EQ(Rewrite(file), file);
  EXPECT_EQ(Rewrite(std::string(kPlatform) + "---\n" + kPipeline), file);
}

TEST(DocumentTest, SortsTheKeysOfALargeMapAsText) {
  std::mt19937 random(1);
  std::set<std::string> sorted;
  google::protobuf::Map<std::string, int> map;
  for (int i = 0; i < 2000; ++i) {
    // Keys agree in their first 0 to 79 bytes, and some differ only by a NUL.
    std::string key(random() % 80, 'k');
    for (int n = random() % 4; n > 0; --n)
      key += std::string("\0a\xFF", 3)[random() % 3];
    sorted.insert(key);
    map[key] = i;
  }
  std::vector<std::string> keys;
  for (const auto& [key, value] : internal::SortedEntries(map)) {
    EXPECT_EQ(value, &map.at(keys.emplace_back(key)));
  }
  EXPECT_EQ(keys, std::vector(sorted.begin(), sorted.end()));
}

TEST(DocumentTest, WritesAFileOfManyPiecesWhole) {
  Document document;
  for (int i = 0; i < 1000; ++i) {
    (*document.spec.mutable_components())[std::to_string(i)].set_executor_label(
        std::string(500, 'e'));
  }
  const std::string path = testing::TempDir() + "large.yaml";
  ASSERT_TRUE(WriteDocument(document, path).ok());
  std::ifstream file(path);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  Diagnostics diagnostics;
  EXPECT_TRUE(ParseDocument(text, path, diagnostics) == document);
}

TEST(ReaderTest, TakesSnakeCaseAndTheRestWrapper) {
  EXPECT_EQ(
      Rewrite(R"({"pipeline_spec": {"pipeline_info": {"display_name": "a"}},
                        "platform_spec": {"platforms": {"other": {}}}})"),
      "deploymentSpec: {}\npipelineInfo:\n  displayName: a\n---\nplatforms:\n  "
      "other: {}\n");
}

TEST(ReaderTest, TakesAJobAndKeepsItsArgumentsAsDefaults) {
  const auto job = [](const std::string& config) {
    return Rewrite(
        "{pipelineSpec: {root: {inputDefinitions: {parameters: {n: {}}}}}, "
        "displayName: a, runtimeConfig: " +
        config + "}");
  };
  const std::string expected = Rewrite(
      "{defaultPipelineRoot: 'gs://b', root: {inputDefinitions: {parameters: "
      "{n: {defaultValue: 3, isOptional: true}}}}}");
  EXPECT_EQ(
      job("{gcsOutputDirectory: 'gs://b', parameters: {n: {intValue: '3'}}}"),
      expected);
  EXPECT_EQ(job("{gcsOutputDirectory: 'gs://b', parameterValues: {n: 3}}"),
            expected);
  const std::pair<std::string, std::string> cases[] = {
      {"{parameterValues: {m: 3}}", "has no input 'm'"},
      {"{parameters: {n: {intValue: '9007199254740993'}}}",
       "cannot hold the integer"},
      {"{parameters: {n: 3}}", "'n' must be a map"},
      {"{parameter: {}}", "did you mean 'parameters'"}};
  for (const auto& [config, error] : cases) {
    EXPECT_NE(job(config).find(error), std::string::npos) << job(config);
  }
}

TEST(ReaderTest, TakesManifestsAndNamesOtherKubernetesObjects) {
  EXPECT_EQ(
      Rewrite("{apiVersion: v, kind: Pipeline}\n---\n"
              "{apiVersion: v, kind: PipelineVersion, spec: {pipelineSpec: "
              "{sdkVersion: a}, platformSpec: {platforms: {other: {}}}}}"),
      Rewrite("sdkVersion: a\n---\nplatforms: {other: {}}"));
  EXPECT_EQ(Rewrite("{apiVersion: v, kind: Pipeline}"),
            "f:1:1: error: the file has no 'PipelineVersion' with a "
            "'pipelineSpec'\n");
  EXPECT_TRUE(Rewrite("{apiVersion: v, kind: Workflow}")
                  .starts_with("f:1:1: error: this is an Argo workflow"));
  EXPECT_EQ(Rewrite("{apiVersion: v, kind: Pod}"),
            "f:1:1: error: a Kubernetes 'Pod' is no pipeline\n");
}

TEST(ReaderTest, TypesScalarsByTheSchemaOrElseAsYaml11) {
  EXPECT_EQ(Rewrite("sdkVersion: 1.10"),
            "deploymentSpec: {}\nsdkVersion: '1.10'\n");
  EXPECT_EQ(Rewrite(WithDefault(
                "[no, 'no', y, 1_000, 0x10, 010, 1e3, -.5, 1.2.3, ~]")),
            ToYaml(Holding({false, "no", "y", 1000, 16, 8, 1000, -0.5, "1.2.3",
                            nullptr})));
}

TEST(ReaderTest, ReportsEveryError) {
  EXPECT_EQ(Rewrite(R"(pipelineInfo: {nmae: a}
root:
  executorLabel: e
  dag: {}
components: []
---
platforms: {kubernetes: {deploymentSpec: {executors: {e: {
  pvcMounts: []}}}}}
)"),
            R"(f:1:16: error: unknown key 'nmae' in 'pipelineInfo'
  note: did you mean 'name'?
f:4:3: error: 'root' cannot have both 'executorLabel' and 'dag'
f:5:13: error: 'components' must be a map, not a list
f:8:3: error: unknown key 'pvcMounts' in 'e'
  note: did you mean 'pvcMount'?
)");
}

TEST(ReaderTest, RefusesIllFormedValues) {
  const std::pair<std::string, std::string> cases[] = {
      {"", "the file is empty"},
      {kPlatform, "no pipeline"},
      {"root: {}\n---\nroot: {}", "a second 'pipeline spec'"},
      {WithDefault("9007199254740993"), "cannot hold the integer"},
      {WithDefault(".nan"), "finite"},
      {WithDefault("1e999"), "finite"},
      {WithDefault("1, parameterType: string"), "did you mean 'STRING'"},
      {WithDefault("1, isOptional: maybe"), "true or false"},
      {"root: {dag: {tasks: {a: {retryPolicy: {maxRetryCount: 2147483648}}}}}",
       "32-bit"},
      {"root: {dag: {tasks: {a: {retryPolicy: {backoffDuration: 5m}}}}}",
       "seconds"},
  };
  for (const auto& [text, error] : cases) {
    const std::string result = Rewrite(text);
    EXPECT_NE(result.find(error), result.npos) << error << "\n" << result;
  }
}

TEST(WriterTest, QuotesWhatYaml11WouldMisread) {
  for (const std::string text :
       {"no", "ON", "y", "1.10", "null", "~", "1e3", "2001-01-01", "1:30", "<<",
        "=", "", "-", "---", ".inf", "0x1", "a: b", "a #b", "{a}"}) {
    EXPECT_EQ(Spelling(text), "'" + text + "'");
  }
  EXPECT_EQ(Spelling("\x01\u2028"), R"("\u0001\u2028")");
  EXPECT_EQ(Spelling("a\xFF"), "\"a\uFFFD\"");
  EXPECT_EQ(Spelling(1e21), "1.0e+21");
  EXPECT_EQ(Spelling(100000), "100000.0");
}

TEST(WriterTest, AnyTextComesBack) {
  const std::string pieces[] = {"a",
                                " ",
                                "\n",
                                "\n",
                                "\t",
                                "\r",
                                ":",
                                "#",
                                "'",
                                "\"",
                                "\\",
                                "-",
                                "---",
                                "é",
                                "\xC2\x85",
                                "\uFEFF",
                                "<<",
                                "null",
                                "1",
                                ".",
                                std::string(1, '\0'),
                                std::string(1100, 'k')};
  std::mt19937 random(1);
  for (int i = 0; i < 3000; ++i) {
    std::string text;
    // Every other text is made of the pieces that block literals find hard.
    for (int n = random() % 7; n > 0; --n)
      text += pieces[random() % (i % 2 ? 5 : std::size(pieces))];
    const Document document = Holding(json::array(
        {text, {{text, {text, json::array({text})}}, {"z", text}}}));
    for (const std::string& file : {ToYaml(document), *ToJson(document)}) {
      Diagnostics diagnostics;
      ASSERT_TRUE(ParseDocument(file, "f", diagnostics) == document)
          << file << diagnostics.ToString();
    }
  }
}

TEST(WriterTest, RefusesFilesThatWouldLoseSomething) {
  Document document;
  EXPECT_FALSE(WriteDocument(document, testing::TempDir() + "p.txt").ok());
  EXPECT_TRUE(WriteDocument(document, testing::TempDir() + "p.json").ok());
  (*document.platform.mutable_platforms())[kKubernetesPlatform];
  EXPECT_FALSE(WriteDocument(document, testing::TempDir() + "p.json").ok());
}

TEST(ValuesTest, GivesParametersAsText) {
  EXPECT_EQ(ParameterText("a\"b"), "a\"b");
  EXPECT_EQ(ParameterText(1e-5), "0.00001");
  EXPECT_EQ(ParameterText(json::parse(R"({"b": [3.0, true], "a": "\""})")),
            R"({"a":"\"","b":[3,true]})");
  EXPECT_EQ(ToJson(ToProto({3.0, 0.5, 1e300})).dump(), "[3,0.5,1e+300]");
}

}  // namespace
}  // namespace penstock::ir
