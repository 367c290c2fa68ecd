// Tests the public interface, with real processes.

#include "penstock/runtime/runner/run.h"

#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/compiler/ir/reader.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/sdk/base/files.h"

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

  const std::string folder_ = fs::path(testing::TempDir()) / "run_test";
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
      {R"(echo '{"artifacts": {"m": {"artifacts": [{"metadata": {"a": {}, "loss": NaN}}]}}}' > "$2")",
       "output 'm' has metadata 'loss' that holds NaN, and a pipeline"},
      {R"(echo '{"parameterValues": {"n": [{"x": -Infinity}]}}' > "$2")",
       "output 'n' holds -Infinity under 'x', and"},
      {R"(echo Infinity > "$0")", "output 'n' holds Infinity, and"},
      {R"(echo '{"artifacts": oops}' > "$2")",
       "not JSON from byte 15 on: 'oops"},
      {R"(echo '{"artifacts": {' > "$2")", "ends before its JSON does"},
      {"exit $((PENSTOCK_LOCAL_RUN + 6))", "exit status 7"},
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
                                "--host-access"));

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

// `copy` keeps the first line of `data`, and `use` reads that with `script`.
ir::Document Chain(const std::string& script = R"(cat "$0" > "$1")",
                   const std::string& caching = "{enableCache: true}",
                   const std::string& mode = "a") {
  Diagnostics diagnostics;
  const auto document =
      ir::ParseDocument(absl::StrCat(R"(
schemaVersion: 2.1.0
pipelineInfo: {name: chain}
deploymentSpec:
  executors:
    copy:
      container:
        image: busybox
        command: [sh, -ec, 'mkdir "$1"; find "$0" -type f -exec head -qn1 {} + > "$1/line"']
        args: ["{{$.inputs.artifacts['data'].path}}", "{{$.outputs.artifacts['out'].path}}"]
    use:
      container:
        image: busybox
        env: [{name: MODE, value: )",
                                     mode, R"(}]
        command: [/penstock/bin/use, -ec, )",
                                     nlohmann::json(script).dump(), R"(]
        args: ["{{$.inputs.artifacts['data'].path}}/line", "{{$.outputs.parameters['text'].output_file}}"]
components:
  copy:
    executorLabel: copy
    inputDefinitions: &in {artifacts: {data: &data {artifactType: {schemaTitle: system.Dataset}}}}
    outputDefinitions: {artifacts: {out: *data}}
  use:
    executorLabel: use
    inputDefinitions: *in
    outputDefinitions: {parameters: {text: {parameterType: STRING}}}
root:
  inputDefinitions: *in
  dag:
    tasks:
      copy:
        taskInfo: {name: copy}
        componentRef: {name: copy}
        inputs: {artifacts: {data: {componentInputArtifact: data}}}
        cachingOptions: )",
                                     caching, R"(
      use:
        taskInfo: {name: use}
        componentRef: {name: use}
        dependentTasks: [copy]
        inputs: {artifacts: {data: {taskOutputArtifact: {producerTask: copy, outputArtifactKey: out}}}}
        cachingOptions: )",
                                     caching, "\n"),
                        "chain.yaml", diagnostics);
  EXPECT_EQ(diagnostics.ToString(), "");
  return document.value();
}

class CacheTest : public RunTest {
 protected:
  CacheTest() {
    options_.host_access.programs["use"] = "/bin/sh";
    options_.on_task = [this](const TaskRecord& task) {
      tasks_[task.path] = task;
    };
  }

  // The states of `copy` and `use`.
  std::string States(const ir::Document& document = Chain()) {
    const auto run = runner::Run::Start(document, options_).value();
    run->Wait();
    ids_.push_back(run->id());
    return absl::StrCat(StateName(tasks_.at("copy").state), " ",
                        StateName(tasks_.at("use").state));
  }

  std::string Copied() const {
    return tasks_.at("copy").outputs.artifacts.at("out").items.at(0).uri;
  }
  static void Write(const std::string& path, const std::string& text) {
    ASSERT_TRUE(ReplaceFile(path, text).ok());
  }

  std::map<std::string, TaskRecord> tasks_;
  std::vector<std::string> ids_;
};

TEST_F(CacheTest, RerunsOnlyWhatAChangeReaches) {
  EXPECT_EQ(States(), "SUCCEEDED SUCCEEDED");
  EXPECT_EQ(States(), "CACHED CACHED");
  EXPECT_EQ(tasks_["use"].cache_note, "made by run " + ids_[0]);
  EXPECT_EQ(tasks_["use"].outputs.parameters.at("text"), "41\n");
  Write(data_, "41\nmore\n");
  EXPECT_EQ(States(), "SUCCEEDED CACHED");
  EXPECT_EQ(tasks_["copy"].cache_note, "input 'data' (" + data_ + ") changed");
  Write(data_, "42\n");
  EXPECT_EQ(States(), "SUCCEEDED SUCCEEDED");
  EXPECT_EQ(tasks_["use"].outputs.parameters.at("text"), "42\n");
}

