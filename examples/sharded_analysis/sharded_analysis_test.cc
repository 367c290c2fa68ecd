#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Outcome Example(const std::vector<std::string>& arguments) {
  return RunProgram(Runfile("examples/sharded_analysis/sharded_analysis"),
                    arguments);
}

double Scaled(const Outcome& run, double fare) {
  analysis::Row row(
      analysis::FittedTransform::Load(Printed(run.out, "fitted")).value());
  row.Set("fare", fare);
  row.SetNull("company");
  EXPECT_TRUE(row.Run().ok());
  return row.Get<double>("fare").value().value_or(-1);
}

TEST(ShardedAnalysisTest, FitsAllFilesAndSeesAChangeInOne) {
  const std::string folder = testing::TempDir() + "trips";
  std::filesystem::create_directory(folder);
  std::ofstream(folder + "/monday.csv") << "fare,company\n10,a\n20,b\n";
  std::ofstream(folder + "/tuesday.csv") << "company,fare\nb,50\n";
  const Outcome first = Example({"run", "--param", "data=" + folder});
  ASSERT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(Scaled(first, 30), 0.5);

  std::ofstream(folder + "/tuesday.csv", std::ios::app) << "c,90\n";
  const Outcome second = Example({"run", "--param", "data=" + folder});
  ASSERT_EQ(second.status, 0) << second.err;
  EXPECT_EQ(Scaled(second, 30), 0.25);
  EXPECT_THAT(second.err, HasSubstr("1 cached"));
}

TEST(ShardedAnalysisTest, CompilesWithNoWarning) {
  const Outcome run = Example({"compile", "-o", "sharded.yaml"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, Not(HasSubstr("warning")));
}

}  // namespace
}  // namespace penstock::test
