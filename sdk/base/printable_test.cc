#include "penstock/sdk/base/printable.h"

#include <cstddef>
#include <string>
#include <string_view>

#include "gtest/gtest.h"

namespace penstock {
namespace {

// Shows `log`, and expects the same wherever it is cut in two.
std::string ShownLog(std::string_view log) {
  std::string whole;
  for (size_t cut = 0; cut <= log.size(); ++cut) {
    PrintableStream stream(PrintableStream::Kind::kLog);
    std::string shown = stream.Add(log.substr(0, cut));
    shown += stream.Add(log.substr(cut));
    shown += stream.Finish();
    if (cut == 0) whole = shown;
    EXPECT_EQ(shown, whole) << "cut at " << cut;
  }
  return whole;
}

TEST(PrintableTest, KeepsTextInAnyScript) {
  const std::string text = "a\\b\tÜber שלום 数据 🙂\n";
  EXPECT_EQ(Printable(text), text);
  EXPECT_EQ(ShownLog(text), text);
}

TEST(PrintableTest, EscapesWhatDrivesATerminal) {
  EXPECT_EQ(Printable("\x1b[31m\r\b\x7f"), R"(\x1b[31m\x0d\x08\u007f)");
  EXPECT_EQ(Printable("\xc2\x9d \x9b \xe2\x80"), R"(\u009d \x9b \xe2\x80)");
  EXPECT_EQ(Printable("\xe2\x80\xae\xe2\x80\xac \xe2\x81\xa7\xe2\x81\xa9"),
            R"(\u202e\u202c \u2067\u2069)");
}

TEST(PrintableTest, ALogKeepsOnlyItsColours) {
  EXPECT_EQ(ShownLog("\x1b[1;38;5;8m\x1b[Kgrey"), "\x1b[1;38;5;8mgrey\x1b[0m");
  EXPECT_EQ(ShownLog("\x1b[1;08mhidden"), R"(\x1b[1;08mhidden)");
  EXPECT_EQ(ShownLog("\x1b]52;c;eA==\a\x1b[2J\x1b[>4;2m\x1b[3"),
            R"(\x1b]52;c;eA==\x07\x1b[2J\x1b[>4;2m\x1b[3)");
  EXPECT_EQ(ShownLog("\xc2\x9bJ\xe2\x80"), R"(\u009bJ\xe2\x80)");
}

TEST(PrintableTest, ALogOverwritesNothing) {
  EXPECT_EQ(ShownLog("\r10%\r99%\r\ndone\r\n"), "10%\n99%\ndone\n");
}

}  // namespace
}  // namespace penstock
