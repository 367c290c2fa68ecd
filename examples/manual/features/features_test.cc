#include <filesystem>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

Outcome Example(const std::string& name,
                const std::vector<std::string>& arguments = {}) {
  return RunProgram(Runfile("examples/manual/features/" + name), arguments);
}

TEST(FeaturesTest, ServesWhatBothWaysOfFittingGive) {
  std::filesystem::copy_file(Runfile("examples/manual/features/trips.csv"),
                             testing::TempDir() + "trips.csv");
  const Outcome fit = Example("fit");
  ASSERT_EQ(fit.status, 0) << fit.err;
  // The distances have the mean 5 and the deviation 2. Lima is the commonest
  // city, and then Quito.
  EXPECT_EQ(Example("serve").out, "1.5 1\n");

  const Outcome run = Example("prepare", {"run", "--param", "trips=trips.csv"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(Contents(Printed(run.out, "fitted")),
            Contents(testing::TempDir() + "trips.fitted"));
}

}  // namespace
}  // namespace penstock::test
