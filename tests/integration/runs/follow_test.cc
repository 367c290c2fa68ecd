// `runs logs --follow` beside a live run. The first task cannot end before the
// follower has printed something, so a follower that lags makes it fail.

#include <fstream>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

constexpr char kGraph[] = R"(
name: Talk
implementation:
  graph:
    tasks:
      first:
        componentRef:
          spec:
            name: First
            outputs: [{name: word, type: String}]
            implementation:
              container:
                image: busybox
                command:
                - sh
                - -c
                - |
                  printf 'one\nt'; touch started
                  until [ -e go ]; do sleep 0.01; done
                  printf 'wo\r\n10%%\r99%%\r\n\nend'; printf three >"$0"
                - {outputPath: word}
      second:
        arguments: {word: {taskOutput: {taskId: first, outputName: word}}}
        componentRef:
          spec:
            name: Second
            inputs: [{name: word, type: String}]
            implementation:
              container:
                image: busybox
                command: [sh, -c, 'printf "$0 $PYTHONUNBUFFERED"', {inputValue: word}]
)";

// Follows with `flags`, and does `action` at the first line of either stream.
// `out` gets both streams.
Outcome Follow(const std::string& flags,
               const std::string& action = "touch go") {
  std::ofstream(testing::TempDir() + "talk.yaml") << kGraph;
  constexpr char kScript[] = R"(
    rm -f started go
    "$0" run talk.yaml --on-host --no-cache >&2 &
    runner=$!
    until [ -e started ]; do kill -0 $runner || exit; sleep 0.01; done
    "$0" runs logs --follow $1 2>&1 |
        { read -r line; echo "$line"; eval "$2"; cat; }
    wait)";
  return RunProgram("sh",
                    {"-c", kScript, Runfile("tools/penstock"), flags, action});
}

TEST(FollowTest, LabelsWholeLinesOfTasksAsTheyStart) {
  const Outcome run = Follow("");
  EXPECT_THAT(run.out,
              HasSubstr("talk/first | one\ntalk/first | two\ntalk/first | 10%\n"
                        "talk/first | 99%\ntalk/first | \ntalk/first | end\n"
                        "talk/second | three 1\nRun "))
      << run.err;
  EXPECT_THAT(run.out, EndsWith(": SUCCEEDED\n"));
}

TEST(FollowTest, WaitsForOneTaskAndPrintsItAsItIs) {
  EXPECT_THAT(Follow("--task second").out,
              HasSubstr("Waiting for a task 'second'.\nthree 1Run "));
}

TEST(FollowTest, ReportsATaskThatNeverCame) {
  EXPECT_THAT(Follow("--task secnod").out, HasSubstr("did you mean 'second'"));
}

TEST(FollowTest, EndsWhenTheRunnerDies) {
  const Outcome run = Follow("", "kill -9 $runner");
  EXPECT_THAT(run.out, HasSubstr("talk/first | one\ntalk/first | t\nRun "));
  EXPECT_THAT(run.out, EndsWith(": INTERRUPTED\n"));
}

}  // namespace
}  // namespace penstock::test
