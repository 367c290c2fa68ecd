#include <set>
#include <string>
#include <utility>

#include "gtest/gtest.h"
#include "penstock/tests/differential/build.h"
#include "penstock/tests/differential/compare.h"
#include "penstock/tests/differential/generate.h"
#include "penstock/tests/differential/on_cluster.h"

namespace penstock::differential {
namespace {

using Kind = Statement::Kind;

class DifferentialTest : public testing::Test {
 protected:
  DifferentialTest() { EnterScratchFolder(testing::TempDir()); }
};

TEST_F(DifferentialTest, RunsAgreeWithDirectEvaluation) {
  for (int seed = 0; seed < 40; ++seed) {
    const Program program = Generate(seed, Dialect::kPenstock);
    const absl::StatusOr<std::string> ir = BuildIr(program);
    ASSERT_TRUE(ir.ok()) << "seed " << seed << ": " << ir.status();
    EXPECT_EQ(Compare(program, *ir), "") << "seed " << seed;
  }
}

TEST_F(DifferentialTest, TwoRunsOnTheModelOfAClusterAgreeToo) {
  constexpr int kPrograms = 60;
  int warned = 0;
  for (int seed = 0; seed < kPrograms; ++seed) {
    const ClusterTrial trial =
        TryOnModel(Generate(seed, Dialect::kCluster), seed);
    EXPECT_EQ(trial.differences, "") << "seed " << seed;
    warned += trial.warning.empty() ? 0 : 1;
  }
  EXPECT_LE(warned, kPrograms / 20);
}

void CollectNesting(const Statement& outer,
                    std::set<std::pair<Kind, Kind>>& pairs) {
  for (const Statement& inner : outer.bodies[0].statements) {
    if (outer.id != 0) pairs.emplace(outer.kind, inner.kind);
    if (!inner.bodies.empty()) CollectNesting(inner, pairs);
  }
}

TEST_F(DifferentialTest, NestsEveryStatementInEveryScope) {
  std::set<std::pair<Kind, Kind>> pairs;
  for (int seed = 0; seed < 400; ++seed)
    CollectNesting(Generate(seed, Dialect::kPenstock), pairs);
  EXPECT_EQ(pairs.size(), 6 * 8);
}

TEST_F(DifferentialTest, NoticesTheIrOfAnotherProgram) {
  const Term text = {"constant", Sort::kText, "a"};
  Block body = {
      .statements = {{.id = 1, .arguments = {text}, .results = {{2}}},
                     {.id = 3, .arguments = {text}, .results = {{4}}}},
      .results = {text}};
  const Program original = {.kind = Kind::kPipeline, .bodies = {body}};
  const std::string ir = BuildIr(original).value();
  ASSERT_EQ(Compare(original, ir), "");
  const auto notices = [&](const std::string& line, auto change) {
    Program changed = original;
    change(changed.bodies[0]);
    return Compare(changed, ir).starts_with(line);
  };
  EXPECT_TRUE(notices(
      "task 1:", [](Block& b) { b.statements[0].arguments[0].value = "b"; }));
  EXPECT_TRUE(notices("task 3: expected null",
                      [](Block& b) { b.statements.pop_back(); }));
  EXPECT_TRUE(notices("task 3 did not wait for 1",
                      [](Block& b) { b.statements[1].after = {1}; }));
  EXPECT_TRUE(
      notices("success:", [](Block& b) { b.statements[0].failures = 1; }));
  EXPECT_TRUE(notices("outputs:", [](Block& b) { b.results[0].value = "b"; }));
}

}  // namespace
}  // namespace penstock::differential
