#include "penstock/runtime/tensorboard/writer.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "gtest/gtest.h"
#include "penstock/runtime/tensorboard/internal/events.h"
#include "penstock/runtime/tensorboard/internal/short_scalar.h"
#include "penstock/runtime/tensorboard/internal/sink.h"
#include "penstock/runtime/tensorboard/internal/wire.h"
#include "penstock/runtime/tensorboard/records/record.h"

namespace penstock::tensorboard::internal {
namespace {

namespace fs = std::filesystem;
using Events = std::vector<std::string>;

// Framing and wall time come before the part of an event that tests compare.
constexpr size_t kHeader = 12;
constexpr size_t kWallTime = 9;
constexpr WriterOptions kNoTimer = {std::chrono::milliseconds::max()};

// The whole records of `bytes`, without their wall times.
Events Parse(std::string_view bytes) {
  Events events;
  while (bytes.size() >= kHeader) {
    uint64_t length = 0;
    uint32_t crc = 0;
    std::memcpy(&length, bytes.data(), sizeof length);
    if (bytes.size() < kHeader + length + sizeof crc) break;
    const std::string_view payload = bytes.substr(kHeader, length);
    std::memcpy(&crc, payload.data() + length, sizeof crc);
    EXPECT_EQ(crc, MaskedCrc(payload));
    events.emplace_back(payload.substr(kWallTime));
    bytes.remove_prefix(kHeader + length + sizeof crc);
  }
  return events;
}

std::string Version() { return "\x1a\x0d" + std::string("brain.Event:2"); }

std::string Point(std::string_view tag, int64_t step, float value) {
  std::string record;
  AppendScalar(record, 0, tag, step, value);
  return Parse(record).at(0);
}

bool Says(const absl::Status& status, std::string_view text) {
  return status.message().find(text) != std::string_view::npos;
}

class WriterTest : public testing::Test {
 protected:
  // In the order in which TensorBoard loads them.
  std::vector<Events> Files() const {
    std::vector<Events> files;
    for (const fs::path& path : std::set<fs::path>(
             fs::directory_iterator(folder_), fs::directory_iterator())) {
      EXPECT_NE(path.filename().string().find("tfevents"), std::string::npos);
      std::ostringstream bytes;
      bytes << std::ifstream(path).rdbuf();
      files.push_back(Parse(bytes.str()));
    }
    return files;
  }

