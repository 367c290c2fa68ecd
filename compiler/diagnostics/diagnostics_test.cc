#include "penstock/compiler/diagnostics/diagnostics.h"

#include <filesystem>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/sdk/base/files.h"

namespace penstock {
namespace {

using ::testing::HasSubstr;

TEST(DiagnosticsTest, PrintsInSourceOrderWithoutRepeats) {
  Diagnostics diagnostics;
  diagnostics.Warning({"a.cc", 9, 1}, "late");
  diagnostics.Error({"a.cc", 2, 5}, "early").AddNote({"b.cc", 3}, "here");
  diagnostics.Warning({"a.cc", 9, 1}, "late");
  diagnostics.Note({"a.cc", 1}, "minor");
  EXPECT_EQ(diagnostics.ToString(Severity::kWarning),
            "a.cc:2:5: error: early\n"
            "  b.cc:3: note: here\n"
            "a.cc:9:1: warning: late\n");
  EXPECT_EQ(diagnostics.error_count(), 1);
}

TEST(DiagnosticsTest, SuggestsTheClosestNameOrListsTheChoices) {
  EXPECT_EQ(DidYouMean("Integr", {"String", "Integer"}),
            "did you mean 'Integer'?");
  EXPECT_EQ(DidYouMean("zebra", {"a", "b"}), "the choices are 'a', 'b'");
  EXPECT_EQ(DidYouMean("zebra", {}), "");
}

TEST(DiagnosticsTest, QuotedTextStaysOnOneLine) {
  EXPECT_EQ(Quoted("a\nb\x1b"), "'a\\nb\\x1b'");
  EXPECT_EQ(Quoted(std::string(119, 'x') + "é"),
            "'" + std::string(119, 'x') + "...'");
}

TEST(FilesTest, ReplacesAndReadsBack) {
  const std::string path = testing::TempDir() + "/new/folder/file";
  ASSERT_TRUE(internal::ReplaceFile(path, "old").ok());
  ASSERT_TRUE(internal::ReplaceFile(path, "fresh").ok());
  EXPECT_EQ(internal::ReadFile(path).value_or(""), "fresh");
  EXPECT_TRUE(absl::IsResourceExhausted(internal::ReadFile(path, 4).status()));
}

TEST(FilesTest, FailureNamesThePathAndLeavesNothing) {
  const std::string folder = testing::TempDir() + "/occupied";
  std::filesystem::create_directories(folder + "/target");
  EXPECT_THAT(internal::ReplaceFile(folder + "/target", "x").message(),
              HasSubstr("occupied/target"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
  EXPECT_TRUE(absl::IsNotFound(internal::ReadFile(folder + "/no").status()));
}

}  // namespace
}  // namespace penstock
