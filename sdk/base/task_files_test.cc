#include "penstock/sdk/base/task_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <tuple>

#include "absl/status/status.h"
#include "gtest/gtest.h"
#include "penstock/sdk/base/files.h"

namespace penstock::internal {
namespace {

namespace fs = std::filesystem;

TEST(TaskFilesTest, ReadsAFileAndRefusesAPipe) {
  const std::string path = testing::TempDir() + "task_file";
  EXPECT_TRUE(absl::IsNotFound(ReadRegularFile(path).status()));
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  EXPECT_EQ(ReadRegularFile(path).status().message(),
            path + " is a named pipe, not a file");
  const std::string content(100'000, 'x');
  ASSERT_TRUE(ReplaceFile(path, content).ok());
  EXPECT_EQ(ReadRegularFile(path).value_or(""), content);
}

// Exits with 0 if a tree of closed folders goes, and what it links to stays.
void RemoveClosedFolders() {
  const std::string folder = testing::TempDir() + "closed_folders";
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms::all);
  fs::current_path(folder);
  // Root heeds no permissions. For any other user this call does nothing.
  std::ignore = setuid(65534);
  fs::create_directories("tree/a/b");
  fs::create_directory("kept");
  fs::create_directory_symlink("../../kept", "tree/a/link");
  for (const char* name : {"tree/a", "tree", "kept"}) chmod(name, 0);
  const bool is_gone = ForceRemove("tree").ok() && !fs::exists("tree");
  const bool is_kept = fs::status("kept").permissions() == fs::perms::none;
  fs::remove("kept");
  _exit(is_gone && is_kept ? 0 : 1);
}

TEST(TaskFilesTest, RemovesClosedFoldersAndFollowsNoLink) {
  EXPECT_EXIT(RemoveClosedFolders(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace penstock::internal
