// Checks what the verbs do to the files that they are given, and to terminals.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/tensorboard/writer.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string Path(const std::string& name) { return testing::TempDir() + name; }

Outcome Penstock(const std::vector<std::string>& arguments) {
  return RunProgram(Runfile("tools/penstock"), arguments);
}

// Writes step.yaml, whose `script` has the path of its one output as $0.
void WriteSpec(const std::string& script, const std::string& type = "String") {
  std::ofstream(Path("step.yaml"))
      << "name: Step\noutputs: [{name: out, type: " << type << "}]\n"
      << "implementation:\n  container:\n    image: busybox\n    command:\n"
      << "    - sh\n    - -ec\n    - |\n      " << script
      << "\n    - {outputPath: out}\n";
}

Outcome RunScript(const std::string& script,
                  const std::string& type = "String") {
  WriteSpec(script, type);
  return Penstock({"run", "step.yaml", "--on-host"});
}

// Returns what a terminal gets from both streams of a command line.
std::string OnTerminal(const std::string& words) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  EXPECT_TRUE(grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  RunProgram("sh", {"-c", absl::StrCat("TERM=dumb \"$0\" ", words, " >$1 2>&1"),
                    Runfile("tools/penstock"), ptsname(terminal)});
  std::string shown;
  std::array<char, 4096> block;
  for (ssize_t n; (n = read(terminal, block.data(), block.size())) > 0;) {
    shown.append(block.data(), n);
  }
  close(terminal);
  return shown;
}

TEST(OutputFlagTest, WritesThroughALinkToStandardOutput) {
  ASSERT_EQ(RunScript("echo > $0").status, 0);
  fs::create_symlink("/proc/self/fd/1", Path("screen"));
  EXPECT_EQ(Penstock({"compile", "step.yaml", "-o", "screen"}).out,
            Penstock({"compile", "step.yaml"}).out);
  EXPECT_THAT(Penstock({"graph", "step.yaml", "-o", "screen"}).out,
              StartsWith("digraph"));
  EXPECT_THAT(
      Penstock({"compile", "step.yaml", "--write-host-access", "screen"}).out,
      HasSubstr(R"("on_host")"));
  EXPECT_THAT(Penstock({"runs", "report", "-o", "screen"}).out,
              AllOf(HasSubstr("<title>"), Not(testing::EndsWith("screen\n"))));
  EXPECT_TRUE(fs::is_symlink(Path("screen")));
}

TEST(OutputFlagTest, RefusesToReplaceAnInput) {
  const Outcome run = RunScript("echo > $0");
  ASSERT_EQ(run.status, 0);
  const std::string spec = Contents(Path("step.yaml"));
  fs::create_symlink("step.yaml", Path("alias.dot"));
  const std::vector<std::vector<std::string>> commands = {
      {"compile", "step.yaml", "-o", "./step.yaml"},
      {"compile", "alias.dot", "--manifests", "v1", "-o", "step.yaml"},
      {"compile", "step.yaml", "--write-host-access", "alias.dot"},
      {"compile", "step.yaml", "--child", "a=a.yaml", "-o", "a.yaml"},
      {"graph", "step.yaml", "-o", "alias.dot"},
      {"transform", "step.yaml", "rows.csv", "-o", "alias.dot"},
      {"runs", "report", "-o", ".penstock/penstock.db"},
      {"runs", "report", "-o", Printed(run.err, "IR")}};
  for (const std::vector<std::string>& command : commands) {
    const Outcome outcome = Penstock(command);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("it would replace"));
  }
  EXPECT_THAT(Penstock({"compile", "step.yaml", "-o", "one.json",
                        "--write-host-access", "./one.json"})
                  .err,
              HasSubstr("name the same file"));
  EXPECT_EQ(Contents(Path("step.yaml")), spec);
  EXPECT_EQ(Penstock({"runs", "show"}).status, 0);
}

TEST(TerminalTest, GetsOnlyTextAndALogsColours) {
  ASSERT_EQ(
      RunScript(R"(printf '\033[32mok\033]2;x\a\302\233J' | tee $0)").status,
      0);
  EXPECT_THAT(Penstock({"runs", "logs"}).out,
              HasSubstr("\x1b[32mok\x1b]2;x\a\xc2\x9bJ"));
  EXPECT_THAT(OnTerminal("runs logs"),
              HasSubstr("\x1b[32mok\\x1b]2;x\\x07\\u009bJ\x1b[0m"));
  for (const char* words :
       {"run step.yaml --on-host", "run step.yaml --on-host --json",
        "runs outputs", "runs outputs --json", "runs show --json",
        "check 'no\x1b[2J\xc2\x9bJ'"}) {
    EXPECT_THAT(OnTerminal(words),
                AllOf(HasSubstr("\\u009bJ"), Not(HasSubstr("\x1b"))))
        << words;
  }
}

TEST(TerminalTest, EventsGivesNoFormulaAndKeepsNumbers) {
  {
    tensorboard::Writer writer(Path("logs/@run"));
    writer.Scalar("-2+3", 1, -0.5);
    writer.Scalar(" =A1;=B1", 1, -std::numeric_limits<double>::infinity());
    writer.Scalar("a-b\x1b[2J", 1, 1);
  }
  EXPECT_THAT(Penstock({"events", "logs"}).out,
              AllOf(HasSubstr("\n'@run,'-2+3,1,"), HasSubstr(",-0.5\n"),
                    HasSubstr(",\"' =A1;=B1\","), HasSubstr(",-Infinity\n"),
                    HasSubstr(",a-b\x1b[2J,")));
  EXPECT_THAT(Penstock({"events", "logs", "--json"}).out,
              HasSubstr(R"("tag":"-2+3")"));
  EXPECT_THAT(OnTerminal("events logs"), HasSubstr(",a-b\\x1b[2J,"));
}

TEST(SpecialFileTest, AnOutputThatIsAPipeFailsItsTask) {
  for (const char* type : {"String", "Dataset"}) {
    const Outcome run = RunScript("mkfifo $0", type);
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("is a named pipe, not a file"));
  }
}

TEST(SpecialFileTest, ALogThatIsAPipeStallsNothing) {
  EXPECT_EQ(RunScript("log=$(readlink /proc/$$/fd/2); rm $log; mkfifo $log; "
                      "false")
                .status,
            1);
  EXPECT_THAT(Penstock({"runs", "logs"}).err, HasSubstr("is a named pipe"));
  EXPECT_EQ(Penstock({"runs", "report"}).status, 0);
}

}  // namespace
}  // namespace penstock::test
