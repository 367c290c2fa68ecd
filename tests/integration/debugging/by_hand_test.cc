// A component's program, started by a person.

#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tests/integration/program/program.h"

namespace penstock::test {
namespace {

using ::testing::HasSubstr;

class ByHandTest : public testing::Test {
 protected:
  ByHandTest() {
    setenv("TMPDIR", testing::TempDir().c_str(), /*overwrite=*/1);
    std::ofstream(testing::TempDir() + "/word") << "penstock";
  }

  static Outcome Cut(const std::vector<std::string>& flags) {
    return RunProgram(Runfile("tests/integration/debugging/cut_program"),
                      flags);
  }
};

TEST_F(ByHandTest, DescribesItselfAndEachPort) {
  const Outcome help = Cut({"--help"});
  EXPECT_EQ(help.status, 0);
  for (const char* part :
       {"Usage: cut_program", "Keeps the start of a text.",
        "--text PATH  (Dataset, required)\n      The text to cut.",
        "--keep-bytes NUMBER  (Integer, default 3)", "--output-text PATH",
        "The length of the result.", "suffix  (String, default \"\")"}) {
    EXPECT_THAT(help.out, HasSubstr(part));
  }
}

TEST_F(ByHandTest, UsesDefaultsAndPrintsResults) {
  const Outcome run = Cut({"--text", "word"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(Printed(run.out, "size"), "3");
  EXPECT_EQ(Contents(Printed(run.out, "text")), "pen");
}

TEST_F(ByHandTest, TakesAFlagForEachPort) {
  const Outcome run =
      Cut({"--text=word", "--keep_bytes", "1", "--loud", "--style",
           R"({"suffix": "."})", "--more", "word", "--more", R"(["word"])",
           "--output-text", "new/text", "--size", "size"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(Contents(testing::TempDir() + "/new/text"), "ppenstockpenstock.!");
  EXPECT_EQ(Contents(testing::TempDir() + "/size"), "19");
}

TEST_F(ByHandTest, NamesEachMistakeAndRunsNothing) {
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{}, "--text is missing"},
      {{"--text"}, "--text needs a value"},
      {{"word"}, "'word' follows no flag"},
      {{"--txet", "word"}, "did you mean '--text'?"},
      {{"--text=absent"}, "--text names 'absent': there is no such file"},
      {{"--text=word", "--text=word"}, "--text is given more than once"},
      {{"--text=word", "--keep-bytes=x"}, "takes a value of type Integer"},
      {{"--text=word", "--keep-bytes=1.5"}, "is 1.5, not an integer"},
      {{"--text=word", R"(--style={"sufix": ""})"}, "sufix"},
      {{"--text=word", "--more=[1]"}, "a JSON list of paths"},
      {{"--text=word", "--output-text=word"}, "'word', which exists"}};
  for (const auto& [flags, message] : cases) {
    const Outcome run = Cut(flags);
    EXPECT_NE(run.status, 0) << message;
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_EQ(run.out, "");
  }
  EXPECT_EQ(Contents(testing::TempDir() + "/word"), "penstock");
}

}  // namespace
}  // namespace penstock::test
