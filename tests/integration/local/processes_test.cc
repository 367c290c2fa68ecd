// Tests that tasks harm no input, and do not outlive their run.

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/local/project.h"

namespace penstock::test {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class InputTest : public testing::TestWithParam<const char*> {
 protected:
  InputTest() {
    Shell(
        "mkdir -p in far; echo a >in/a; echo b >far/b; ln -s ../far/b in/link; "
        "ln -s ../far in/folder");
    project_.options.params = {{"data", "in"}};
  }

  static void ExpectUnharmed() {
    Shell(
        "[ \"$(echo in/* far/*; cat in/a far/b; stat -c %a in/a)\" = \"in/a "
        "in/folder in/link far/b\na\nb\n$(stat -c %a far/b)\" ]");
  }

  Ran Run() { return project_.Run({{"step", GetParam(), {"data"}}}); }

  Project project_;
};

TEST_P(InputTest, AnObservedTaskStartsAgainWithItsOwnCopy) {
  const Ran ran = Run();
  EXPECT_EQ(ran.result.message, "");
  EXPECT_THAT(FileText(ran.tasks.at("step").log),
              HasSubstr("with copies of its inputs"));
  ExpectUnharmed();
}

TEST_P(InputTest, ATaskThatHasHadAnEffectFailsInstead) {
  const Ran ran = project_.Run(
      {{"step", std::string("echo once >>effects; ") + GetParam(), {"data"}}});
  EXPECT_THAT(ran.Value(), HasSubstr("but inputs are read-only"));
  EXPECT_EQ(FileText("effects"), "once\n");
  ExpectUnharmed();
}

TEST_P(InputTest, AnUnobservedTaskChangesItsOwnCopy) {
  project_.options.observe = false;
  EXPECT_EQ(Run().result.message, "");
  ExpectUnharmed();
}

INSTANTIATE_TEST_SUITE_P(
    , InputTest,
    testing::Values("echo x >$data/a", "echo x >>$data/a", "sed -i 1d $data/a",
                    "rm -r $data", "rm $data/a || true", "mv $data $out",
                    "cd $data; touch new", "chmod 600 $data/a",
                    "truncate -s 0 $data/a", "ln $data/a $out; echo x >$out",
                    "ln -s $data/a $out; echo x >$out", "echo x >$data/link",
                    "echo x >$(realpath $data/link)",
                    "cd -P $data/folder; rm b",
                    "exec 3<$data/a; echo x >/dev/fd/3",
                    "exec 3<$data/link; echo x >/dev/fd/3"));

TEST(ProcessesTest, ATaskCannotChangeAnInputByAnotherName) {
  Project project;
  Shell("mkdir in; ln -s ../data.txt in/link");
  project.options.params = {{"data", "in"}};
  EXPECT_THAT(project.Run({{"step", "echo x >data.txt", {"data"}}}).Value(),
              HasSubstr("it tried to change data.txt"));
  EXPECT_EQ(FileText("data.txt"), "rows\n");
}

TEST(ProcessesTest, OnlyTheTaskThatChangedAnInputSeesThat) {
  Project project;
  const Ran ran = project.Run(
      {{"make", "echo 1 >$out.pkl"},
       {"edit", "echo 2 >$make.pkl; ln -s $make.pkl $out", {"make"}},
       {"step", "cat $make.pkl $edit", {"make", "edit"}}});
  EXPECT_EQ(ran.Value(), "1\n2");
}

TEST(ProcessesTest, TheEndOfABackgroundJobDoesNotMisleadAShell) {
  EXPECT_EQ(Project()
                .Run("n=0; for i in $(seq 300); do : & "
                     "for j in 1 2 3 4 5; do [ -f data.txt ] && n=$((n + 1)); "
                     "done; done; wait; echo $n")
                .Value(),
            "1500");
}

TEST(ProcessesTest, ATimerDoesNotMisleadAProgram) {
  EXPECT_EQ(Project().Run("bin/probe timer data.txt").Value(), "0");
}

TEST(ProcessesTest, ATaskWritesItsOutputsEvenIfItsInputHoldsTheRoot) {
  Project project;
  project.options.params = {{"data", "."}};
  const std::vector<ShellStep> steps = {
      {"step", "cp $data/data.txt $out; cat $out", {"data"}}};
  EXPECT_EQ(project.Run(steps).Value(), "rows");
  EXPECT_TRUE(project.Run(steps).IsCached());
}

TEST(ProcessesTest, ATaskThatAsksTheTerminalFailsWithTheCause) {
  EXPECT_THAT(Project().Run("read answer </dev/tty").Value(),
              HasSubstr("it asked for the terminal"));
}

TEST(ProcessesTest, TasksWaitForFileDescriptors) {
  Project project;
  std::vector<ShellStep> steps;
  for (int i = 0; i < 40; ++i)
    steps.push_back({"step" + std::to_string(i), "sleep 0.01"});
  project.options.jobs = 40;
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit low = {48, limit.rlim_max};
  setrlimit(RLIMIT_NOFILE, &low);
  const Ran ran = project.Run(steps);
  setrlimit(RLIMIT_NOFILE, &limit);
  EXPECT_EQ(ran.result.message, "");
}

// It leaves its session and its environment, and holds the pipe `alive` open.
constexpr char kDaemon[] =
    "setsid env -i sh -c 'echo up; touch up; exec sleep 600' >alive & until [ "
    "-e up ]; do :; done; ";

// Waits until the daemon is up, calls `end`, and then waits until the daemon is
// gone.
void ExpectDaemonToEnd(const std::function<void()>& end) {
  const int pipe = open("alive", O_RDONLY | O_CLOEXEC);
  char text[8];
  EXPECT_EQ(read(pipe, text, sizeof text), 3);
  end();
  EXPECT_EQ(read(pipe, text, sizeof text), 0);
  close(pipe);
}

TEST(ProcessesTest, ADaemonServesLaterTasksAndEndsWithTheRun) {
  Project project;
  Shell("mkfifo alive");
  Ran ran;
  std::thread run([&] {
    ran = project.Run({{"start", std::string(kDaemon) + "echo $! >pid"},
                       {.name = "step",
                        .script = "kill -0 $(cat pid); echo served",
                        .after = {"start"}}});
  });
  ExpectDaemonToEnd([&] { run.join(); });
  EXPECT_EQ(ran.Value(), "served");
}

class KilledRunnerTest : public testing::TestWithParam<const char*> {};

TEST_P(KilledRunnerTest, LeavesNoProcess) {
  const std::string penstock = fs::absolute("tools/penstock");
  const Project project;
  Shell("mkfifo alive");
  WriteFile("p.json",
            PipelineOf({{"step", std::string(kDaemon) + "sleep 600"}}).dump());
  const pid_t runner = fork();
  if (runner == 0) {
    execl(penstock.c_str(), "penstock", "run", "p.json", "--on-host",
          GetParam(), nullptr);
    _exit(127);
  }
  ExpectDaemonToEnd([&] {
    kill(runner, SIGKILL);
    waitpid(runner, nullptr, 0);
  });
}

INSTANTIATE_TEST_SUITE_P(, KilledRunnerTest,
                         testing::Values("--json", "--no-observe"));

TEST(ProcessesTest, ANestedRunWorksAndWhatItReadsCountsForTheOuterTask) {
  const std::string penstock = fs::absolute("tools/penstock");
  Project project;
  WriteFile("inner.json", PipelineOf({{"inner", "cat a >&2"}}).dump());
  const std::string script =
      penstock +
      " run inner.json --on-host --root $out >/dev/null 2>$out.log; " +
      "grep -c 'cannot be observed' $out.log; " + penstock +
      " runs logs --root $out --task inner";
  WriteFile("a", "first");
  EXPECT_EQ(project.Run(script).Value(), "1\nfirst");
  WriteFile("a", "second");
  const Ran ran = project.Run(script);
  EXPECT_EQ(ran.Value(), "1\nsecond");
  EXPECT_EQ(ran.Note(), "a changed");
}

}  // namespace
}  // namespace penstock::test
