#include "penstock/runtime/client/view/pod_log.h"

#include <string>

#include "gtest/gtest.h"

namespace penstock::client::internal {
namespace {

const std::string kStart =
    "I0102 07:47:13.688454      14 main.go:67] Setting log level to: '1'\n";
const std::string kArgosEnd =
    "time=2026-01-02T07:47:15.898Z level=INFO msg=\"sub-process exited\" "
    "argo=true error=\"exit status 1\"\nError: exit status 1\n";

TEST(PodLogTest, KeepsWhatTheCommandPrintedByteForByte) {
  const std::string own =
      "\xff one\r\n\nF0102 07:47:13.700000      31 main.go:9] its own\nno end";
  const PodLog log = SplitPodLog(
      kStart + own +
      "I0102 07:47:14.000000      14 launcher_v2.go:1230] ExecutorOutput: {\n"
      "  \"artifacts\": {}\n}\n" +
      kArgosEnd);
  EXPECT_EQ(log.own, own);
  EXPECT_EQ(log.cause, "");
}

TEST(PodLogTest, FindsWhyTheLauncherFailed) {
  const PodLog log = SplitPodLog(
      kStart + "bad\n" +
      "F0102 07:47:15.517107      14 main.go:59] failed to execute component: "
      "exit status 3\n" +
      kArgosEnd);
  EXPECT_EQ(log.own, "bad\n");
  EXPECT_EQ(log.cause, "exit status 3");
}

TEST(PodLogTest, FindsWhyTheDriverFailed) {
  EXPECT_EQ(SplitPodLog(kStart +
                        "F0102 07:47:15.517107      14 main.go:127] KFP "
                        "driver: driver.Container(task=\"a\", componentSpec) "
                        "failed: f(x) failed: no such key: b\n")
                .cause,
            "f(x) failed: no such key: b");
}

TEST(PodLogTest, KeepsTheLinesOfATaskThatIsRunningOrWasKilled) {
  EXPECT_EQ(SplitPodLog(kStart + "epoch 1\n").own, "epoch 1\n");
  EXPECT_EQ(SplitPodLog(kStart + "epoch 1\n" + kArgosEnd).own, "epoch 1\n");
}

}  // namespace
}  // namespace penstock::client::internal
