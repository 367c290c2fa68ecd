#include <filesystem>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// A sanitizer's library makes the program an ordinary one.
#ifdef PENSTOCK_SANITIZED
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

std::string OutputFile() { return testing::TempDir() + "output.json"; }

// Runs the probe, with the loader naming each library on standard error.
Outcome Probe(const std::string& mode,
              const std::string& program = "probe_program") {
  nlohmann::json input;
  input["inputs"]["parameterValues"]["mode"] = mode;
  input["outputs"]["outputFile"] = OutputFile();
  input["outputs"]["artifacts"]["model"]["artifacts"][0]["uri"] =
      testing::TempDir() + "new/model";
  std::filesystem::remove(OutputFile());
  return RunProgram(
      "env", {"LD_DEBUG=files", Runfile("tests/integration/startup/" + program),
              "--executor-input", input.dump()});
}

std::string Answer(const std::string& mode) {
  const Outcome run = Probe(mode);
  EXPECT_EQ(run.status, 0) << run.err;
  return nlohmann::json::parse(Contents(OutputFile()))
      .at("parameterValues")
      .at("answer");
}

bool Loaded(const Outcome& run, const std::string& library) {
  return run.err.find("file=" + library) != std::string::npos;
}

TEST(StartupTest, ATaskThatSucceedsLoadsNoAbseil) {
  const Outcome run = Probe("plain");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(Loaded(run, "libabsl"), kSanitized) << run.err;
  EXPECT_EQ(Loaded(run, "libstdc++"), kSanitized) << run.err;
}

TEST(StartupTest, AFailureLoadsAbseilAndIsReported) {
  const Outcome run = Probe("failure");
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(Loaded(run, "libabsl_status"));
  EXPECT_THAT(run.err, HasSubstr("error: no good\n"));
}

TEST(StartupTest, TheFirstCallKeepsArgumentsAndErrno) {
  EXPECT_EQ(Answer("registers"), "7.5S 1");
}

TEST(StartupTest, ThreadsMayMakeTheFirstCallTogether) {
  EXPECT_EQ(Answer("threads"), "0,1,2,3,4,5,6,7,");
}

TEST(StartupTest, TheBodyCatchesWhatAbseilThrows) {
  EXPECT_EQ(Answer("exception"), "0 Bad StatusOr access: NOT_FOUND: gone");
}

TEST(StartupTest, LoadingAbseilLeavesTheStreamsAsTheyAre) {
  EXPECT_EQ(Probe("stream").out, "NOT_FOUND: gone ff\n");
}

TEST(StartupTest, ABodyWithAnotherSharedLibraryIsLinkedAsUsual) {
  const Outcome run = Probe("plain", "matcher_program");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(Loaded(run, "libabsl_status"));
  EXPECT_THAT(
      run.err,
      ContainsRegex(R"(libstdc\+\+[^;]*; +needed by [^ ]*matcher_program)"));
}

}  // namespace
}  // namespace penstock::test
