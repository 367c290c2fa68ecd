#include <filesystem>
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

Outcome Quickstart(const std::vector<std::string>& arguments) {
  return RunProgram(Runfile("examples/quickstart/quickstart"), arguments);
}

// How the JSON of a run shows that the task succeeded.
auto Ran(const std::string& task) {
  return testing::ContainsRegex(R"("name":")" + task +
                                R"(","path":"[^"]*","state":"SUCCEEDED")");
}

TEST(QuickstartTest, LearnsTheSampleAndSaysWhereEverythingIs) {
  const Outcome run = Quickstart({});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_GE(std::stod(Printed(run.out, "accuracy")), 0.9);
  EXPECT_THAT(Contents(Printed(run.out, "model")),
              HasSubstr(R"("features":["x","y","colour"])"));
  EXPECT_THAT(Contents(Printed(run.err, "IR")), HasSubstr("name: quickstart"));
  for (const char* curve : {"/rate=0.01", "/rate=0.1", "/rate=1"}) {
    EXPECT_FALSE(std::filesystem::is_empty(Printed(run.out, "logs") + curve));
  }
}

TEST(QuickstartTest, SaysHowToWatchBeforeItTrainsAndShowsReusedTrainers) {
  ASSERT_EQ(Quickstart({}).status, 0);
  const Outcome run = Quickstart({});
  const std::string logs = Printed(run.out, "logs");
  EXPECT_THAT(run.err.substr(0, run.err.find("train-model")),
              HasSubstr("To watch: tensorboard --logdir " + logs + "\n"));
  EXPECT_THAT(run.err, HasSubstr("train-model[rate=0.1]: made by run"));
  EXPECT_THAT(run.err, Not(HasSubstr("no effect")));
  EXPECT_FALSE(std::filesystem::is_empty(logs + "/rate=0.1"));
}

TEST(QuickstartTest, PublishesAGoodModelOfAFile) {
  std::ofstream csv(testing::TempDir() + "sizes.csv");
  csv << "size,kind\n";
  for (int i = 0; i < 20; ++i) csv << i << ",small\n" << 90 + i << ",big\n";
  csv.close();
  const Outcome run = Quickstart({"run", "--no-cache", "--json", "--param",
                                  "data=sizes.csv", "--param", "label=kind"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, Ran("publish"));
  EXPECT_THAT(run.out, Not(Ran("reject")));
}

TEST(QuickstartTest, LearnsFromTextAloneBesideColumnsThatSayNothing) {
  std::ofstream csv(testing::TempDir() + "pets.csv");
  csv << "sound,legs,rare,kind\nwoof,4,1,dog\n";
  for (int i = 0; i < 20; ++i) csv << "woof,4,,dog\nmeow,4,,cat\n,4,,turtle\n";
  csv.close();
  const Outcome run =
      Quickstart({"run", "--param", "data=pets.csv", "--param", "label=Kind"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(std::stod(Printed(run.out, "accuracy")), 1);
}

TEST(QuickstartTest, LearnsFromYesAndNoBetweenSemicolons) {
  std::ofstream csv(testing::TempDir() + "barks.csv");
  csv << "Pets\nbarks;weight;kind\n";
  for (int i = 0; i < 20; ++i) csv << "yes;4,5;dog\nno;4,5;cat\n";
  csv.close();
  const Outcome run =
      Quickstart({"run", "--param", "data=barks.csv", "--param", "label=kind"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(std::stod(Printed(run.out, "accuracy")), 1);
}

TEST(QuickstartTest, PlansTwoPhasesOfAnalysis) {
  std::ofstream(testing::TempDir() + "few.csv") << "size;kind\n1;small\n";
  const std::string program =
      Runfile("examples/quickstart/steps/features_plan");
  const Outcome text =
      RunProgram(program, {"few.csv", "--setting=kind", "--separator=;"});
  ASSERT_EQ(text.status, 0) << text.err;
  EXPECT_THAT(text.out, HasSubstr("phase 1"));
  EXPECT_THAT(text.out, Not(HasSubstr("phase 2")));
  EXPECT_THAT(RunProgram(program, {"few.csv", "--setting=kind", "--separator=;",
                                   "--dot"})
                  .out,
              testing::StartsWith("digraph"));
  EXPECT_THAT(RunProgram(program, {}).err, HasSubstr("so it needs data"));
}

TEST(QuickstartTest, CompilesWithNoWarning) {
  const Outcome run = Quickstart({"compile", "-o", "quickstart.yaml"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, Not(HasSubstr("warning")));
}

TEST(QuickstartTest, RejectsAModelBelowTheBar) {
  const Outcome run =
      Quickstart({"run", "--no-cache", "--json", "--param", "min_accuracy=1"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, Ran("reject"));
  EXPECT_THAT(run.out, Not(Ran("publish")));
}

TEST(QuickstartTest, ListsTheColumnsForAWrongLabelAndStillNotifies) {
  const Outcome run =
      Quickstart({"run", "--no-cache", "--json", "--param", "label=z"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err,
              HasSubstr("the columns are 'x', 'y', 'colour', 'label'"));
  EXPECT_THAT(run.out, Ran("notify"));
}

}  // namespace
}  // namespace penstock::test
