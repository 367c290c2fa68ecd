// Tests that a result is reused exactly while running again would give it.

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/local/project.h"

namespace penstock::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

struct Dependency {
  const char* name;
  const char* script;
  // These commands make the first state and the second.
  const char* first;
  const char* second;
  const char* why;
};

class DependencyTest : public testing::TestWithParam<Dependency> {};

TEST_P(DependencyTest, MissesWhenItChangesAndHitsWhenThatIsUndone) {
  Project project;
  const Dependency& kind = GetParam();
  Shell(kind.first);
  const Ran first = project.Run(kind.script);
  ASSERT_EQ(first.result.message, "");
  const Ran same = project.Run(kind.script);
  EXPECT_TRUE(same.IsCached()) << same.Note();

  Shell(kind.second);
  const Ran second = project.Run(kind.script);
  ASSERT_EQ(second.result.message, "");
  EXPECT_NE(second.Value(), first.Value());
  EXPECT_EQ(second.Note(), kind.why);

  Shell(kind.first);
  const Ran undone = project.Run(kind.script);
  EXPECT_TRUE(undone.IsCached()) << undone.Note();
  EXPECT_EQ(undone.Value(), first.Value());
}

const Dependency kDependencies[] = {
    {"File", "cat a", "echo 1 >a", "echo 2 >a", "a changed"},
    {"FileWithItsOldTime", "cat a", "echo 1 >a; touch -d 2020-01-01 a",
     "echo 2 >a; touch -d 2020-01-01 a", "a changed"},
    {"FileOfAStaticProgram", "bin/static_cat a", "echo 1 >a", "echo 2 >a",
     "a changed"},
    {"FileOfAGrandchildElsewhere", "(cd d; sh -c 'cat ../a') & wait",
     "mkdir -p d; echo 1 >a", "echo 2 >a", "a changed"},
    {"FileThroughProc", "cat /proc/self/cwd/a", "echo 1 >a", "echo 2 >a",
     "a changed"},
    {"Script", "sh s", "echo echo 1 >s", "echo echo 2 >s", "s changed"},
    {"Interpreter", "./s",
     "echo '#!./i' >s; printf '#!/bin/sh\\necho 1' >i; chmod +x s i",
     "printf '#!/bin/sh\\necho 2' >i", "i changed"},
    {"Library", "bin/probe load ./l.so", "cp -f bin/libanswer1.so l.so",
     "cp -f bin/libanswer2.so l.so", "l.so changed"},
    {"ProgramEarlierOnPath", "PATH=p:$PATH; uname", "rm -rf p; mkdir p",
     "echo echo mine >p/uname; chmod +x p/uname", "p/uname is new"},
    {"Size", "stat -c %s a", "echo 1 >a", "echo 22 >a", "a changed"},
    {"Mode", "if [ -x a ]; then echo yes; fi", "touch a; chmod 644 a",
     "chmod 755 a", "a changed"},
    {"Absence", "if [ -e d/a ]; then echo yes; fi", "rm -rf d",
     "mkdir d; touch d/a", "d is new"},
    {"Presence", "if [ -e a ]; then echo yes; fi", "touch a", "rm a",
     "a is gone"},
    {"Listing", "echo d/*", "mkdir -p d; touch d/a; rm -f d/b", "touch d/b",
     "d/b is new in a folder that it listed"},
    {"FileThatItTouched", "touch a; cat a", "echo 1 >a", "echo 2 >a",
     "a, which it wrote, changed"},
    {"TypeOfAnEntry", "find d -type f", "rm -rf d; mkdir d; touch d/a",
     "ln -sf b d/a", "d/a is new in a folder that it listed"},
    {"Lock", "if mkdir lock; then echo got; rmdir lock; fi", "rm -rf lock",
     "mkdir lock", "lock is new"},
    {"Link", "cat l", "echo 1 >a; echo 2 >b; ln -sfn a l", "ln -sfn b l",
     "l changed"},
    {"LinkOnTheWay", "cat l/f",
     "mkdir -p a b; echo 1 >a/f; echo 2 >b/f; ln -sfn a l", "ln -sfn b l",
     "l changed"},
    {"TargetOfALink", "cat l", "echo 1 >a; ln -sfn a l", "echo 2 >a",
     "a changed"},
    {"TextOfALink", "readlink l", "ln -sfn a l", "ln -sfn b l", "l changed"},
    {"FileBehindALinkInItsOutput", "ln -s \"$PWD/a\" \"$out\"; cat \"$out\"",
     "echo 1 >a", "echo 2 >a", "a changed"},
};

