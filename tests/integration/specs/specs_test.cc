// Gives `penstock` the forms in which specs and IR reach a user.

#include <fstream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Outcome Penstock(const std::vector<std::string>& arguments) {
  return RunProgram(Runfile("tools/penstock"), arguments);
}

void Write(const std::string& name, const std::string& text) {
  std::ofstream(testing::TempDir() + name) << text;
}

// It uses what 2.18 adds, and its task succeeds at the second attempt.
constexpr char kNewIr[] = R"(pipelineInfo: {name: new}
schemaVersion: 2.1.0
components: {comp-a: {executorLabel: exec-a}}
deploymentSpec:
  executors:
    exec-a: {container: {image: i, command: [sh, -c, 'test $KFP_RETRY_INDEX = 1']}}
root:
  dag:
    tasks:
      a:
        componentRef: {name: comp-a}
        taskInfo: {name: a}
        retryPolicy:
          maxRetryCount: 1
          policy: POLICY_ON_FAILURE
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-a:
          podResourceClaims: [{resourceClaimTemplateName: gpu}]
)";

TEST(SpecsTest, RunsAndWritesBackTheIrOf218) {
  Write("new.yaml", kNewIr);
  const Outcome run = Penstock({"run", "new.yaml", "--on-host"});
  EXPECT_EQ(run.status, 0) << run.err;
  const Outcome written = Penstock({"compile", "new.yaml", "--kfp", "2.18.2"});
  EXPECT_EQ(written.err, "");
  EXPECT_THAT(written.out, HasSubstr("policy: POLICY_ON_FAILURE\n"));
  EXPECT_THAT(written.out, HasSubstr("resourceClaimTemplateName: gpu\n"));
}

TEST(SpecsTest, NamesTheLinesThatAVersionLacks) {
  Write("new.yaml", kNewIr);
  const Outcome noted = Penstock({"check", "new.yaml"});
  EXPECT_EQ(noted.status, 0);
  EXPECT_EQ(
      noted.err,
      "new.yaml:15:11: note: a retry's policy needs Kubeflow Pipelines 2.18\n"
      "new.yaml:22:11: note: a resource claim needs Kubeflow Pipelines 2.18\n");
  for (const char* verb : {"check", "compile"}) {
    const Outcome refused = Penstock({verb, "new.yaml", "--kfp", "2.17"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("new.yaml:15:11: error: a retry's"));
    EXPECT_EQ(Penstock({verb, "new.yaml", "--kfp", "latest"}).status, 2);
  }
}

TEST(SpecsTest, ReadsAnArchiveAndLoadsTheLibraryOnlyThen) {
  Write("pipeline.yaml", kNewIr);
  ASSERT_EQ(RunProgram("tar", {"czf", "p.tar.gz", "pipeline.yaml"}).status, 0);
  const auto compile = [](const std::string& file) {
    return RunProgram(
        "env", {"LD_DEBUG=files", Runfile("tools/penstock"), "compile", file});
  };
  const Outcome plain = compile("pipeline.yaml");
  const Outcome packed = compile("p.tar.gz");
  ASSERT_EQ(packed.status, 0) << packed.err;
  EXPECT_EQ(packed.out, plain.out);
  EXPECT_THAT(packed.err, HasSubstr("libarchive"));
  EXPECT_THAT(plain.err, Not(HasSubstr("libarchive")));
}

TEST(SpecsTest, RunsAJobOfSdk18WithItsArguments) {
  Write("job.json", R"({"pipelineSpec": {
    "pipelineInfo": {"name": "job"}, "schemaVersion": "2.0.0",
    "components": {"comp-a": {"executorLabel": "exec-a",
        "inputDefinitions": {"parameters": {"n": {"type": "INT"}}}}},
    "deploymentSpec": {"executors": {"exec-a": {"container": {"image": "i",
        "command": ["test", "{{$.inputs.parameters['n']}}", "=", "3"]}}}},
    "root": {"inputDefinitions": {"parameters": {"n": {"type": "INT"}}},
      "dag": {"tasks": {"a": {"componentRef": {"name": "comp-a"},
        "taskInfo": {"name": "a"},
        "inputs": {"parameters": {"n": {"componentInputParameter": "n"}}}}}}}},
    "runtimeConfig": {"parameters": {"n": {"intValue": "3"}}}})");
  const Outcome run = Penstock({"run", "job.json", "--on-host"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(Penstock({"run", "job.json", "--on-host", "--param", "n=4"}).status,
            1);
}

TEST(SpecsTest, ACommandTestsValuesThatOnlyARunKnows) {
  Write("flags.yaml", R"(
inputs:
- {name: fast, type: Bool, default: 'False'}
- {name: loud, optional: true}
- {name: text, type: String, optional: true}
outputs: [{name: out, type: String}]
implementation:
  container:
    image: i
    command: [sh, -c, 'printf "[%s]" "$@" >"$0"', {outputPath: out}]
    args:
    - if:
        cond: {inputValue: fast}
        then: [--fast, {if: {cond: {inputValue: loud}, then: ['!', '']}}]
        else: --slow
    - concat: ['v=', {if: {cond: {inputValue: loud}, then: {inputValue: text}, else: '*'}}]
)");
  const auto run = [](const std::vector<std::string>& params) {
    std::vector<std::string> words = {"run", "flags.yaml", "--on-host"};
    for (const std::string& param : params)
      words.insert(words.end(), {"--param", param});
    const Outcome outcome = Penstock(words);
    return outcome.status == 0 ? Printed(outcome.out, "out") : outcome.err;
  };
  EXPECT_EQ(run({}), "[--slow][v=*]");
  EXPECT_EQ(run({"fast=true"}), "[--fast][v=*]");
  EXPECT_EQ(run({"loud=On"}), "[--slow][v=]");
  EXPECT_EQ(run({"fast=true", "loud=yes", "text=t:$(a) 'b' *"}),
            "[--fast][!][][v=t:$(a) 'b' *]");
  EXPECT_THAT(run({"loud=very"}),
              HasSubstr("input 'loud' must be true or false, not 'very'"));
}

}  // namespace
}  // namespace penstock::test
