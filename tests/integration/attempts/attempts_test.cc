// How a C++ component's program retries itself in a cluster's pod.

#include <filesystem>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::HasSubstr;

std::string TaskFolder() { return testing::TempDir() + "task"; }

Outcome Flaky(const std::string& script, const std::string& retry,
              std::vector<std::string> words = {"KFP_POD_NAME=pod"},
              bool may_fail = false) {
  nlohmann::json input;
  input["inputs"]["parameterValues"]["script"] = script;
  input["outputs"]["outputFile"] = TaskFolder() + "/output.json";
  input["outputs"]["artifacts"]["model"]["artifacts"][0]["uri"] =
      TaskFolder() + "/model";
  std::filesystem::remove_all(TaskFolder());
  words.insert(
      words.end(),
      {Runfile("tests/integration/attempts/flaky_program"), "--retry", retry,
       "--executor-input", input.dump(), "--write-uri", "model=uri"});
  if (may_fail) words.insert(words.end(), {"--may-fail", R"({"uri":""})"});
  return RunProgram("env", words);
}

TEST(AttemptsTest, RetriesAFailureAndACrashWithCleanOutputs) {
  const Outcome run = Flaky("fcs", "5,0.001,3,600");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "012");
  EXPECT_EQ(run.err,
            "error: not yet\n"
            "penstock: attempt 1 ended with status 1; retrying in 0.001 s\n"
            "penstock: attempt 2 ended with status 137; retrying in 0.003 s\n");
  EXPECT_THAT(Contents(TaskFolder() + "/output.json"),
              HasSubstr(R"("parameterValues":{"uri":)"));
}

TEST(AttemptsTest, EndsWithTheStatusOfTheLastAttempt) {
  const Outcome run =
      Flaky("fcs", "1,0,2,600", {"KFP_POD_NAME=pod", "KFP_RETRY_INDEX=0"});
  EXPECT_EQ(run.status, 137);
  EXPECT_EQ(run.out, "01");
}

TEST(AttemptsTest, StartsNoRetryPastTheLimit) {
  const Outcome run = Flaky("fs", "5,600,2,600");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.out, "0");
}

TEST(AttemptsTest, PassesOnTheSignalToStopAndTriesNoMore) {
  const Outcome run = Flaky("fts", "5,0,2,600");
  EXPECT_EQ(run.status, 143);
  EXPECT_EQ(run.out, "01");
}

TEST(AttemptsTest, ATaskThatMayFailTellsHowItsLastAttemptEnded) {
  const auto values_after = [](const std::string& script) {
    EXPECT_EQ(Flaky(script, "1,0,2,600", {"KFP_POD_NAME=pod"}, true).status, 0);
    return nlohmann::json::parse(
        Contents(TaskFolder() + "/output.json"))["parameterValues"];
  };
  EXPECT_EQ(values_after("fs"),
            (nlohmann::json{{"penstock-succeeded", true},
                            {"uri", TaskFolder() + "/model"}}));
  EXPECT_EQ(values_after("fc"),
            (nlohmann::json{{"penstock-succeeded", false}, {"uri", ""}}));
  EXPECT_FALSE(std::filesystem::exists(TaskFolder() + "/model"));
  EXPECT_EQ(Flaky("t", "1,0,2,600", {"KFP_POD_NAME=pod"}, true).status, 143);
}

TEST(AttemptsTest, RunsOnceInALaterPodAndOutsideACluster) {
  const std::string retry = "5,0,2,600";
  EXPECT_EQ(Flaky("ffs", retry, {"KFP_POD_NAME=pod", "KFP_RETRY_INDEX=1"}).out,
            "1");
  EXPECT_EQ(
      Flaky("ffs", retry, {"KFP_POD_NAME=task", "PENSTOCK_LOCAL_RUN=1"}).out,
      "0");
  EXPECT_EQ(Flaky("ffs", retry, {}).out, "0");
}

}  // namespace
}  // namespace penstock::test