INSTANTIATE_TEST_SUITE_P(, DependencyTest, testing::ValuesIn(kDependencies),
                         [](const auto& info) { return info.param.name; });

class ReuseTest : public testing::Test, protected Project {
 protected:
  using Project::Run;

  ~ReuseTest() override {
    for (const char* name :
         {"STAGE", "OTHER", "TMUX_PANE", "SSH_AUTH_SOCK", "PENSTOCK_TOKEN"})
      unsetenv(name);
  }
};

TEST_F(ReuseTest, AVariableCountsAndItsValueIsNotStored) {
  setenv("STAGE", "made-up-value", 1);
  const std::string script = "echo ${#STAGE}";
  EXPECT_EQ(Run(script).Value(), "13");
  setenv("STAGE", "b", 1);
  EXPECT_EQ(Run(script).Note(), "variable 'STAGE' changed");
  Shell("! grep -r made-up-value .penstock");
}

TEST_F(ReuseTest, TheTerminalAndTheLoginCauseNoMiss) {
  const std::string script = "echo ${TMUX_PANE-none} ${PENSTOCK_TOKEN-none}";
  Run(script);
  for (const char* name : {"TMUX_PANE", "SSH_AUTH_SOCK", "PENSTOCK_TOKEN"})
    setenv(name, "new", 1);
  EXPECT_TRUE(Run(script).IsCached());
  options.use_cache = false;
  EXPECT_EQ(Run(script).Value(), "none none");
}

TEST_F(ReuseTest, TasksCanHaveOnlyNamedVariables) {
  options.only_variables = {"STAGE"};
  setenv("STAGE", "a", 1);
  setenv("OTHER", "b", 1);
  const std::string script = "echo $STAGE ${OTHER-none}";
  EXPECT_EQ(Run(script).Value(), "a none");
  setenv("OTHER", "c", 1);
  EXPECT_TRUE(Run(script).IsCached());
}

TEST_F(ReuseTest, WhatATaskWroteElsewhereMustBeAsItLeftIt) {
  for (const char* script :
       {"mkdir -p site; echo $word >site/model",
        "echo $word >\"$out\"; mkdir -p site; cp \"$out\" site/model",
        "rm -rf site; mkdir site; echo $word >site/model",
        "mkdir new; echo $word >new/model; mv -T new site"}) {
    SCOPED_TRACE(script);
    const std::vector<ShellStep> steps = {
        {.name = "step", .script = script, .takes_word = true}};
    fs::remove_all("site");
    Run(steps);
    const Ran again = Run(steps);
    EXPECT_TRUE(again.IsCached()) << again.Note();
    fs::remove("site/model");
    EXPECT_THAT(Run(steps).Note(), HasSubstr("site"));
    EXPECT_EQ(FileText("site/model"), "one\n");
  }
}

TEST_F(ReuseTest, ADeletionIsRepeated) {
  Run("rm -f stale");
  WriteFile("stale", "");
  Run("rm -f stale");
  EXPECT_FALSE(fs::exists("stale"));
}

TEST_F(ReuseTest, ATaskThatChangesWhatItReadsRunsAgain) {
  WriteFile("count", "0\n");
  for (const char* script :
       {"read n <count; echo $((n + 1)) | tee count", "echo >>log; wc -l <log",
        "echo >>size; stat -c %s size",
        "touch n; v=$(cat n); echo $((${v:-0} + 1)) | tee n",
        "if [ -e mark ]; then echo 2; else : >mark; echo 1; fi"}) {
    EXPECT_EQ(Run(script).Value(), "1") << script;
    EXPECT_EQ(Run(script).Value(), "2") << script;
  }
}