TEST_F(CacheTest, CoversTheCommandTheEnvironmentAndTheProgram) {
  const std::string script = R"(echo $MODE > "$1")";
  States();
  EXPECT_EQ(States(Chain(script)), "CACHED SUCCEEDED");
  EXPECT_EQ(tasks_["use"].cache_note, "its command changed");
  const ir::Document changed = Chain(script, "{enableCache: true}", "b");
  EXPECT_EQ(States(changed), "CACHED SUCCEEDED");
  EXPECT_EQ(tasks_["use"].cache_note, "variable 'MODE' changed");
  options_.host_access.programs["use"] = folder_ + "/sh";
  Write(folder_ + "/sh", "#!/bin/sh\nexec sh \"$@\"\n");
  fs::permissions(folder_ + "/sh", fs::perms::owner_all);
  EXPECT_EQ(States(changed), "CACHED SUCCEEDED");
  EXPECT_EQ(tasks_["use"].cache_note, "its program changed");
}

TEST_F(CacheTest, ReadsFoldersWithOddNamesAndCycles) {
  const std::string input = folder_ + "/in";
  options_.root += "\xff";
  options_.params = {{"data", input}};
  Write(input + "/deep/a", "1\n");
  fs::create_directory_symlink("..", input + "/deep/up");
  States();
  EXPECT_EQ(States(), "CACHED CACHED");
  fs::rename(input + "/deep/a", input + "/deep/b\xff");
  EXPECT_EQ(States(), "SUCCEEDED CACHED");
}

TEST_F(CacheTest, NeverReusesADamagedOutput) {
  States();
  Write(Copied() + "/line", "4");
  EXPECT_EQ(States(), "SUCCEEDED CACHED");
  EXPECT_TRUE(
      tasks_["copy"].cache_note.ends_with("/out, which it wrote, changed"));
  fs::remove_all(Copied());
  EXPECT_EQ(States(), "SUCCEEDED CACHED");
}

TEST_F(CacheTest, ACopyOfAnInputWillNotDoIfTheOutputsNameIt) {
  const ir::Document document = Chain(R"(echo "$0" > "$1")");
  States(document);
  options_.force = {"copy"};
  EXPECT_EQ(States(document), "SUCCEEDED SUCCEEDED");
  EXPECT_EQ(tasks_["use"].outputs.parameters.at("text"), Copied() + "/line\n");
}

TEST_F(CacheTest, KeepsNoResultOfAnInputThatChangedMeanwhile) {
  options_.on_task = [&, keep = options_.on_task](const TaskRecord& task) {
    if (ids_.empty() && task.state == State::kRunning) Write(data_, "7\n");
    keep(task);
  };
  States();
  Write(data_, "41\n");
  EXPECT_EQ(States(), "SUCCEEDED SUCCEEDED");
}

TEST_F(CacheTest, HonoursTheIrAndTheFlags) {
  const std::string script = R"(cat "$0" > "$1")";
  States();
  EXPECT_EQ(States(Chain(script, "{}")), "SUCCEEDED SUCCEEDED");
  EXPECT_EQ(States(Chain(script, "{cacheKey: penstock-local-only}")),
            "CACHED CACHED");
  options_.force = {"use"};
  EXPECT_EQ(States(), "CACHED SUCCEEDED");
  options_.force = {"uses"};
  EXPECT_EQ(runner::Run::Start(Chain(), options_).status().message(),
            "the pipeline has no task 'uses' to force; did you mean 'use'?");
  options_.force = {};

  const ir::Document keyed = Chain(script, "{enableCache: true, cacheKey: v1}");
  States(keyed);
  Write(data_, "42\n");
  EXPECT_EQ(States(keyed), "CACHED CACHED");
  options_.use_cache = false;
  EXPECT_EQ(States(keyed), "SUCCEEDED SUCCEEDED");
}

TEST_F(CacheTest, ADryRunSaysWhatWouldRunAndWhy) {
  States();
  options_.dry_run = true;
  EXPECT_EQ(States(), "CACHED CACHED");
  Write(data_, "42\n");
  EXPECT_EQ(States(), "PLANNED PLANNED");
  EXPECT_EQ(tasks_["copy"].cache_note, "input 'data' (" + data_ + ") changed");
  EXPECT_EQ(tasks_["use"].cache_note,
            "input 'data' comes from a task that would run");
  EXPECT_EQ(Store::Open(options_.root).value()->ListRuns()->size(), 1);
}

