#include "penstock/runtime/tensorboard/live/mirror.h"

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "gtest/gtest.h"

namespace penstock::tensorboard::internal {
namespace {

// The mirror does not look at checksums.
std::string RecordOf(uint64_t length, char fill = 'x') {
  return std::string(reinterpret_cast<const char*>(&length), sizeof(length)) +
         std::string(length + 8, fill);
}

class MirrorTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }

  void Append(const std::string& bytes, const std::string& name = "tfevents") {
    std::ofstream(folder_ + "/" + name, std::ios::app) << bytes;
    written_ += bytes;
  }

  absl::Status Put(const std::string& name, std::string_view bytes) {
    if (is_down_) {
      delayed_.emplace_back(name, bytes);
      return absl::UnavailableError("down");
    }
    sent_ += std::ssize(bytes);
    objects_[name] = bytes;
    return absl::OkStatus();
  }

  Mirror NewMirror() {
    const auto put = [this](const std::string& name, std::string_view bytes) {
      return Put(name, bytes);
    };
    return Mirror(folder_, Mirror::Originals::kDiscard, {put, put});
  }

  std::string Stored() const {
    std::string all;
    for (const auto& [name, bytes] : objects_) all += bytes;
    return all;
  }

  const std::string folder_ =
      testing::TempDir() +
      testing::UnitTest::GetInstance()->current_test_info()->name();
  std::string written_;
  std::map<std::string, std::string> objects_;
  int64_t sent_ = 0;
  bool is_down_ = false;
  std::vector<std::pair<std::string, std::string>> delayed_;
};

TEST_F(MirrorTest, SendsAMultipleOfTheLogInFewObjects) {
  Mirror mirror = NewMirror();
  for (int i = 0; i < 1600; ++i) {
    Append(RecordOf(40, static_cast<char>(i)));
    ASSERT_TRUE(mirror.Update().ok());
  }
  EXPECT_EQ(Stored(), written_);
  EXPECT_EQ(objects_.size(), 100);
  EXPECT_LT(sent_, 9 * std::ssize(written_));
}

TEST_F(MirrorTest, SendsABacklogOnceInBoundedBatches) {
  Mirror mirror = NewMirror();
  for (int i = 0; i < 9; ++i) Append(RecordOf(1 << 20));
  Append(RecordOf(5 << 20));
  ASSERT_TRUE(mirror.Update().ok());
  std::vector<int> mebibytes;
  for (const auto& [name, bytes] : objects_) {
    mebibytes.push_back(static_cast<int>(bytes.size() >> 20));
  }
  EXPECT_EQ(mebibytes, (std::vector<int>{3, 3, 3, 5}));
  EXPECT_EQ(sent_, std::ssize(written_));
  EXPECT_TRUE(Stored() == written_);
}

TEST_F(MirrorTest, WaitsForTheRestOfARecord) {
  Mirror mirror = NewMirror();
  const std::string record = RecordOf(10);
  Append(record);
  for (const char byte : record) {
    ASSERT_TRUE(mirror.Update().ok());
    EXPECT_EQ(Stored(), record);
    Append({byte});
  }
  EXPECT_EQ(mirror.MissingBytes(), std::ssize(record));
  ASSERT_TRUE(mirror.Update().ok());
  EXPECT_EQ(Stored(), written_);
}

TEST_F(MirrorTest, LosesNothingToAFailedUploadThatArrivesLate) {
  Mirror mirror = NewMirror();
  for (int i = 0; i < 10; ++i) {
    is_down_ = i % 4 == 2 || i == 3;
    Append(RecordOf(10, static_cast<char>(i)));
    EXPECT_EQ(mirror.Update().ok(), !is_down_);
    EXPECT_EQ(mirror.MissingBytes(), written_.size() - Stored().size());
  }
  for (const auto& [name, bytes] : delayed_) objects_[name] = bytes;
  EXPECT_EQ(Stored(), written_);
}

TEST_F(MirrorTest, CopiesTheProjectorsFilesButNoEarlierEvents) {
  Append(RecordOf(1), "old.tfevents");
  Mirror mirror = NewMirror();
  for (const char* name : {"embedding-1.tsv", "embedding-2.tsv.partial",
                           "projector_config.pbtxt", ".projector.lock"}) {
    Append("x", name);
  }
  ASSERT_TRUE(mirror.Update().ok());
  EXPECT_EQ(objects_.size(), 2);
  objects_.clear();
  Append("y", "projector_config.pbtxt");
  ASSERT_TRUE(mirror.Update().ok());
  EXPECT_EQ(Stored(), folder_ + "/projector_config.pbtxt");
}

}  // namespace
}  // namespace penstock::tensorboard::internal
