// `run --until` and `runs replay`, from a pipeline program and from `penstock`.

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;
using Words = std::vector<std::string>;

// It spoils all that it is given.
constexpr char kVandal[] = R"yaml(
name: Vandal
inputs:
- {name: data, type: Dataset}
- {name: state, type: Checkpoint}
- {name: place, type: String, default: ''}
implementation:
  container:
    image: busybox
    command:
    - sh
    - -ec
    - |
      echo a >>"$1/count"; echo "count: $(wc -l <"$1/count")"
      echo a >>"$2/shared"; echo "shared: $(wc -l <"$2/shared")"
      [ -z "$3" ] || { echo a >>"$3"; echo a >>"$0"; }
      exit 7
    - {inputPath: data}
    - {checkpointPath: state}
    - '{{$.workspace_path}}'
    - {inputValue: place}
)yaml";

class OneStepTest : public testing::Test {
 protected:
  Outcome Start(const std::string& program, Words words) const {
    if (words.at(1) == "replay") {
      words.insert(words.end(), {"--scratch", testing::TempDir()});
    }
    words.insert(words.end(), {"--root", root_});
    return RunProgram(Runfile(program), words);
  }
  Outcome Cuts(const Words& words) const {
    return Start("tests/integration/debugging/cuts", words);
  }
  Outcome Penstock(const Words& words) const {
    return Start("tools/penstock", words);
  }

  nlohmann::json LastRun() const {
    return nlohmann::json::parse(Penstock({"runs", "show", "--json"}).out);
  }

  Words TasksThat(const std::string& state) const {
    const nlohmann::json run = LastRun();
    Words labels;
    for (const auto& task : run.at("tasks")) {
      if (task.at("state") == state) labels.push_back(task.at("label"));
    }
    return labels;
  }

  // Any reader may change SQLite's index of its log.
  std::map<std::string, std::string> StoredFiles() const {
    std::map<std::string, std::string> files;
    for (const fs::path& path : fs::recursive_directory_iterator(root_)) {
      if (path.native().ends_with("-shm")) continue;
      files[path] = fs::is_regular_file(path) ? Contents(path) : "";
    }
    return files;
  }

