// What the log of a C++ component holds after a bad end.

#include <csignal>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int kSignaled = 128;

class CrashesTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
#ifdef PENSTOCK_SANITIZED
    GTEST_SKIP() << "A sanitizer reports these faults itself.";
#endif
  }

  // Both streams go to `out`, as they go to one log.
  static Outcome Crash(const std::string& how, bool in_thread = false,
                       const std::string& variable = "UNUSED=") {
    nlohmann::json input;
    input["inputs"]["parameterValues"] = {{"how", how},
                                          {"in_thread", in_thread}};
    input["outputs"]["outputFile"] = testing::TempDir() + "output.json";
    return RunProgram(
        "sh",
        {"-c", R"(ulimit -c 0; ulimit -s 8192; (exec "$@" 2>&1); exit $?)",
         "sh", "env", variable,
         Runfile("tests/integration/crashes/" + GetParam()), "--executor-input",
         input.dump()});
  }
};

TEST_P(CrashesTest, NamesTheFunctionAndDiesByTheSignal) {
  const struct {
    std::string how;
    int signal;
    std::string cause;
    std::string function;
  } cases[] = {
      {"null", SIGSEGV, "SIGSEGV (bad address 0x0)", "WriteNowhere(int)"},
      {"overflow", SIGSEGV, "SIGSEGV (stack overflow)", "Recurse(int)"},
      {"call", SIGSEGV, "SIGSEGV (bad address 0x0)",
       "Misbehave(std::string const&)"},
      {"divide", SIGFPE, "SIGFPE (integer division by zero, or overflow)",
       "Misbehave(std::string const&)"},
      {"abort", SIGABRT, "SIGABRT", "Misbehave(std::string const&)"},
  };
  for (const auto& [how, signal, cause, function] : cases) {
    for (const bool in_thread : {false, true}) {
      const Outcome run = Crash(how, in_thread);
      EXPECT_EQ(run.status, kSignaled + signal) << run.out;
      EXPECT_THAT(run.out,
                  AllOf(HasSubstr("error: the component crashed with " + cause +
                                  " in (anonymous namespace)::" + function),
                        ContainsRegex("#[0-9]+ [^\n]*::Misbehave")));
      EXPECT_LT(run.out.size(), 5000);
    }
  }
}

TEST_P(CrashesTest, NamesInlinedFunctionsAndTheirLines) {
  EXPECT_THAT(
      Crash("inlined").out,
      AllOf(ContainsRegex("#0 [^\n]*Inner[^\n]* at crasher.cc:100 .inlined.\n"
                          "  #0 [^\n]*Outer[^\n]* at crasher.cc:101 .inlined.\n"
                          "  #0 [^\n]*HoldInlined.. at crasher.cc:102 "),
            EndsWith(" at crasher.cc:100\n")));
}

TEST_P(CrashesTest, ReportsFromInsideADamagedHeap) {
  const Outcome run = Crash("free", /*in_thread=*/true);
  EXPECT_EQ(run.status, kSignaled + SIGABRT);
  EXPECT_THAT(run.out, ContainsRegex("SIGABRT in [^\n]*FreeTwice"));
}

TEST_P(CrashesTest, ShowsWhereAnUncaughtExceptionWasThrown) {
  const Outcome body = Crash("throw");
  EXPECT_EQ(body.status, 1);
  EXPECT_THAT(body.out,
              AllOf(HasSubstr(" (anonymous namespace)::Throw() at crasher.cc:"),
                    Not(HasSubstr("penstock::")),
                    EndsWith("the component threw an exception: no rows\n")));
  EXPECT_EQ(body.out.find("penstock: "), body.out.rfind("penstock: "));

  const Outcome thread = Crash("throw", /*in_thread=*/true);
  EXPECT_EQ(thread.status, kSignaled + SIGABRT);
  EXPECT_THAT(thread.out,
              AllOf(HasSubstr("no rows"),
                    HasSubstr(" in (anonymous namespace)::Throw() at ")));
}

TEST_P(CrashesTest, ReportsACrashBeforeMain) {
  EXPECT_THAT(Crash("", false, "CRASH_EARLY=").out,
              HasSubstr(" in (anonymous namespace)::WriteNowhere(int)"));
}

TEST_P(CrashesTest, GivesWayToAnEarlierOrLaterHandler) {
  for (const char* variable : {"FIRST_HANDLER=", "OWN_HANDLER="}) {
    const Outcome run = Crash("null", false, variable);
    EXPECT_EQ(run.status, 42);
    EXPECT_EQ(run.out, "");
  }
}

TEST_P(CrashesTest, LetsAThreadExit) {
  const Outcome run = Crash("exit_thread", /*in_thread=*/true);
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "");
}

TEST_P(CrashesTest, LosesNoOutputWhenKilled) {
  for (const char* how : {"kill", "kill_unsynced"}) {
    EXPECT_EQ(Crash(how).out, "printf 1\ncout 2\nclog\nunfinished") << how;
  }
}

INSTANTIATE_TEST_SUITE_P(BothLinkings, CrashesTest,
                         testing::Values("crasher_program", "shared_program"));

}  // namespace
}  // namespace penstock::test
