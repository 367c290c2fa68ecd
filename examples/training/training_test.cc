#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

Outcome Training(const std::vector<std::string>& arguments) {
  return RunProgram(Runfile("examples/training/training"), arguments);
}

TEST(TrainingTest, OutlivesADivergedTrialAndAKilledTrainer) {
  const Outcome run = Training({"run", "--json"});
  ASSERT_EQ(run.status, 0) << run.err;
  const auto result = nlohmann::json::parse(run.out);
  EXPECT_EQ(result["outputs"]["optimizer"], "momentum");
  EXPECT_LT(result["outputs"]["loss"], 1e-10);

  std::vector<double> diverged;
  std::vector<size_t> epochs_of_rounds;
  for (const nlohmann::json& task : result["tasks"]) {
    if (task["state"] == "FAILED")
      diverged.push_back(task["inputs"]["trial"]["rate"]);
    if (task["state"] == "SUCCEEDED" && task["inputs"].contains("start")) {
      const std::vector<std::string> parts =
          absl::StrSplit(Contents(task["log"]), "epoch ");
      epochs_of_rounds.push_back(parts.size() - 1);
    }
  }
  EXPECT_THAT(diverged, testing::ElementsAre(5));
  EXPECT_THAT(epochs_of_rounds, testing::ElementsAre(60 + 41, 100));
}

TEST(TrainingTest, RefusesAMisspeltField) {
  const Outcome run = Training({"run", "--param", R"(trials=[{"rte": 1}])"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, testing::HasSubstr("trials[0]"));
}

}  // namespace
}  // namespace penstock::test