  const std::string root_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(OneStepTest, StopsAfterATaskAndCarriesOn) {
  const Outcome run = Cuts({"run", "--until", "first"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("To carry on: --resume"));
  EXPECT_EQ(LastRun().at("state"), "STOPPED");
  EXPECT_THAT(TasksThat("SUCCEEDED"), UnorderedElementsAre("source", "first"));
  EXPECT_THAT(TasksThat("SKIPPED"),
              UnorderedElementsAre("aside", "inner", "shout"));

  EXPECT_EQ(Printed(Cuts({"run", "--resume", "last"}).out, "size"), "4");
  EXPECT_EQ(LastRun().at("state"), "SUCCEEDED");
  EXPECT_THAT(TasksThat("CACHED"), UnorderedElementsAre("source", "first"));
}

TEST_F(OneStepTest, StopsInsideALoop) {
  ASSERT_EQ(Cuts({"run", "--until", "inner"}).status, 0);
  EXPECT_THAT(TasksThat("SUCCEEDED"),
              UnorderedElementsAre("source", "first", "inner[keep_bytes=1]",
                                   "inner[keep_bytes=2]"));
  for (const char* goal : {"shout[keep_bytes=2]", "for-loop-1[1]"}) {
    ASSERT_EQ(Cuts({"run", "--no-cache", "--until", goal}).status, 0);
    EXPECT_THAT(TasksThat("SUCCEEDED"),
                UnorderedElementsAre("source", "first", "inner[keep_bytes=2]",
                                     "shout[keep_bytes=2]"));
  }
}

TEST_F(OneStepTest, FailsUnlessTheGoalSucceeds) {
  EXPECT_THAT(Cuts({"run", "--until", "frist"}).err,
              HasSubstr("no task 'frist' to stop after; did you mean 'first'"));
  EXPECT_FALSE(fs::exists(root_));
  EXPECT_THAT(Cuts({"run", "--until", "inner[keep_bytes=9]"}).err,
              HasSubstr("did not reach 'inner[keep_bytes=9]'"));
  EXPECT_EQ(LastRun().at("state"), "FAILED");
  EXPECT_EQ(Cuts({"run", "--until", "first", "--param", "bytes=-1"}).status, 1);
  EXPECT_EQ(LastRun().at("state"), "FAILED");
}

TEST_F(OneStepTest, ReplaysACrashAndThenOtherInputs) {
  ASSERT_EQ(Cuts({"run", "--param", "bytes=-1"}).status, 1);
  const auto before = StoredFiles();
  EXPECT_EQ(Cuts({"runs", "replay", "-t", "first"}).status, 128 + SIGILL);
  const Outcome mended = Penstock(
      {"runs", "replay", "last", "-t", "first", "--param", "keep_bytes=5"});
  ASSERT_EQ(mended.status, 0) << mended.err;
  EXPECT_EQ(Contents(Printed(mended.out, "text")), "penst");
  EXPECT_TRUE(Printed(mended.out, "text")
                  .starts_with(Printed(mended.err, "Scratch folder") + "/"));
  EXPECT_EQ(StoredFiles(), before);
}

TEST_F(OneStepTest, ReplaysACachedTaskUnderAnotherProgram) {
  ASSERT_EQ(Cuts({"run", "--json"}).status, 0);
  ASSERT_EQ(Cuts({"run", "--json"}).status, 0);
  ASSERT_THAT(TasksThat("CACHED"), testing::Contains("shout[keep_bytes=2]"));
  const Outcome run =
      Penstock({"runs", "replay", "-t", "shout[keep_bytes=2]", "--under",
                R"(sh -c 'echo "under: $0"; exec "$@"' two\ words)"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(Printed(run.out, "under"), "two words");
  EXPECT_EQ(Contents(Printed(run.out, "text")), "pe?!");
  const Outcome other = Cuts({"runs", "replay", "-t", "shout[keep_bytes=2]",
                              "--param", "style.suffix=."});
  EXPECT_EQ(Contents(Printed(other.out, "text")), "pe.!") << other.err;
}

TEST_F(OneStepTest, TakesTheProgramThatHostAccessNames) {
  ASSERT_EQ(Cuts({"run", "--until", "first"}).status, 0);
  std::ofstream(root_ + ".json")
      << R"({"version": 1, "programs": {"cut": "/bin/false"}})";
  const Outcome run = Penstock(
      {"runs", "replay", "-t", "first", "--host-access", root_ + ".json"});
  EXPECT_EQ(Printed(run.err, "Program"), "/bin/false");
  EXPECT_EQ(run.status, 1);
}

TEST_F(OneStepTest, SaysWhyATaskCannotBeReplayed) {
  ASSERT_EQ(Cuts({"run", "--until", "inner"}).status, 0);
  const auto refusal = [&](const std::string& task, const Words& more = {}) {
    Words words = {"runs", "replay", "-t", task};
    words.insert(words.end(), more.begin(), more.end());
    const Outcome run = Penstock(words);
    EXPECT_EQ(run.status, 1);
    return run.err;
  };
  EXPECT_THAT(refusal("inner"), HasSubstr("'inner' names 2 tasks"));
  EXPECT_THAT(refusal("inner"), HasSubstr("inner[keep_bytes=2]"));
  EXPECT_THAT(refusal("frist"), HasSubstr("did you mean 'first'?"));
  EXPECT_THAT(refusal("aside"), HasSubstr("did not start in that run"));
  EXPECT_THAT(refusal("first", {"--param", "bytes=1"}),
              HasSubstr("it has no input 'bytes'"));
  EXPECT_THAT(refusal("first", {"--under", "no-such-debugger"}),
              HasSubstr("cannot start no-such-debugger"));
  const fs::path text =
      Printed(Penstock({"runs", "outputs", "-t", "source"}).out, "text");
  fs::remove_all(text.parent_path());
  EXPECT_THAT(refusal("first"), HasSubstr("its input 'text' was at " +
                                          text.string() + ", which has been"));
}

TEST_F(OneStepTest, KeepsATasksWritesOutOfTheStore) {
  ASSERT_EQ(Cuts({"run", "--until", "source"}).status, 0);
  const std::string text =
      Printed(Penstock({"runs", "outputs", "-t", "source"}).out, "text");
  std::ofstream(root_ + ".yaml") << kVandal;
  const Outcome failed = Penstock(
      {"run", root_ + ".yaml", "--on-host", "--param", "data=" + text});
  ASSERT_THAT(failed.err, HasSubstr("exit status 7"));
  const auto before = StoredFiles();
  for (int i = 0; i < 2; ++i) {
    const Outcome run = Penstock(
        {"runs", "replay", "-t", "vandal", "--param", "place=" + text});
    EXPECT_EQ(run.status, 7) << run.err;
    EXPECT_EQ(run.out, "count: 2\nshared: 2\n");
  }
  EXPECT_EQ(StoredFiles(), before);
}

}  // namespace
}  // namespace penstock::test
