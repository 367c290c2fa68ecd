// Checkpoints in real local runs, in stubbed runs and in a body's own test.

#include "penstock/compiler/ir/checkpoints.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/spec/load.h"
#include "penstock/runtime/component/checkpoint.h"
#include "penstock/runtime/runner/run.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/sdk/pipeline.h"
#include "penstock/tests/integration/local/project.h"
#include "penstock/tests/integration/program/program.h"
#include "penstock/tools/testing/pipeline_tester.h"
#include "tests/integration/checkpoints/count_epochs.stub.h"
#include "tests/integration/checkpoints/count_in_shell.h"

namespace penstock::test {
namespace {

namespace fs = std::filesystem;
using Build = std::function<void(Pipeline&)>;
using runner::State;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// The script gets its checkpoint as $0, and its output's path as $1.
std::shared_ptr<const Component> Script(const std::string& script) {
  Diagnostics diagnostics;
  auto component = ParseComponent(
      absl::StrCat("{name: step, inputs: [{name: state, type: Checkpoint}], "
                   "outputs: [{name: out, type: Model}], implementation: "
                   "{container: {image: busybox, command: [sh, -ec, ",
                   Json(script).ToString(),
                   ", {checkpointPath: state}, {outputPath: out}]}}}"),
      "step.yaml", diagnostics, {.on_host = true});
  EXPECT_EQ(diagnostics.ToString(), "");
  return component;
}

Build OneScript(const std::string& script) {
  return [script](Pipeline& p) { p.Add(Call{Script(script)}); };
}

CompiledPipeline Compiled(const Build& build, std::string* said = nullptr) {
  Pipeline p("training");
  build(p);
  Diagnostics diagnostics;
  auto compiled = Compile(p, diagnostics);
  EXPECT_EQ(diagnostics.ToString(Severity::kError), "");
  if (said != nullptr) *said = diagnostics.ToString();
  return compiled.value();
}

void Train(Pipeline& p) {
  p.Add(CountEpochs{.rate = p.Input<int64_t>("rate", 1),
                    .data = p.Import<Dataset>("data.txt")});
}

class CheckpointTest : public testing::Test {
 protected:
  struct Finished {
    // How many epochs the last task printed, in all its attempts.
    int Epochs() const {
      const std::vector<std::string> pieces = absl::StrSplit(Log(), "epoch ");
      return static_cast<int>(pieces.size()) - 1;
    }
    std::string Log() const { return FileText(tasks.back().log); }
    int64_t Sum() const { return tasks.back().outputs.parameters.at("sum"); }
    std::string Made() const {
      return FileText(tasks.back().outputs.artifacts.at("out").items[0].uri);
    }

    State state = State::kFailed;
    std::vector<runner::TaskRecord> tasks;
  };

  Finished Start(const CompiledPipeline& pipeline) {
    Finished finished;
    runner::RunOptions options = project_.options;
    options.host_access = pipeline.host_access();
    if (!program_.empty())
      options.host_access.programs.begin()->second = program_;
    options.on_ignored_setting = [](const std::string& line) {
      EXPECT_THAT(line, Not(HasSubstr("workspace")));
    };
    options.on_task = [&](const runner::TaskRecord& task) {
      if (task.state != State::kRunning && task.state != State::kRetrying) {
        finished.tasks.push_back(task);
      }
    };
    const auto run = runner::Run::Start(pipeline.document(), options).value();
    finished.state = run->Wait().state;
    id_ = run->id();
    folder_ = fs::path(run->tasks_folder()).parent_path();
    return finished;
  }

  Finished Resume(const CompiledPipeline& pipeline) {
    project_.options.resume = id_;
    Finished finished = Start(pipeline);
    project_.options.resume.clear();
    return finished;
  }