  std::string folder_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST(FormatTest, MasksChecksums) {
  EXPECT_EQ(MaskedCrc(""), 0xa282ead8);
  EXPECT_EQ(MaskedCrc("123456789"), 0xc78ab0e5);
  EXPECT_EQ(MaskedCrc(std::string(32, '\xff')), 0xf909b029);
}

TEST(FormatTest, WritesTheBytesThatTensorBoardDoes) {
  std::string records;
  AppendFileVersion(records, 1);
  AppendScalar(records, 1, "loss", 1, 0.5);
  EXPECT_EQ(absl::BytesToHexString(records),
            "1800000000000000a37f4b22"
            "09000000000000f03f1a0d627261696e2e4576656e743a3286bf577a"
            "1a00000000000000129bd82d"
            "09000000000000f03f10012a0d0a0b0a046c6f7373150000003f27f95db1");
}

TEST(FormatTest, EncodesLongMessagesAndNegativeIntegers) {
  std::string out;
  WireEncoder wire(out);
  wire.Integer(1, -1);
  wire.Message(2, [&] { wire.Bytes(1, std::string(126, 'x')); });
  EXPECT_EQ(absl::BytesToHexString(out.substr(0, 17)),
            "08ffffffffffffffffff011280010a7e78");
  EXPECT_EQ(out.size(), 11 + 3 + 128);
}

TEST(FormatTest, ShortScalarsHaveTheSameBytes) {
  for (size_t size = 1; size <= kShortTagBytes; ++size) {
    for (const int64_t step : {0L, 127L, 128L, -1L, INT64_MAX}) {
      const std::string tag(size, 'x');
      std::string expected;
      AppendScalar(expected, 1.5, tag, step, 2);
      char out[kShortScalarBytes];
      ASSERT_EQ(std::string(out, EncodeShortScalar(out, 1.5, tag, step, 2)),
                expected);
    }
  }
}

TEST(DistributionTest, PutsEachValueInANarrowBucketAroundIt) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const double size =
        std::pow(10, std::uniform_real_distribution(-11.9, 19.9)(random));
    const double value = i % 2 == 0 ? size : -size;
    const auto buckets = Distribution({-1e300, value, 1e300}).Buckets();
    ASSERT_EQ(buckets.size(), 5) << value;
    EXPECT_EQ(buckets[2].count, 1);
    EXPECT_LE(buckets[2].left, value);
    EXPECT_GE(buckets[2].right, value);
    EXPECT_LE(buckets[2].right - buckets[2].left, 0.1001 * size);
  }
}

TEST(DistributionTest, ShowsTheShapeOfValuesOfAnyCentreAndSpread) {
  constexpr std::pair<double, double> kShapes[] = {
      {1, 0.01}, {-1e6, 1}, {0, 1e-15}, {1e30, 1e27}, {1, 1e-13}, {0, 1e307}};
  std::mt19937 random(1);
  for (const auto& [mean, deviation] : kShapes) {
    std::vector<double> values(10000);
    for (double& value : values) {
      value = std::normal_distribution(mean, deviation)(random);
    }
    const auto buckets = Distribution(values).Buckets();
    EXPECT_GE(buckets.size(), 100) << mean << " " << deviation;
    std::ranges::sort(values);
    auto from = values.begin();
    double edge = values.front();
    for (const auto& [left, right, count] : buckets) {
      const auto to = &left == &buckets.back().left
                          ? values.end()
                          : std::ranges::lower_bound(values, right);
      ASSERT_EQ(left, edge);
      ASSERT_EQ(count, to - from) << mean << " " << deviation;
      from = to;
      edge = right;
    }
    EXPECT_EQ(edge, values.back());
  }
}

TEST(DistributionTest, CountsValuesAtTheEndsOfTheRangeOfDoubles) {
  constexpr double kMost = std::numeric_limits<double>::max();
  uint64_t total = 0;
  for (const auto& [left, right, count] :
       Distribution({0, -5e-324, 1e30, 1e308, kMost, -kMost, -5e-324})
           .Buckets()) {
    EXPECT_TRUE(-kMost <= left && left <= right && right <= kMost);
    total += count;
  }
  EXPECT_EQ(total, 7);
}

TEST_F(WriterTest, FlushesOnRequestAndOnDestruction) {
  {
    Writer writer(folder_, kNoTimer);
    writer.Scalar("a", 1, 0.5);
    EXPECT_EQ(Files().at(0), Events{Version()});
    EXPECT_EQ(writer.Flush(), absl::OkStatus());
    EXPECT_EQ(Files().at(0).size(), 2);
    writer.Scalar("b", 2, 0);
  }
  EXPECT_EQ(Files().at(0),
            (Events{Version(), Point("a", 1, 0.5), Point("b", 2, 0)}));
}

TEST_F(WriterTest, FlushesWhileIdle) {
  Writer writer(folder_, {.flush_interval = std::chrono::milliseconds(1)});
  writer.Scalar("a", 1, 1);
  for (int i = 0; i < 20000 && Files().at(0).size() < 2; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_EQ(Files().at(0).size(), 2);
}

TEST_F(WriterTest, WritesOutAFullBuffer) {
  Writer writer(folder_, kNoTimer);
  writer.Scalar(std::string(Sink::kBufferBytes, 'x'), 1, 1);
  EXPECT_EQ(Files().at(0).size(), 2);
}

TEST_F(WriterTest, KeepsEveryPointOfEveryThread) {
  constexpr int kSteps = 5000;
  {
    Writer writer(folder_, {.flush_interval = std::chrono::milliseconds(1)});
    std::vector<std::jthread> threads;
    for (const char* tag : {"a", "b", "c", "d"}) {
      threads.emplace_back([&writer, tag] {
        for (int step = 0; step < kSteps; ++step) writer.Scalar(tag, step, 1);
      });
    }
  }
  const Events events = Files().at(0);
  EXPECT_EQ(events.size(), 1 + 4 * kSteps);
  EXPECT_EQ(std::set(events.begin(), events.end()).size(), events.size());
}

TEST_F(WriterTest, GivesEachWriterAFileThatSortsLast) {
  for (int i = 0; i < 12; ++i) Writer(folder_).Scalar("a", i, 1);
  const std::vector<Events> files = Files();
  ASSERT_EQ(files.size(), 12);
  for (int i = 0; i < 12; ++i) EXPECT_EQ(files[i].at(1), Point("a", i, 1));
}

TEST_F(WriterTest, DropsOnlyThePointWithABadTag) {
  Writer writer(folder_);
  writer.Scalar("caf\xe9", 1, 1);
  writer.Scalar("good", 1, 1);
  EXPECT_TRUE(Says(writer.Flush(), R"('caf\xe9' is not UTF-8)"));
  EXPECT_EQ(writer.Flush(), absl::OkStatus());
  EXPECT_TRUE(Says(LogScalar(folder_, "", 1, 1), "is empty"));
  EXPECT_EQ(Files(), (std::vector<Events>{{Version(), Point("good", 1, 1)}}));
}

TEST_F(WriterTest, SortsAfterTheFilesOfOtherClocksAndPrograms) {
  fs::create_directories(folder_);
  int step = 0;
  for (const char* name :
       {"events.out.tfevents.9000000000.zzz", "tfevents.scalars"}) {
    std::ofstream(fs::path(folder_) / name).close();
    for (int i = 0; i < 12; ++i) {
      Writer(folder_).Scalar("a", ++step, 1);
      EXPECT_EQ(Files().back().at(1), Point("a", step, 1));
    }
  }
}

TEST_F(WriterTest, RefusesContentThatTensorBoardCannotShow) {
  Writer writer(folder_);
  const auto expect = [&](std::string_view cause) {
    const absl::Status status = writer.Flush();
    EXPECT_TRUE(Says(status, cause)) << status;
  };
  const uint8_t bytes[5] = {};
  const float numbers[] = {1, 2, NAN};
  writer.Image("cat", 7, {.width = 1, .height = 2, .bytes = bytes});
  expect("'cat' at step 7 to TensorBoard: 5 bytes are no image of width 1");
  writer.EncodedImage("a", 1, "cat.png");
  expect("not the content of a PNG");
  writer.Audio("a", 1,
               {.frames_per_second = 1, .channels = 2, .samples = numbers});
  expect("3 samples are no sound of 2 channels");
  writer.Text("a", 1, "caf\xe9");
  expect("is not UTF-8");
  writer.Hyperparameters({{"name", "caf\xe9"}});
  expect("is not UTF-8");
  writer.Layout({{.charts = {{.title = "bare"}}}});
  expect("chart 'bare' must have either lines or bands");
  Predictions logits;
  logits.Add(true, 3.5);
  writer.PrCurve("a", 1, logits);
  expect("1 of the scores are not between 0 and 1");
  writer.Embedding("a", 1, {.dimensions = 2, .coordinates = numbers});
  expect("3 coordinates are no points of 2 dimensions");
  writer.Embedding("a", 1, {.dimensions = 1, .coordinates = numbers});
  expect("point 2 is not finite");
  writer.Embedding("a", 1,
                   {.dimensions = 1,
                    .coordinates = {numbers, 2},
                    .columns = {{"word", {"x"}}}});
  expect("column 'word' has 1 labels for 2 points");
  EXPECT_EQ(Files(), std::vector<Events>{{Version()}});
}

TEST_F(WriterTest, AForkedChildRepeatsNothingAndLogsToAFileOfItsOwn) {
  std::optional<Writer> writer(std::in_place, folder_, kNoTimer);
  writer->Scalar("buffered", 1, 1);
  ASSERT_EQ(LogScalar(folder_, "parent", 1, 1), absl::OkStatus());
  const pid_t child = fork();
  if (child == 0) {
    writer.reset();
    _exit(LogScalar(folder_, "child", 1, 1).ok() ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  writer.reset();
  EXPECT_EQ(Files(), (std::vector<Events>{{Version(), Point("parent", 1, 1),
                                           Point("buffered", 1, 1)},
                                          {Version(), Point("child", 1, 1)}}));
}

// TensorBoard's Python reader never looks back at an older file.
TEST_F(WriterTest, AProcessWritesOnlyToItsNewestFile) {
  ASSERT_EQ(LogScalar(folder_, "call", 1, 1), absl::OkStatus());
  Writer first(folder_, kNoTimer);
  first.Scalar("first", 1, 1);
  ASSERT_EQ(first.Flush(), absl::OkStatus());
  ASSERT_EQ(LogScalar(folder_ + "/.", "call", 2, 1), absl::OkStatus());
  const Writer second(folder_ + "/", kNoTimer);
  first.Scalar("first", 2, 1);
  ASSERT_EQ(first.Flush(), absl::OkStatus());
  EXPECT_EQ(Files(), (std::vector<Events>{
                         {Version(), Point("call", 1, 1)},
                         {Version(), Point("first", 1, 1), Point("call", 2, 1)},
                         {Version(), Point("first", 2, 1)}}));
}

TEST_F(WriterTest, WhatAnotherWriterHoldsComesBeforeAResumption) {
  Writer writer(folder_, kNoTimer);
  writer.Scalar("loss", 7, 1);
  writer = Writer(folder_, {.resume_at_step = 5});
  EXPECT_EQ(Files().at(0), (Events{Version(), Point("loss", 7, 1)}));
}

TEST_F(WriterTest, NamesAFolderThatItCannotUse) {
  std::ofstream(folder_) << "a file";
  EXPECT_TRUE(Says(Writer(folder_).Flush(), folder_));
  EXPECT_TRUE(Says(LogScalar(folder_, "a", 1, 1), folder_));
  EXPECT_TRUE(Says(Writer("").Flush(), "is empty"));
  EXPECT_TRUE(Says(Writer("gs://bucket/logs").Flush(), "is a URI"));

  testing::internal::CaptureStderr();
  Writer(folder_).Scalar("a", 1, 1);
  EXPECT_NE(testing::internal::GetCapturedStderr().find(folder_),
            std::string::npos);
}

TEST_F(WriterTest, GoesOnInANewFileAfterATornWrite) {
  Writer writer(folder_, kNoTimer);
  writer.Scalar("kept", 1, 1);
  writer.Scalar(std::string(100, 'x'), 2, 1);

  rlimit usual = {};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tight = {100, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  const absl::Status failure = writer.Flush();
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  EXPECT_TRUE(Says(failure, "File too large")) << failure;

  writer.Scalar("later", 3, 1);
  EXPECT_EQ(writer.Flush(), absl::OkStatus());
  EXPECT_EQ(Files(), (std::vector<Events>{{Version(), Point("kept", 1, 1)},
                                          {Version(), Point("later", 3, 1)}}));
}

TEST_F(WriterTest, OneCallFormSharesAFileAndSurvivesItsRemoval) {
  EXPECT_EQ(LogScalar(folder_, "gone", 0, 0), absl::OkStatus());
  fs::remove_all(folder_);
  EXPECT_EQ(LogScalar(folder_, "a", 1, 2), absl::OkStatus());
  EXPECT_EQ(LogScalar(folder_, "a", 2, 3), absl::OkStatus());
  EXPECT_EQ(
      Files(),
      (std::vector<Events>{{Version(), Point("a", 1, 2), Point("a", 2, 3)}}));
}

}  // namespace
}  // namespace penstock::tensorboard::internal