TEST_F(CacheTest, ResumesWithoutCachingAndCleansUpTheFailedAttempt) {
  EXPECT_EQ(States(Chain("exit 1", "{}")), "SUCCEEDED FAILED");
  const std::string failed_log = tasks_["use"].log;
  options_.resume = "last";
  options_.params = {};
  EXPECT_EQ(States(Chain(R"(cat "$0" > "$1")", "{}")), "CACHED SUCCEEDED");
  EXPECT_EQ(ids_[0], ids_[1]);
  EXPECT_TRUE(absl::StrContains(
      runner::Run::Start(Pipeline("true"), options_).status().message(),
      "is of the pipeline 'chain'"));

  const auto store = Store::Open(options_.root).value();
  EXPECT_EQ(store->FindRun("last")->state, State::kSucceeded);
  ASSERT_TRUE(fs::exists(failed_log));
  ASSERT_TRUE(store->CleanUp().ok());
  EXPECT_FALSE(fs::exists(failed_log));
  EXPECT_TRUE(fs::exists(tasks_["use"].log));
  EXPECT_TRUE(fs::exists(Copied()));
}

TEST_F(CacheTest, FilesGoWithTheLastRunThatRefersToThem) {
  EXPECT_TRUE(absl::IsNotFound(Store::Open(options_.root).status()));
  States();
  States();
  const auto store = Store::Open(options_.root).value();
  std::vector<std::string> paths;
  ASSERT_TRUE(store
                  ->ForEachTask(ids_[1],
                                [&](const TaskRecord& task) {
                                  paths.push_back(task.path);
                                  EXPECT_EQ(task.command,
                                            tasks_[task.path].command);
                                })
                  .ok());
  EXPECT_EQ(paths, (std::vector<std::string>{"copy", "use"}));

  EXPECT_EQ(store->DeleteRuns({ids_[0]}).value().runs, 1);
  EXPECT_EQ(States(), "CACHED CACHED");
  const std::string note = store->FindRun(ids_[1])->folder + "/tasks/note.txt";
  Write(note, "mine");
  EXPECT_GT(store->DeleteRuns({ids_[1], ids_[2]}).value().bytes, 0);
  EXPECT_FALSE(fs::exists(options_.root + "/runs/" + ids_[0]));
  EXPECT_TRUE(fs::exists(note));
  EXPECT_TRUE(store->ListRuns()->empty());
  EXPECT_EQ(States(), "SUCCEEDED SUCCEEDED");
}

TEST_F(CacheTest, ARunningRunIsNeitherResumedNorDeleted) {
  const auto run = runner::Run::Start(Chain("sleep 600"), options_).value();
  const auto store = Store::Open(options_.root).value();
  EXPECT_EQ(store->FindRun("last")->state, State::kRunning);
  EXPECT_TRUE(
      absl::IsFailedPrecondition(store->DeleteRuns({run->id()}).status()));
  options_.resume = run->id();
  EXPECT_TRUE(absl::IsFailedPrecondition(
      runner::Run::Start(Chain(), options_).status()));
  run->Cancel();
  run->Wait();
  EXPECT_EQ(store->FindRun("last")->state, State::kCanceled);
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

TEST_F(RunTest, PeakMemoryIsTheTasksAndNotTheRunners) {
  const std::string ballast(100 << 20, 'x');
  Execute(Pipeline(R"(echo 1 > "$0")"));
  EXPECT_LT(last_.usage.peak_memory_bytes.value(), 5 << 20);
  EXPECT_EQ(ballast.find('y'), ballast.npos);

  // The first attempt's child counts, although that attempt fails.
  const auto run = runner::Run::Start(Pipeline(R"(
      [ $KFP_RETRY_INDEX = 1 ] || { dd if=/dev/zero of=/dev/null bs=50M count=1; exit 1; }
      echo 1 > "$0")"),
                                      options_)
                       .value();
  run->Wait();
  std::vector<Usage> stored;
  ASSERT_TRUE(Store::Open(options_.root)
                  .value()
                  ->ForEachTask(run->id(),
                                [&](const TaskRecord& task) {
                                  stored.push_back(task.usage);
                                })
                  .ok());
  EXPECT_NEAR(stored.at(0).peak_memory_bytes.value(), 52 << 20, 2 << 20);
  EXPECT_GT(stored.at(0).cpu_time.value(), absl::ZeroDuration());
}

TEST_F(RunTest, TaskThatAsksForNoGpuSeesNone) {
  options_.gpus = std::vector<std::string>{"0", "1"};
  Execute(Pipeline(R"(echo "[${CUDA_VISIBLE_DEVICES-unset}]"; echo 1 > "$0")"));
  EXPECT_EQ(ReadFile(last_.log).value(), "[]\n");
}

}  // namespace
}  // namespace penstock::runner