  Project project_;
  // If it is set, it stands for the program of the only C++ component.
  std::string program_;
  std::string id_;
  fs::path folder_;
};

TEST_F(CheckpointTest, ATrainerKilledAtEpoch60Runs41MoreWhenRetried) {
  const auto pipeline =
      Compiled([](Pipeline& p) { p.Add(CountEpochs{.rate = 2}).Retry(1); });
  const Finished run = Start(pipeline);
  ASSERT_EQ(run.state, State::kSucceeded);
  EXPECT_EQ(run.Epochs(), 60 + 41);
  EXPECT_EQ(run.Sum(), 200);
  EXPECT_FALSE(fs::exists(folder_ / "checkpoints"));
  const Finished again = Start(pipeline);
  EXPECT_EQ(again.tasks[0].state, State::kCached) << again.tasks[0].cache_note;
}

TEST_F(CheckpointTest, ATrainerKilledAtEpoch60Runs41MoreWhenResumed) {
  const auto pipeline = Compiled(Train);
  const Finished killed = Start(pipeline);
  ASSERT_THAT(killed.tasks.back().message, HasSubstr("signal"));
  EXPECT_EQ(killed.Epochs(), 60);
  const Finished resumed = Resume(pipeline);
  ASSERT_EQ(resumed.state, State::kSucceeded) << resumed.Log();
  EXPECT_EQ(resumed.Epochs(), 41);
  EXPECT_EQ(resumed.Sum(), 100);
  const runner::TaskRecord again = Start(pipeline).tasks.back();
  EXPECT_EQ(again.state, State::kCached) << again.cache_note;
}

TEST_F(CheckpointTest, ACommandGetsItThroughAPlaceholder) {
  const Finished run = Start(
      Compiled([](Pipeline& p) { p.Add(CountInShell{.rate = 3}).Retry(1); }));
  ASSERT_EQ(run.state, State::kSucceeded) << run.Log();
  EXPECT_EQ(run.Epochs(), 60 + 41);
  EXPECT_EQ(run.Sum(), 300);
}

TEST_F(CheckpointTest, AnotherRunStartsEmpty) {
  const auto pipeline = Compiled(Train);
  Start(pipeline);
  EXPECT_EQ(Start(pipeline).Epochs(), 60);
}

TEST_F(CheckpointTest, StartsEmptyAfterAParameterOrAnInputFileChanged) {
  const auto pipeline = Compiled(Train);
  Start(pipeline);
  project_.options.params = {{"rate", "2"}};
  EXPECT_THAT(Resume(pipeline).Log(),
              HasSubstr("since input 'rate' changed\nepoch 1\n"));
  WriteFile("data.txt", "other");
  EXPECT_THAT(Resume(pipeline).Log(),
              HasSubstr("since input 'data' (data.txt) changed\nepoch 1\n"));
  EXPECT_EQ(Resume(pipeline).Sum(), 200);
}

TEST_F(CheckpointTest, StartsEmptyAfterItsProgramChanged) {
  const auto pipeline = Compiled(Train);
  program_ = fs::absolute("trainer");
  WriteFile(program_, "#!/bin/sh\nexec " +
                          pipeline.host_access().programs.begin()->second +
                          " \"$@\"\n");
  Shell("chmod +x trainer");
  ASSERT_EQ(Start(pipeline).Epochs(), 60);
  Shell("echo >>trainer");
  EXPECT_THAT(Resume(pipeline).Log(),
              HasSubstr("since its program changed\nepoch 1\n"));
}

TEST_F(CheckpointTest, ACacheKeyDoesNotStandForItsInputs) {
  const auto pipeline = Compiled([](Pipeline& p) {
    p.Add(CountEpochs{.rate = p.Input<int64_t>("rate", 1)}).CacheKey("key");
  });
  Start(pipeline);
  project_.options.params = {{"rate", "2"}};
  EXPECT_EQ(Resume(pipeline).Epochs(), 60);
}

TEST_F(CheckpointTest, GoesOnWithMoreMemory) {
  const auto with = [](const char* limit) {
    return Compiled(
        [=](Pipeline& p) { p.Add(CountEpochs{}).MemoryLimit(limit); });
  };
  Start(with("1Gi"));
  EXPECT_EQ(Resume(with("2Gi")).Epochs(), 41);
}

// Only an attempt that starts from nothing reads the file, and it then fails.
constexpr char kReadsOnce[] =
    R"([ -e "$0/saved" ] || { sh prepare.sh >"$0/new"; mv "$0/new" "$0/saved"; exit 1; }
cp "$0/saved" "$1")";

TEST_F(CheckpointTest, StartsEmptyAfterAScriptChanged) {
  WriteFile("prepare.sh", "echo old");
  const auto pipeline = Compiled(OneScript(kReadsOnce));
  Start(pipeline);
  WriteFile("prepare.sh", "echo new");
  EXPECT_THAT(Resume(pipeline).Log(), HasSubstr("since prepare.sh changed"));
  EXPECT_EQ(Resume(pipeline).Made(), "new\n");
}

TEST_F(CheckpointTest, AResultRestsOnWhatWasReadBeforeTheRunWasResumed) {
  WriteFile("prepare.sh", "cat settings");
  WriteFile("settings", "old");
  const auto pipeline = Compiled(OneScript(kReadsOnce));
  Start(pipeline);
  ASSERT_EQ(Resume(pipeline).Made(), "old");
  EXPECT_EQ(Start(pipeline).tasks[0].state, State::kCached);
  WriteFile("settings", "new");
  EXPECT_EQ(Start(pipeline).tasks[0].cache_note, "settings changed");
}

// The runner may be killed, and then learns nothing from the task's end.
TEST_F(CheckpointTest, WhatWasReadIsStoredBeforeEachSave) {
  WriteFile("settings", "text");
  const Finished run = Start(Compiled(OneScript(
      R"(cat settings; : >"$0/saved"; grep -ac /settings "$0.history" >"$1")")));
  EXPECT_EQ(run.Made(), "1\n");
}

TEST_F(CheckpointTest, StartsEmptyIfItsHistoryIsDamaged) {
  const auto pipeline = Compiled(Train);
  Start(pipeline);
  Shell("truncate -s 40 " + folder_.string() + "/checkpoints/*.history");
  EXPECT_EQ(Resume(pipeline).Epochs(), 60);
}

TEST_F(CheckpointTest, EqualItemsThatRunAtOnceHaveOneEach) {
  project_.options.jobs = 4;
  const Finished run = Start(Compiled([](Pipeline& p) {
    p.ParallelFor(std::vector<int64_t>{2, 2, 2}, [&](Value<int64_t> rate) {
      p.Add(CountEpochs{.rate = rate}).Retry(1);
    });
  }));
  ASSERT_EQ(run.tasks.size(), 3u);
  for (const runner::TaskRecord& task : run.tasks) {
    EXPECT_EQ(task.attempts, 2);
    EXPECT_EQ(task.outputs.parameters.at("epochs_run"), 41);
    EXPECT_EQ(task.outputs.parameters.at("sum"), 200);
  }
}

TEST_F(CheckpointTest, EachRoundOfARepeatHasItsOwn) {
  const Finished run = Start(Compiled([](Pipeline& p) {
    p.Repeat(
        p.Input<int64_t>("start", 0),
        [&](Value<int64_t>) { return p.Add(CountEpochs{}).Retry(1).sum(); },
        [](Value<int64_t> sum) { return sum < 0; }, {.at_most = 2});
  }));
  std::vector<int> attempts;
  for (const runner::TaskRecord& task : run.tasks) {
    if (task.name.starts_with("count")) attempts.push_back(task.attempts);
  }
  EXPECT_THAT(attempts, ElementsAre(2, 2));
}

TEST_F(CheckpointTest, ThatOfAnAllowedFailureGoesWhenTheRunSucceeds) {
  const Finished run = Start(Compiled([](Pipeline& p) {
    p.Add(CountEpochs{}).MayFail();
    p.Add(CountInShell{}).Retry(1).MayFail();
  }));
  ASSERT_EQ(run.state, State::kSucceeded);
  for (const runner::TaskRecord& task : run.tasks) {
    EXPECT_EQ(task.state,
              task.name == "count-epochs" ? State::kFailed : State::kSucceeded);
  }
  EXPECT_FALSE(fs::exists(folder_ / "checkpoints"));
}

TEST_F(CheckpointTest, GoesWhenItsTaskSucceedsOrItsRunIsDeleted) {
  const Finished run = Start(Compiled([](Pipeline& p) {
    p.Add(CountEpochs{.killed_at = 0});
    p.Add(CountInShell{});
  }));
  ASSERT_EQ(run.state, State::kFailed);
  std::vector<std::string> left;
  for (const auto& entry : fs::directory_iterator(folder_ / "checkpoints")) {
    left.push_back(entry.path().filename());
  }
  EXPECT_THAT(left, Not(IsEmpty()));
  EXPECT_THAT(left, Each(testing::StartsWith("count-in-shell-")));

  const auto store = runner::Store::Open(project_.options.root).value();
  ASSERT_TRUE(store->DeleteRuns({id_}).ok());
  EXPECT_FALSE(fs::exists(folder_));
}

TEST_F(CheckpointTest, AnOutputMayNotLinkIntoIt) {
  const Finished run =
      Start(Compiled(OneScript(R"(: >"$0/best"; ln -s "$0/best" "$1")")));
  EXPECT_THAT(run.tasks[0].message,
              HasSubstr("'out' in its outputs leads into its checkpoint"));
}

TEST_F(CheckpointTest, SurvivesBeingCompiledAndUsedAsAStep) {
  Diagnostics diagnostics;
  const auto alone =
      CompileComponent(CountInShell::Definition(), "a.yaml", diagnostics);
  const auto pipeline = Compiled([](Pipeline& p) { p.Add(CountInShell{}); });
  for (const std::string& text : {alone.value().ToYaml(), pipeline.ToYaml()}) {
    const auto step = ParseComponent(text, "b.yaml", diagnostics);
    const auto outer =
        Compiled([&](Pipeline& p) { p.Add(Call{step}).Retry(1); });
    EXPECT_THAT(outer.ToYaml(), HasSubstr("10Gi"));
    EXPECT_THAT(outer.ToYaml(), HasSubstr(ir::kCheckpointScopeInput));
    project_.options.use_cache = false;
    EXPECT_EQ(Start(outer).Epochs(), 60 + 41);
  }
}

TEST(CheckpointOnClusterTest, GetsAWorkspaceUnlessThePipelineHasOne) {
  std::string said;
  EXPECT_THAT(Compiled(Train, &said).ToYaml(), HasSubstr("10Gi"));
  EXPECT_THAT(said, HasSubstr("'count-epochs' keeps its checkpoint in a"));
  const auto own = Compiled(
      [](Pipeline& p) {
        p.Configure({.workspace = Workspace{.size = "3Gi"}});
        Train(p);
      },
      &said);
  EXPECT_THAT(own.ToYaml(), HasSubstr("3Gi"));
  EXPECT_THAT(said, Not(HasSubstr("checkpoint")));
}

// Runs the command as a cluster's launcher would, with a workspace of its own.
TEST(CheckpointOnClusterTest, TheWrapperKeepsAFolderForEachScope) {
  const std::string stem = testing::TempDir() + "/a [b]*";
  const auto pipeline = Compiled(OneScript(
      R"(echo "$0" $(ls "$0"); [ -e "$0/a" ] || { : >"$0/a"; exit 3; })"));
  const auto& container =
      pipeline.document().deployment.executors().begin()->second.container();
  const auto run = [&](const std::string& scope) {
    std::vector<std::string> words;
    for (const std::string& word : container.command()) {
      words.push_back(absl::StrReplaceAll(
          word,
          {{ir::kCheckpointStem, stem},
           {"{{$.inputs.parameters['state']}}", stem},
           {"{{$.inputs.parameters['penstock-checkpoint-scope']}}", scope},
           {"{{$.inputs.parameters['penstock-checkpoint-task']}}", "step"}}));
    }
    const Outcome outcome =
        RunProgram("/bin/sh", {words.begin() + 1, words.end()});
    return absl::StrCat(outcome.status, " ", outcome.out);
  };
  EXPECT_EQ(run("7"), "3 " + stem + "-7-step\n");
  EXPECT_EQ(run("8"), "3 " + stem + "-8-step\n");
  EXPECT_EQ(run("7"), "0 " + stem + "-7-step a\n");
  EXPECT_FALSE(fs::exists(stem + "-7-step"));
  EXPECT_TRUE(fs::exists(stem + "-8-step/a"));
}

TEST(CheckpointSpecTest, RefusesMistakes) {
  const auto errors = [](const std::string& spec) {
    Diagnostics diagnostics;
    ParseComponent(spec, "a.yaml", diagnostics);
    return diagnostics.ToString();
  };
  const auto with_command = [&](const char* type, const char* words) {
    return errors(
        absl::StrCat("{inputs: [{name: a, type: ", type,
                     "}], implementation: {container: {image: x, command: [",
                     words, "]}}}"));
  };
  EXPECT_THAT(errors("outputs: [{name: a, type: Checkpoint}]"),
              HasSubstr("1:27: error: output 'a' is a Checkpoint, which must"));
  EXPECT_THAT(errors("inputs: [{name: a, type: Checkpoint, default: x}]"),
              HasSubstr("without 'default'"));
  EXPECT_THAT(errors("inputs: [{name: a, type: Checkpoint}, "
                     "{name: b, type: Checkpoint}]"),
              HasSubstr("input 'b' is a second Checkpoint"));
  EXPECT_THAT(with_command("String", "{checkpointPath: a}"),
              HasSubstr("to have the type Checkpoint"));
  EXPECT_THAT(with_command("Checkpoint", "{checkpointPath: a}, {inputPath: a}"),
              HasSubstr("its only placeholder is 'checkpointPath'"));

  Pipeline p("passes-it");
  p.Add(Call{Script("true"), {{"state", "/tmp"}}});
  Diagnostics diagnostics;
  EXPECT_FALSE(Compile(p, diagnostics));
  EXPECT_THAT(diagnostics.ToString(), HasSubstr("a pipeline does not pass"));
}

TEST(CheckpointSpecTest, WithoutThePlaceholderItIsAFileThatAPipelinePasses) {
  Diagnostics diagnostics;
  const auto component = ParseComponent(
      "{inputs: [{name: a, type: Checkpoint}], implementation: {container: "
      "{image: x, command: [cat, {inputPath: a}]}}}",
      "a.yaml", diagnostics);
  ASSERT_NE(component, nullptr);
  EXPECT_FALSE(component->inputs[0].optional);
  EXPECT_EQ(component->inputs[0].delivery, Port::Delivery::kFile);
}

TEST(CheckpointInTestsTest, AStubFindsWhatItsLastAttemptSaved) {
  PipelineTester tester([](Pipeline& p) {
    p.ParallelFor(std::vector<int64_t>{1, 1}, [&](Value<int64_t> rate) {
      p.Add(CountEpochs{.rate = rate}).Retry(1);
    });
  });
  std::vector<bool> found;
  tester.Stub<CountEpochs>(
      [&](const CountEpochsArgs& in, CountEpochsResults& out) {
        found.push_back(!fs::is_empty(in.checkpoint));
        if (found.back()) return RunCountEpochs(in, out);
        EXPECT_TRUE(SaveCheckpoint(in.checkpoint, "state", "99 99").ok());
        return absl::AbortedError("lost");
      });
  EXPECT_TRUE(tester.Run().Succeeded());
  EXPECT_THAT(found, testing::UnorderedElementsAre(false, false, true, true));
}

TEST(CheckpointInTestsTest, ABodyTakesAnyFolder) {
  CountEpochsResults out;
  EXPECT_THAT(RunCountEpochs({}, out).message(), HasSubstr("is not set"));
  const std::string folder = testing::TempDir() + "/body";
  ASSERT_TRUE(SaveCheckpoint(folder, "state", "90 5").ok());
  ASSERT_TRUE(RunCountEpochs({.checkpoint = folder}, out).ok());
  EXPECT_EQ(out.sum.value(), 15);
}

TEST(SaveCheckpointTest, ASaveThatFailsLeavesTheEarlierFile) {
  const std::string folder = testing::TempDir() + "/saves";
  EXPECT_EQ(LoadCheckpoint(folder, "w.bin").value(), std::nullopt);
  ASSERT_TRUE(SaveCheckpoint(folder, "w.bin", "whole").ok());
  EXPECT_TRUE(absl::IsAborted(
      SaveCheckpoint(folder, "w.bin", [&](const std::string& path) {
        WriteFile(path, "ha");
        EXPECT_EQ(LoadCheckpoint(folder, "w.bin").value(), "whole");
        return absl::AbortedError("");
      })));
  EXPECT_THAT(
      SaveCheckpoint(folder, "w.bin",
                     [](const std::string&) { return absl::OkStatus(); })
          .message(),
      HasSubstr("no file was written"));
  EXPECT_FALSE(SaveCheckpoint(folder, "../w.bin", "x").ok());
  EXPECT_EQ(LoadCheckpoint(folder, "w.bin").value(), "whole");
  EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(folder), {}),
              ElementsAre(folder + "/w.bin"));
}

}  // namespace
}  // namespace penstock::test
