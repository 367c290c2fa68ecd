// Runs the quickstart, and then asks `runs` about it as a user would.

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// Each test has a root of its own.
Outcome Call(const std::string& program, std::vector<std::string> arguments) {
  arguments.emplace_back("--root");
  arguments.emplace_back(
      testing::UnitTest::GetInstance()->current_test_info()->name());
  return RunProgram(Runfile(program), arguments);
}

Outcome Quickstart(const std::vector<std::string>& arguments) {
  return Call("examples/quickstart/quickstart", arguments);
}

Outcome Runs(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "runs");
  return Call("tools/penstock", arguments);
}

std::string LastId() {
  return std::string(
      absl::StripAsciiWhitespace(Printed(Runs({"show"}).out, "run")));
}

TEST(RunsTest, ShowsWhatARunDid) {
  const Outcome run = Quickstart({"run"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(Runs({}).out, ContainsRegex("quickstart +SUCCEEDED"));
  EXPECT_THAT(Quickstart({"runs", "list", "--json"}).out,
              HasSubstr(R"("run":")" + LastId()));
  EXPECT_THAT(
      Runs({"show", "--task", "train-model"}).out,
      AllOf(HasSubstr("train-model[rate=1]"), Not(HasSubstr("pick-best"))));
  EXPECT_EQ(Runs({"outputs", LastId()}).out, run.out);
  EXPECT_THAT(Runs({"outputs", "--json", "-t", "pick-best"}).out,
              testing::StartsWith(R"({"accuracy":)"));
  EXPECT_THAT(Runs({"outputs", "-t", "train-model"}).err,
              HasSubstr("matches 3 tasks"));
  EXPECT_THAT(Runs({"logs", "-t", "pick-bets"}).err,
              HasSubstr("did you mean 'pick-best'"));
  EXPECT_THAT(Runs({"logs", "--failed"}).err, HasSubstr("no task failed"));

  EXPECT_EQ(Runs({"report", "-o", "out/report.html"}).status, 0);
  EXPECT_THAT(Contents(testing::TempDir() + "out/report.html"),
              AllOf(HasSubstr(R"(<g class="node skipped">)"),
                    HasSubstr(">3 succeeded</text>"), HasSubstr(">rate=0.01<"),
                    HasSubstr("<code>0.8</code> <small>(default)"),
                    Not(HasSubstr("not started"))));
}

TEST(RunsTest, ExplainsAFailure) {
  ASSERT_EQ(Quickstart({"run", "--param", "label=<xmp>"}).status, 1);
  EXPECT_THAT(Runs({"logs", "--failed"}).out,
              AllOf(HasSubstr("split-csv (FAILED) <=="), HasSubstr("<xmp>")));
  const Outcome outputs = Runs({"outputs"});
  EXPECT_EQ(outputs.status, 1);
  EXPECT_THAT(outputs.err, HasSubstr("its state is FAILED"));
  const std::string file = "report-" + LastId() + ".html";
  EXPECT_EQ(Runs({"report"}).out, file + "\n");
  EXPECT_THAT(Contents(testing::TempDir() + file),
              AllOf(HasSubstr(R"(<g class="node failed">)"),
                    HasSubstr("&lt;xmp&gt;"), Not(HasSubstr("<xmp>"))));
}

TEST(RunsTest, DeletesOnlyWhatItIsToldTo) {
  EXPECT_EQ(Runs({"clean"}).status, 1);
  const Outcome first = Quickstart({"run"});
  const std::string old_id = LastId();
  const Outcome second = Quickstart({"run"});
  const std::string new_id = LastId();

  EXPECT_EQ(Runs({"delete"}).status, 2);
  EXPECT_EQ(Runs({"delete", old_id, "no-such-run"}).status, 1);
  EXPECT_THAT(Runs({"clean"}).out, HasSubstr("Deleted 0 runs"));
  EXPECT_THAT(Runs({"clean", "--keep", "1"}).out, HasSubstr("Deleted 1 run "));
  EXPECT_THAT(Runs({}).out, AllOf(HasSubstr(new_id), Not(HasSubstr(old_id))));
  EXPECT_TRUE(std::filesystem::exists(Printed(second.out, "model")));
  EXPECT_FALSE(std::filesystem::exists(Printed(first.out, "logs")));
  EXPECT_THAT(RunProgram(Runfile("tools/penstock"),
                         {"events", Printed(second.out, "logs")})
                  .out,
              HasSubstr("rate=0.1,loss/train,199,"));

  EXPECT_EQ(Runs({"delete", "last"}).status, 0);
  EXPECT_FALSE(std::filesystem::exists(Printed(first.out, "model")));
  EXPECT_FALSE(std::filesystem::exists(Printed(second.out, "model")));
  EXPECT_EQ(Runs({"list", "--json"}).out, "[]\n");
}

TEST(RunsTest, CleaningSparesTheLastSuccessAndHasADryRun) {
  const Outcome good = Quickstart({"run"});
  ASSERT_EQ(Quickstart({"run", "--param", "label=typo"}).status, 1);
  const std::string typo = LastId();
  ASSERT_EQ(Quickstart({"run", "--param", "label=typo"}).status, 1);

  EXPECT_THAT(Runs({"clean", "--keep", "1", "--dry-run"}).out,
              testing::StartsWith(typo + "\nWould delete 1 run "));
  EXPECT_THAT(Runs({"clean", "--keep", "1"}).out, HasSubstr("Deleted 1 run "));
  EXPECT_TRUE(std::filesystem::exists(Printed(good.out, "model")));
}

TEST(RunsTest, ARunThatSucceededIsNotResumed) {
  const Outcome good = Quickstart({"run"});
  const Outcome again =
      Quickstart({"run", "--resume", "last", "--param", "label=typo"});
  EXPECT_NE(again.status, 0);
  EXPECT_THAT(again.err, HasSubstr("leave out --resume"));
  EXPECT_EQ(Runs({"outputs"}).out, good.out);
}

TEST(RunsTest, ResumesAProjectThatHasMoved) {
  const auto in = [](const std::string& folder, const std::string& script) {
    return RunProgram("/bin/sh", {"-ec", "cd " + folder + "; " + script,
                                  Runfile("examples/quickstart/quickstart")});
  };
  ASSERT_EQ(
      in(".", R"(mkdir before; cd before; "$0" run --param label=typo)").status,
      1);
  ASSERT_EQ(in(".", "mv before after").status, 0);
  EXPECT_THAT(in("after", R"("$0" run --resume last)").err,
              HasSubstr("split-csv"));
  EXPECT_THAT(in(".", R"("$0" run --resume last --root after/.penstock)").err,
              HasSubstr("/after; resume it from there"));
}

}  // namespace
}  // namespace penstock::test