TEST_F(ReuseTest, AFolderThatIsMovedAwayCountsWithAllThatItHolds) {
  fs::create_directory("inbox");
  const std::string script = "mv inbox \"$out\"; mkdir inbox; ls \"$out\"";
  Run(script);
  WriteFile("inbox/letter", "");
  EXPECT_EQ(Run(script).Value(), "letter");
}

TEST_F(ReuseTest, WhatAFailedAttemptReadCounts) {
  const std::vector<ShellStep> steps = {
      {.name = "step",
       .script =
           "[ $KFP_RETRY_INDEX = 1 ] || [ -e mended ]; echo $KFP_RETRY_INDEX",
       .retries = 1}};
  EXPECT_EQ(Run(steps).Value(), "1");
  WriteFile("mended", "");
  EXPECT_EQ(Run(steps).Value(), "0");
}

TEST_F(ReuseTest, ATemporaryFileCountsIfAnOutputNamesIt) {
  fs::create_directory("tmp");
  const std::vector<ShellStep> steps = {
      {"make", "f=$(mktemp); echo 1 >$f; echo $f >\"$out\""},
      {"step", "cat $(cat \"$make\")", {"make"}}};
  setenv("TMPDIR", fs::absolute("tmp").c_str(), 1);
  Run(steps);
  Shell("rm tmp/*");
  EXPECT_EQ(Run(steps).Value(), "1");
  unsetenv("TMPDIR");
}

TEST_F(ReuseTest, TheRootMayBeALink) {
  Shell("mkdir ../store; ln -s ../store .penstock");
  Run("echo 1 >\"$out\"");
  const Ran again = Run("echo 1 >\"$out\"");
  EXPECT_TRUE(again.IsCached()) << again.Note();
}

TEST_F(ReuseTest, ACopiedProjectGoesByItsOwnFilesAboveTheWorkingDirectory) {
  Shell("mkdir -p ../data; echo 1 >../data/a");
  const std::string script = "cd ../data; cat a";
  Run(script);
  Shell("mkdir ../copy; cp -a ../here ../data ../copy; echo 2 >../copy/data/a");
  fs::current_path("../copy/here");
  EXPECT_EQ(Run(script).Value(), "2");
}

TEST_F(ReuseTest, TemporaryFilesDoNotCount) {
  fs::create_directory("tmp");
  setenv("TMPDIR", fs::absolute("tmp").c_str(), 1);
  const std::string script =
      "d=$(mktemp -d); echo 1 >$d/f; cat $d/f; mktemp >/dev/null; : >gone; rm "
      "gone";
  Run(script);
  Shell("rm -r tmp/*");
  const Ran again = Run(script);
  unsetenv("TMPDIR");
  EXPECT_TRUE(again.IsCached()) << again.Note();
}

