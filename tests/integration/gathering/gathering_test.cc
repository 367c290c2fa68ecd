// Runs steps that gather what a long loop collected.

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/test_components.h"
#include "penstock/runtime/runner/run.h"
#include "tests/integration/gathering/count_files.h"

namespace penstock {
namespace {

using runner::State;
using ::testing::HasSubstr;

class GatheringTest : public testing::Test {
 protected:
  // Runs the pipeline with `count` times the path of one file as its input.
  absl::StatusOr<runner::RunResult> Run(size_t count) {
    const std::string file = testing::TempDir() + "file";
    std::ofstream(file) << "content";
    Diagnostics diagnostics;
    const std::optional<CompiledPipeline> compiled = Compile(p, diagnostics);
    if (!compiled) return absl::UnknownError(diagnostics.ToString());
    const auto run = runner::Run::Start(
        compiled->document(),
        {.params = {{"paths", nlohmann::json(std::vector(count, file)).dump()}},
         .root = root,
         .host_access = compiled->host_access(),
         .on_task = [&](const runner::TaskRecord& task) { last = task; }});
    if (!run.ok()) return run.status();
    return (*run)->Wait();
  }

  template <typename Paths>
  auto Import(const Paths& items) {
    return p.ParallelFor(items,
                         [&](auto path) { return p.Import<Dataset>(path); });
  }

  // Adds a command that gets its whole ExecutorInput as an argument.
  template <typename Files>
  void AddCommand(const Files& files) {
    p.Add(Call{test::Load(R"(
schemaVersion: 2.1.0
pipelineInfo: {name: command}
deploymentSpec:
  executors:
    exec-command: {container: {image: busybox, command: ["true", "{{$}}"]}}
components:
  comp-command:
    executorLabel: exec-command
    inputDefinitions: &inputs
      artifacts:
        files: {artifactType: {schemaTitle: system.Dataset}, isArtifactList: true}
root:
  inputDefinitions: *inputs
  dag:
    tasks:
      command:
        taskInfo: {name: command}
        componentRef: {name: comp-command}
        inputs: {artifacts: {files: {componentInputArtifact: files}}})"),
               {{"files", files}}});
  }

  Pipeline p{"gathering"};
  const Value<std::vector<std::string>> paths =
      p.Input<std::vector<std::string>>("paths");
  const std::string root =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
  runner::TaskRecord last;
};

TEST_F(GatheringTest, AProgramTakesTenThousandArtifactsAndIsReused) {
  p.Output("count",
           p.Add(CountFiles{.files = Import(paths), .names = paths}).count());
  for (const State state : {State::kSucceeded, State::kCached}) {
    const runner::RunResult result = Run(10'000).value();
    ASSERT_EQ(result.state, State::kSucceeded) << result.message;
    EXPECT_EQ(result.outputs.parameters.at("count"), 10'000);
    EXPECT_EQ(last.state, state) << last.cache_note;
  }
  for (const std::filesystem::path& file :
       std::filesystem::recursive_directory_iterator(root)) {
    EXPECT_NE(file.filename(), ".executor_input.json");
  }
}

TEST_F(GatheringTest, AnotherCommandIsRefusedBeforeTheRun) {
  AddCommand(Import(paths));
  EXPECT_THAT(Run(30'000).status().message(),
              HasSubstr("task 'command' would get an argument of at least"));
  EXPECT_FALSE(std::filesystem::exists(root));
  EXPECT_EQ(Run(100).value().state, State::kSucceeded);
}

TEST_F(GatheringTest, ALoopOverAnOutputFailsAsItOpens) {
  const auto numbers = test::Load(R"(
name: Numbers
outputs: [{name: out, type: List}]
implementation:
  container:
    image: busybox
    command: [sh, -c, 'echo "[$(seq -s , 30000)]" > "$0"', {outputPath: out}])");
  AddCommand(p.ParallelFor(p.Add(Call{numbers}).Output<List>("out"), [&](auto) {
    return p.Import<Dataset>(testing::TempDir() + "file");
  }));
  EXPECT_THAT(Run(0).value().message,
              HasSubstr("it has 30000 items, so task 'command' would get"));
}

}  // namespace
}  // namespace penstock
