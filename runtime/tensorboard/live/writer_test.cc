#include "penstock/runtime/tensorboard/live/writer.h"

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/client/scripted_server.h"
#include "penstock/runtime/component/ports.h"

namespace penstock::tensorboard {
namespace {

using client::internal::ScriptedServer;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// With this, only Close uploads.
constexpr LiveOptions kAtTheEnd = {.interval = std::chrono::hours(1)};

class LiveWriterTest : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(folder_);
    setenv("TMPDIR", folder_.c_str(), 1);
    setenv("HOME", folder_.c_str(), 1);
    unsetenv("KFP_POD_NAME");
    setenv("PENSTOCK_BOARD_RUN_logs",
           R"({"board":"tensorboard_logs","name":"","labels":["rate"]})", 1);
    setenv("PENSTOCK_BOARD_ITEMS", R"({"tensorboard-item-1":0.1})", 1);
  }

  void Serve(std::vector<ScriptedServer::Reply> replies) {
    server_.emplace(std::move(replies));
    setenv("AWS_ENDPOINT_URL", server_->url().c_str(), 1);
    setenv("STORAGE_EMULATOR_HOST", server_->url().c_str(), 1);
  }

  template <typename Place>
  static absl::Status LogTo(const Place& place) {
    LiveWriter log(place, kAtTheEnd);
    log.Scalar("the-loss", 1, 0.5);
    return log.Close();
  }

  const std::string folder_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
  const OutputArtifact logs_ = {.path = folder_ + "/logs",
                                .uri = "minio://b/p/run/train/id/logs",
                                .name = "logs"};
  std::optional<ScriptedServer> server_;
};

TEST_F(LiveWriterTest, UploadsToEachKindOfStoreAndLeavesNoFile) {
  Serve({{}, {}, {}});
  for (const char* uri : {"s3://b/run", "minio://b/run/", "gs://b/run"}) {
    EXPECT_EQ(LogTo(uri), absl::OkStatus());
  }
  EXPECT_THAT(server_->requests(),
              AllOf(testing::SizeIs(3),
                    Each(AllOf(StartsWith("PUT /b/run/events.out.tfevents."),
                               HasSubstr("the-loss")))));
  EXPECT_TRUE(std::filesystem::is_empty(folder_));
}

TEST_F(LiveWriterTest, TriesABusyStoreAgain) {
  Serve({{.status = 503}, {}});
  EXPECT_EQ(LogTo("s3://b/run"), absl::OkStatus());
}

TEST_F(LiveWriterTest, SaysWhatARefusalLost) {
  Serve({{.status = 403}});
  EXPECT_THAT(LogTo("s3://b/run").message(),
              AllOf(HasSubstr("bytes of TensorBoard events did not reach "
                              "s3://b/run: "),
                    HasSubstr("the store answers 403")));
}

TEST_F(LiveWriterTest, OnlyWritesAFolderOrTheOutputOfALocalTask) {
  Serve({});
  EXPECT_EQ(LogTo(folder_ + "/run"), absl::OkStatus());
  EXPECT_EQ(LogTo(logs_), absl::OkStatus());
  EXPECT_FALSE(std::filesystem::is_empty(folder_ + "/run"));
  EXPECT_FALSE(std::filesystem::is_empty(logs_.path));
  EXPECT_THAT(server_->requests(), testing::IsEmpty());
}

TEST_F(LiveWriterTest, APodFindsItsBoardAndDoesNotFailForIt) {
  setenv("KFP_POD_NAME", "train", 1);
  Serve({{.status = 403}});
  EXPECT_EQ(LogTo(logs_), absl::OkStatus());
  EXPECT_THAT(
      server_->requests(),
      ElementsAre(StartsWith("PUT /b/p/run/tensorboard_logs/rate%3D0.1/ev")));
  EXPECT_FALSE(std::filesystem::is_empty(logs_.path));
}

}  // namespace
}  // namespace penstock::tensorboard
