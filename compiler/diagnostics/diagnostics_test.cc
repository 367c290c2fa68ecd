#include "penstock/compiler/diagnostics/diagnostics.h"

#include <string>

#include "gtest/gtest.h"

namespace penstock {
namespace {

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

}  // namespace
}  // namespace penstock
