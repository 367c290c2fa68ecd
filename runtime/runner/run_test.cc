// Tests the public interface, with real processes.

#include "penstock/runtime/runner/run.h"

#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/diagnostics/files.h"
#include "penstock/compiler/ir/reader.h"

namespace penstock::runner {
namespace {

namespace fs = std::filesystem;
using ::penstock::internal::ReadFile;
using ::penstock::internal::ReplaceFile;

// A task that runs `script` with its output file as $0, its input file as $1
// and the file for its ExecutorOutput as $2.
ir::Document Pipeline(const std::string& script,
                      const std::string& shell = "sh") {
  Diagnostics diagnostics;
  const auto document = ir::ParseDocument(
      absl::StrCat(R"(
schemaVersion: 2.1.0
pipelineInfo: {name: test}
deploymentSpec:
  executors:
    exec:
      container:
        image: busybox
        env: [{name: GREETING, value: hello}]
        command: [)",
                   shell, ", -ec, ", nlohmann::json(script).dump(), R"(]
        args:
        - "{{$.outputs.parameters['n'].output_file}}"
        - "{{$.inputs.artifacts['data'].path}}"
        - "{{$.outputs.output_file}}"
components:
  step:
    executorLabel: exec
    inputDefinitions: {artifacts: {data: &data {artifactType: {schemaTitle: system.Dataset}}}}
    outputDefinitions: &outputs {parameters: {n: {parameterType: NUMBER_INTEGER}}}
root:
  inputDefinitions:
    artifacts: {data: *data}
    parameters:
      log_dir_uri: {parameterType: STRING, defaultValue: a, isOptional: true, literals: [a, b]}
      rate: {parameterType: NUMBER_DOUBLE, isOptional: true}
  outputDefinitions: *outputs
  dag:
    outputs: {parameters: {n: {valueFromParameter: {producerSubtask: step, outputParameterKey: n}}}}
    tasks:
      step:
        taskInfo: {name: step}
        componentRef: {name: step}
        inputs: {artifacts: {data: {componentInputArtifact: data}}}
        retryPolicy: {maxRetryCount: 1}
)"),
      "test.yaml", diagnostics);
  EXPECT_EQ(diagnostics.ToString(), "");
  return document.value();
}

class RunTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::remove_all(folder_);
    ASSERT_TRUE(ReplaceFile(data_, "41\n").ok());
  }

  RunResult Execute(const ir::Document& document) {
    return runner::Run::Start(document, options_).value()->Wait();
  }

  std::string Refusal(const ir::Document& document) {
    const auto run = runner::Run::Start(document, options_);
    EXPECT_FALSE(fs::exists(options_.root));
    return std::string(run.status().message());
  }

  const std::string folder_ = testing::TempDir() + "/run_test";
  const std::string data_ = folder_ + "/data.txt";
  TaskRecord last_;
  RunOptions options_{
      .params = {{"data", data_}},
      .root = folder_ + "/root",
      .on_host = true,
      .on_task = [this](const TaskRecord& task) { last_ = task; }};
};

TEST_F(RunTest, KeepsTheIrAndTheLogBesideTheUsersFiles) {
  options_.root = folder_;
  const ir::Document document = Pipeline(
      R"sh(echo $GREETING; echo oops >&2; echo $(($(cat "$1") + 1)) > "$0")sh");
  const auto run = runner::Run::Start(document, options_).value();
  EXPECT_EQ(run->Wait().outputs.parameters.at("n"), 42);
  EXPECT_EQ(ReadFile(last_.log).value(), "hello\noops\n");
  Diagnostics diagnostics;
  EXPECT_TRUE(ir::ParseDocument(ReadFile(run->ir_file()).value(), "",
                                diagnostics) == document);
  EXPECT_EQ(ReadFile(data_).value(), "41\n");
}

TEST_F(RunTest, TheExecutorOutputWinsOverTheFile) {
  EXPECT_EQ(
      Execute(
          Pipeline(
              R"(echo 1 > "$0"; echo '{"parameterValues": {"n": 2.0}}' > "$2")"))
          .outputs.parameters.at("n")
          .dump(),
      "2");
}

TEST_F(RunTest, SaysWhyATaskFailed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"exit 3", "exit status 3"},
      {"kill -9 $$", "killed by signal 9"},
      {"true", "output 'n' was not written"},
      {R"(echo 3.0 > "$0")", "output 'n' must be an integer"},
      {R"(echo '{"typo": {}}' > "$2")", "unknown key 'typo'"},
      // What the first attempt wrote does not count for the second.
      {R"([ $KFP_RETRY_INDEX = 1 ] || { echo 1 > "$0"; exit 1; })",
       "was not written"}};
  for (const auto& [script, message] : cases) {
    EXPECT_PRED2([](auto a, auto b) { return absl::StrContains(a, b); },
                 Execute(Pipeline(script)).message, message);
  }
  EXPECT_TRUE(
      absl::StrContains(Execute(Pipeline("true", "no-such-shell")).message,
                        "cannot start no-such-shell"));
}

TEST_F(RunTest, RefusesAllBadInputsAtOnce) {
  options_.params = {{"Log dir URI", "c"}, {"rate", "nan"}, {"raet", "1"}};
  EXPECT_EQ(Refusal(Pipeline("true")),
            "input 'log_dir_uri' must be one of 'a', 'b', not 'c'\n"
            "input 'rate' must be a finite number, not 'nan'\n"
            "the pipeline has no input 'raet'; did you mean 'rate'?\n"
            "input 'data' is missing; give it a path with --param data=PATH");
  options_.params = {{"data", "file:///no/such"}};
  EXPECT_TRUE(
      absl::StrContains(Refusal(Pipeline("true")), "cannot import /no/such"));
}

TEST_F(RunTest, RunsOnlyWhatItWasAllowedTo) {
  options_.on_host = false;
  const std::string script = R"(echo 1 > "$0")";
  EXPECT_TRUE(absl::StrContains(Refusal(Pipeline(script)), "--on-host"));
  EXPECT_TRUE(absl::StrContains(Refusal(Pipeline(script, "/penstock/bin/step")),
                                "no local program"));

  options_.host_access.programs["step"] = "/bin/sh";
  EXPECT_EQ(Execute(Pipeline(script, "/penstock/bin/step")).state,
            State::kSucceeded);
  options_.host_access.on_host.insert("exec");
  EXPECT_EQ(Execute(Pipeline(script)).state, State::kSucceeded);
}

TEST_F(RunTest, ADryRunNeedsNoPermissionAndWritesNothing) {
  options_.on_host = false;
  options_.dry_run = true;
  EXPECT_EQ(Execute(Pipeline("exit 1")).state, State::kSucceeded);
  EXPECT_EQ(last_.state, State::kPlanned);
  EXPECT_EQ(last_.command.at(4), fs::path(data_).lexically_normal());
  EXPECT_FALSE(fs::exists(options_.root));
}

TEST_F(RunTest, CancelEndsGrandchildrenToo) {
  // Reading the pipe ends only once all who hold it open have gone.
  fs::remove(data_);
  ASSERT_EQ(mkfifo(data_.c_str(), 0600), 0);
  const auto run =
      runner::Run::Start(
          Pipeline(R"((trap '' TERM; exec sleep 600 > "$1") & wait)"), options_)
          .value();
  std::ifstream pipe(data_);
  run->Cancel();
  EXPECT_EQ(run->Wait().state, State::kCanceled);
  EXPECT_EQ(pipe.get(), EOF);
}

}  // namespace
}  // namespace penstock::runner
