#include "penstock/sdk/base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <iterator>
#include <string>

#include "absl/status/status.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/sdk/base/files.h"

namespace penstock::internal {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class OutputFileTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::remove_all(folder_);
    ASSERT_TRUE(ReplaceFile(file_, "old").ok());
  }

  const std::string folder_ = testing::TempDir() + "output_file_test/";
  const std::string file_ = folder_ + "file";
  const std::string link_ = folder_ + "link";
};

TEST_F(OutputFileTest, ReplacesAFileByOneWithItsModeAndOwner) {
  ASSERT_EQ(chmod(file_.c_str(), 0751), 0);
  // Only root can give a file away, and not in every sandbox.
  const uid_t owner = chown(file_.c_str(), 1, 1) == 0 ? 1 : geteuid();
  fs::create_hard_link(file_, link_);
  ASSERT_TRUE(WriteOutput(file_, "new").ok());
  struct stat facts = {};
  ASSERT_EQ(stat(file_.c_str(), &facts), 0);
  EXPECT_EQ(facts.st_mode & ALLPERMS, 0751U);
  EXPECT_EQ(facts.st_uid, owner);
  EXPECT_EQ(*ReadFile(file_), "new");
  EXPECT_EQ(*ReadFile(link_), "old");
}

TEST_F(OutputFileTest, WritesThroughLinksEvenToNothing) {
  fs::create_symlink("file", folder_ + "between");
  fs::create_symlink("between", link_);
  for (const char* content : {"over a file", "over nothing"}) {
    ASSERT_TRUE(WriteOutput(link_, content).ok());
    EXPECT_TRUE(fs::is_symlink(link_));
    EXPECT_EQ(ReadFile(file_).value_or(""), content);
    fs::remove(file_);
  }
  fs::create_symlink("link", file_);
  EXPECT_THAT(WriteOutput(link_, "").message(), HasSubstr("symbolic links"));
}

TEST_F(OutputFileTest, WritesIntoAPipe) {
  const std::string pipe = folder_ + "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const int reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  ASSERT_TRUE(WriteOutput(pipe, "new").ok());
  std::string got(8, '\0');
  EXPECT_EQ(read(reader, got.data(), got.size()), 3);
  EXPECT_TRUE(fs::is_fifo(pipe));
  EXPECT_FALSE(Overwrites(pipe, pipe));
  close(reader);
}

TEST_F(OutputFileTest, AddsToTheFileOfAnOpenDescriptor) {
  const int log = open(file_.c_str(), O_WRONLY | O_APPEND);
  fs::create_symlink("/proc/self/fd/" + std::to_string(log), link_);
  EXPECT_TRUE(WriteOutput(link_, " new").ok());
  EXPECT_EQ(*ReadFile(file_), "old new");
  close(log);
}

TEST_F(OutputFileTest, AFailureLeavesTheOldFileAndNoDraft) {
  const absl::Status status =
      WriteOutputInPieces(file_, [](const AppendFunction& append) {
        EXPECT_TRUE(append("half").ok());
        return absl::AbortedError("stop");
      });
  EXPECT_EQ(status, absl::AbortedError("stop"));
  EXPECT_EQ(*ReadFile(file_), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

TEST_F(OutputFileTest, KnowsAnInputByAnyName) {
  fs::create_symlink("file", link_);
  fs::create_hard_link(file_, folder_ + "hard");
  for (const char* name : {"./file", "link", "hard", "absent/../file"}) {
    EXPECT_THAT(CheckNotAnInput(folder_ + name, {file_}).message(),
                HasSubstr("would replace the input " + file_));
  }
  EXPECT_TRUE(CheckNotAnInput(folder_ + "other", {file_, link_}).ok());
}

}  // namespace
}  // namespace penstock::internal
