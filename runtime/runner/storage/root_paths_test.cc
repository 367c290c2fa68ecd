#include "penstock/runtime/runner/storage/root_paths.h"

#include <filesystem>
#include <random>
#include <string>

#include "gtest/gtest.h"

namespace penstock::runner::internal {
namespace {

std::string Moved(const std::string& text) {
  return RootPaths("/new").Restore(RootPaths("/a/old").Strip(text));
}

TEST(RootPathsTest, MovesPathsWhereverTheyStand) {
  EXPECT_EQ(Moved("/a/old/x"), "/new/x");
  EXPECT_EQ(Moved("--in=/a/old/x:/a/old/y"), "--in=/new/x:/new/y");
  EXPECT_EQ(Moved("cc -I/a/old/x"), "cc -I/new/x");
  EXPECT_EQ(Moved("file:///a/old/x"), "file:///new/x");
  EXPECT_EQ(Moved(R"(["/a/old/x\n/a/old/y"])"), R"(["/new/x\n/new/y"])");
}

TEST(RootPathsTest, LeavesOtherPathsAlone) {
  for (const char* text : {"/a/older/x", "/backup/a/old/x",
                           "gs://bucket/a/old/x", "copy/a/old/x"}) {
    EXPECT_EQ(Moved(text), text);
  }
}

TEST(RootPathsTest, GivesBackAnyTextUnderTheSameRoot) {
  const RootPaths paths("/a/old");
  const std::string parts[] = {
      "/a/old", "/", std::string(1, '\0'), "R", "C", "0", " ", "\xff"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    while (random() % 8 != 0) text += parts[random() % std::size(parts)];
    ASSERT_EQ(paths.Restore(paths.Strip(text)), text);
  }
}

TEST(RootPathsTest, AFolderMovesAlongOnlyIfItsWayToTheRootIsTheSame) {
  const std::string project = std::filesystem::canonical(testing::TempDir());
  std::filesystem::create_directory(project + "/src");
  EXPECT_EQ(MovedAlong("/a", "/a/.penstock", project + "/.penstock"), project);
  EXPECT_EQ(MovedAlong("/a/src", "/a/.penstock", project + "/.penstock"),
            project + "/src");
  EXPECT_EQ(MovedAlong("/a", "/a/.penstock", project + "/store"), "/a");
  EXPECT_EQ(MovedAlong("/a/gone", "/a/.penstock", project + "/.penstock"),
            "/a/gone");
}

}  // namespace
}  // namespace penstock::runner::internal
