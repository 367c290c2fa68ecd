#include <filesystem>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::ContainsRegex;

TEST(CurvesTest, ShowsARunForEachRate) {
  const std::filesystem::path root = testing::TempDir() + "root";
  const Outcome run = RunProgram(Runfile("examples/manual/tensorboard/curves"),
                                 {"run", "--root", root});
  ASSERT_EQ(run.status, 0) << run.err;

  const std::filesystem::directory_iterator runs(root / "runs");
  const Outcome events = RunProgram(
      Runfile("tools/penstock"), {"events", runs->path() / "tensorboard_logs"});
  // After n steps the loss is 100 * (1 - 2 * rate)^(2n).
  EXPECT_THAT(events.out, ContainsRegex(R"(=0\.002,loss,99,[0-9.]*,45\.22)"));
  EXPECT_THAT(events.out, ContainsRegex(R"(=0\.02,loss,99,[0-9.]*,0\.0308)"));
}

}  // namespace
}  // namespace penstock::test
