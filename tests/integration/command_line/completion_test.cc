// Lets Bash complete words with the script that `penstock completion` prints.

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::HasSubstr;

// `line` has the words after the program's name, in the syntax of a shell.
std::string Completions(const std::string& line) {
  const std::string script = "COMP_WORDS=(penstock " + line + R"sh()
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
eval "$("$0" completion bash)"
_penstock "$0"
echo -n "${COMPREPLY[*]}")sh";
  const Outcome bash =
      RunProgram("/bin/bash", {"-c", script, Runfile("tools/penstock")});
  EXPECT_EQ(bash.status, 0) << bash.err;
  return bash.out;
}

TEST(CompletionTest, OffersVerbs) {
  EXPECT_EQ(Completions("ru"), "run runs");
  EXPECT_EQ(Completions("runs rep"), "report replay");
  EXPECT_THAT(Completions("''"), HasSubstr("compile graph run"));
}

TEST(CompletionTest, OffersFlagsAndTheirChoices) {
  EXPECT_EQ(Completions("run a.yaml --json --dry"), "--dry-run");
  EXPECT_EQ(Completions("runs --js"), "--json");
  EXPECT_EQ(Completions("graph --format m"), "mermaid");
  EXPECT_EQ(Completions("completion ''"), "bash zsh");
}

TEST(CompletionTest, LeavesFilesToTheShell) {
  EXPECT_EQ(Completions("run ''"), "");
  EXPECT_EQ(Completions("run --root ''"), "");
  EXPECT_EQ(Completions("nonsense ''"), "");
}

TEST(CompletionTest, AsksTheProgramsOfOtherVerbs) {
  EXPECT_EQ(Completions("cluster sch"), "schedules");
  EXPECT_EQ(Completions("cluster up"), "upload");
  EXPECT_EQ(Completions("cluster stop --hos"), "--host");
  EXPECT_EQ(Completions("validate --max-dr"), "--max-drift");
}

}  // namespace
}  // namespace penstock::test