TEST_F(ReuseTest, ATaskThatUsesTheNetworkRunsUnlessReuseIsAsked) {
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(server, reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(getsockname(server, reinterpret_cast<sockaddr*>(&address), &size),
            0);
  ASSERT_EQ(listen(server, 8), 0);
  const std::string port = std::to_string(ntohs(address.sin_port));
  const std::string script = "bin/probe connect " + port;
  EXPECT_EQ(Run(script).result.message, "");
  EXPECT_EQ(Run(script).Note(),
            "it uses the network (127.0.0.1 port " + port + ")");
  options.reuse = {"step"};
  EXPECT_TRUE(Run(script).IsCached());
  close(server);
}

TEST_F(ReuseTest, AnotherProgramsSocketIsTheNetworkButItsOwnIsNot) {
  const int server = socket(AF_UNIX, SOCK_STREAM, 0);
  const sockaddr_un address = {AF_UNIX, "service"};
  ASSERT_EQ(
      bind(server, reinterpret_cast<const sockaddr*>(&address), sizeof address),
      0);
  ASSERT_EQ(listen(server, 8), 0);
  const std::vector<ShellStep> steps = {{"other", "bin/probe call service"},
                                        {"own", "bin/probe pair own"}};
  EXPECT_EQ(Run(steps).result.message, "");
  const Ran again = Run(steps);
  EXPECT_THAT(again.Note("other"),
              HasSubstr("it uses the network (the socket /"));
  EXPECT_TRUE(again.IsCached("own")) << again.Note("own");
  close(server);
}

TEST_F(ReuseTest, ExitTasksAndTasksWithoutOutputsRunUnlessReuseIsAsked) {
  const std::vector<ShellStep> steps = {
      {.name = "quiet", .script = ":", .has_outputs = false},
      {.name = "last",
       .script = ":",
       .after = {"quiet"},
       .is_exit_task = true}};
  Run(steps);
  const Ran again = Run(steps);
  EXPECT_EQ(again.Note("quiet"), "a task with no outputs runs every time");
  EXPECT_EQ(again.Note("last"), "an exit task runs every time");
  options.reuse = {"quiet", "last"};
  Run(steps);
  const Ran asked = Run(steps);
  EXPECT_TRUE(asked.IsCached("quiet") && asked.IsCached("last"));
}

TEST_F(ReuseTest, AnInputsNameCounts) {
  const std::vector<ShellStep> steps = {
      {"step", "basename \"$data\"", {"data"}}};
  Run(steps);
  fs::copy_file("data.txt", "other.txt");
  options.params = {{"data", "other.txt"}};
  EXPECT_EQ(Run(steps).Value(), "other.txt");
}

TEST_F(ReuseTest, FilesBesideAnArtifactCount) {
  for (const std::string ending : {".pkl", "-00001"}) {
    const std::vector<ShellStep> steps = {
        {"make", "cat \"$data\" >\"$out" + ending + "\"", {"data"}},
        {"step", "cat \"$make" + ending + "\"", {"make"}}};
    for (const char* text : {"a", "b"}) {
      WriteFile("data.txt", text);
      EXPECT_EQ(Run(steps).Value(), text);
    }
    options.force = {"make"};
    EXPECT_TRUE(Run(steps).IsCached());
    options.force = {};
  }
}

TEST_F(ReuseTest, AFileThatListsItsInputsPathIsMadeAgainForAnotherPath) {
  const std::vector<ShellStep> steps = {
      {"make", ": >\"$out\""}, {"step", "echo \"$make\" >\"$out\"", {"make"}}};
  Run(steps);
  options.force = {"make"};
  const Ran ran = Run(steps);
  const auto file_of = [&](const char* step) {
    return ran.tasks.at(step).outputs.artifacts.at("out").items[0].uri;
  };
  EXPECT_EQ(FileText(file_of("step")), file_of("make") + "\n");
}

TEST_F(ReuseTest, AnEditThatIsUndoneWhileTheTaskRunsLeavesNoResult) {
  // By signals, the task has this test edit the file and then undo that.
  for (const char* file : {"a", "\"$data\""}) {
    const std::vector<ShellStep> steps = {
        {"step",
         std::string("cat ") + file + " >/dev/null; kill -USR1 " +
             std::to_string(getpid()) + "; until grep -q new " + file +
             "; do :; done; echo new; kill -USR2 " + std::to_string(getpid()) +
             "; until grep -q old " + file + "; do :; done",
         {"data"}}};
    static constexpr auto kWrite = [](const char* text) {
      for (const char* path : {"a", "data.txt"}) {
        const int fd = open(path, O_WRONLY | O_CREAT, 0644);
        if (write(fd, text, 3) != 3) _exit(1);
        close(fd);
      }
    };
    std::signal(SIGUSR1, [](int) { kWrite("new"); });
    std::signal(SIGUSR2, [](int) { kWrite("old"); });
    kWrite("old");
    Run(steps);
    EXPECT_THAT(Run(steps).Note(), HasSubstr("changed while it")) << file;
  }
}

TEST_F(ReuseTest, ARunKeepsToTheProgramThatItStartedWith) {
  const auto build = [](const std::string& version) {
    WriteFile("new", "#!/bin/sh\nVERSION=" + version + " exec sh \"$@\"\n");
    Shell("chmod +x new; mv new train");
  };
  options.host_access.programs["train"] = fs::absolute("train");
  const std::vector<ShellStep> steps = {
      {.name = "first", .script = "echo $VERSION", .program = "train"},
      {.name = "second",
       .script = ": 2; echo $VERSION",
       .after = {"first"},
       .program = "train"}};
  build("1");
  options.on_task = [&](const runner::TaskRecord& task) {
    if (task.state == runner::State::kSucceeded) build("2");
  };
  EXPECT_EQ(Run(steps).Value("second"), "1");
  options.on_task = nullptr;
  EXPECT_EQ(Run(steps).Value("second"), "2");
}

TEST_F(ReuseTest, ARunFailsRatherThanMixTwoVersionsOfALibrary) {
  const std::vector<ShellStep> steps = {{"first", "bin/probe load ./l.so"},
                                        {.name = "second",
                                         .script = ": 2; bin/probe load ./l.so",
                                         .after = {"first"}}};
  Shell("cp bin/libanswer1.so l.so");
  options.on_task = [](const runner::TaskRecord& task) {
    if (task.state == runner::State::kSucceeded)
      Shell("cp -f bin/libanswer2.so l.so");
  };
  EXPECT_THAT(Run(steps).Value("second"),
              HasSubstr("FAILED l.so changed during this run"));
  options.on_task = nullptr;
  options.resume = "last";
  const Ran resumed = Run(steps);
  EXPECT_EQ(resumed.Value("first") + resumed.Value("second"), "22");
}

TEST_F(ReuseTest, APipelineMayBuildItsOwnProgram) {
  WriteFile("tool.sh", "echo old");
  const Ran ran =
      Run({{"before", "sh tool.sh"},
           {.name = "build",
            .script = "echo echo new >tool.sh",
            .after = {"before"}},
           {.name = "step", .script = "sh tool.sh", .after = {"build"}}});
  EXPECT_EQ(ran.Value(), "new");
}

TEST_F(ReuseTest, AResumedRunRepeatsOnlyWhatSawAChange) {
  const std::string shared = "{{$.workspace_path}}/shared";
  const std::vector<ShellStep> steps = {
      {.name = "write", .script = "cat a >" + shared},
      {.name = "read", .script = "cat " + shared, .after = {"write"}},
      {.name = "apart", .script = "echo apart", .after = {"write"}},
      {.name = "last", .script = "[ -e mended ]", .after = {"read", "apart"}}};
  WriteFile("a", "1");
  EXPECT_EQ(Run(steps).result.state, runner::State::kFailed);
  Shell("echo 2 >a; touch mended");
  options.resume = "last";
  const Ran resumed = Run(steps);
  EXPECT_EQ(resumed.Value("read"), "2");
  EXPECT_TRUE(resumed.IsCached("apart"));
}

TEST_F(ReuseTest, ACopiedProjectGoesByItsOwnFilesAndByThoseNamedInFull) {
  WriteFile("a", "1");
  const fs::path original = fs::current_path();
  const std::vector<ShellStep> steps = {
      {"relative", "cat a"},
      {"absolute", "cat " + (original / "a").string()},
      {"place", "pwd -P"}};
  Run(steps);
  Shell("cp -a . ../copy; echo 2 >a");
  fs::current_path("../copy");
  const Ran copy = Run(steps);
  EXPECT_TRUE(copy.IsCached("relative")) << copy.Note("relative");
  EXPECT_EQ(copy.Value("absolute"), "2");
  EXPECT_EQ(copy.Value("place"), fs::current_path());
}

TEST_F(ReuseTest, WhatCannotBeObservedRunsAgainAndIsToldOfOnce) {
  const std::vector<ShellStep> steps = {
      {"one", "bin/probe ring"},
      {.name = "two", .script = ": 2; bin/probe ring", .after = {"one"}}};
  EXPECT_THAT(Run(steps).notes,
              ElementsAre(HasSubstr(
                  "task 'one' cannot be observed, since it used io_uring")));
  EXPECT_EQ(Run(steps).Note("two"),
            "it could not be observed: it used io_uring");
}

TEST_F(ReuseTest, TheWayOutLeavesATaskWithNoFilterAndNoReuse) {
  const std::string script = "grep Seccomp_filters /proc/self/status";
  const std::string observed = Run(script).Value();
  options.unobserved = {"step"};
  const Ran unobserved = Run(script);
  EXPECT_EQ(unobserved.Note(), "it is not observed");
  EXPECT_THAT(unobserved.Value(), Not(observed));
}

}  // namespace
}  // namespace penstock::test
