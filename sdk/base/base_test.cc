#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/exact_integers.h"
#include "penstock/sdk/base/file_stamp.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/json_depth.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/subprocess.h"
#include "penstock/sdk/base/threads.h"
#include "penstock/sdk/base/utf8.h"

namespace penstock::internal {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(StatusTest, JoinsPartsAndAddsAPlaceOnlyToErrors) {
  EXPECT_EQ(Invalid("row ", 3), absl::InvalidArgumentError("row 3"));
  EXPECT_EQ(At("a.csv", absl::NotFoundError("gone")),
            absl::NotFoundError("a.csv: gone"));
  EXPECT_TRUE(At("a.csv", absl::OkStatus()).ok());
}

TEST(StatusTest, MacrosReturnTheFirstError) {
  const auto twice = [](const absl::Status& first,
                        absl::StatusOr<int> second) -> absl::StatusOr<int> {
    PENSTOCK_RETURN_IF_ERROR(first);
    PENSTOCK_ASSIGN_OR_RETURN(const int number, second);
    return 2 * number;
  };
  EXPECT_EQ(twice(absl::OkStatus(), 4).value(), 8);
  EXPECT_EQ(twice(absl::OkStatus(), Invalid("b")).status(), Invalid("b"));
  EXPECT_EQ(twice(Invalid("a"), Invalid("b")).status(), Invalid("a"));
}

TEST(Utf8Test, DecodesWhatItEncodesExceptSurrogates) {
  for (int32_t point = 0; point <= 0x11FFFF; ++point) {
    char bytes[4];
    const std::string_view text(bytes, PutCharacter(point, bytes));
    const bool valid = point < 0xD800 || (point > 0xDFFF && point <= 0x10FFFF);
    const Character read = FirstCharacter(text);
    if (read.point != (valid ? point : -1) ||
        read.bytes != (valid ? text.size() : 1)) {
      FAIL() << "at code point " << point;
    }
  }
}

TEST(Utf8Test, FindsAFaultAtAnyOffset) {
  for (const std::string_view fault :
       {"\x80", "\xC0\x80", "\xC1\xBF", "\xC3", "\xC3(", "\xE0\x9F\xBF",
        "\xE2\x82", "\xED\xA0\x80", "\xF0\x8F\xBF\xBF", "\xF0\x9F\x98",
        "\xF4\x90\x80\x80", "\xF8\x90\x80\x80", "\xFF"}) {
    for (size_t offset = 0; offset < 20; ++offset) {
      SCOPED_TRACE(absl::CHexEscape(fault));
      const std::string valid = "é€😀" + std::string(offset, 'a');
      const std::string text = valid + std::string(fault);
      EXPECT_TRUE(IsUtf8(valid));
      EXPECT_FALSE(IsUtf8(text));
      EXPECT_EQ(ValidUtf8Bytes(text + "and more text"), valid.size());
    }
  }
}

TEST(Utf8Test, ABadByteIsOneCharacter) {
  std::string_view text = "a€\xE2\x82";
  EXPECT_EQ(CountCharacters(text), 4);
  EXPECT_EQ(BytesOfCharacters(text, 2), 4);
  EXPECT_EQ(BytesOfCharacters(text, 5), 6);
  std::vector<uint32_t> points;
  while (!text.empty()) points.push_back(TakeCodePoint(text));
  EXPECT_THAT(points, ElementsAre('a', 0x20AC, 0xFFFD, 0xFFFD));
}

TEST(Utf8Test, CutsBetweenCharacters) {
  EXPECT_EQ(CutAtCharacter("a€b", 3), "a");
  EXPECT_EQ(CutAtCharacter("a€b", 4), "a€");
  EXPECT_EQ(CutAtCharacter("a€b", 5), "a€b");
  EXPECT_EQ(CutAtCharacter("€", 2), "");
}

TEST(QuotingTest, CutsLongTextBetweenCharacters) {
  const std::string start(119, 'a');
  EXPECT_EQ(Quoted(start + "é"), "'" + start + "...'");
  EXPECT_EQ(Quoted(start + "b"), "'" + start + "b'");
}

TEST(ExactIntegersTest, BothBoundsAreIncluded) {
  EXPECT_TRUE(IsExactAsDouble(int64_t{9007199254740992}));
  EXPECT_TRUE(IsExactAsDouble(int64_t{-9007199254740992}));
  EXPECT_FALSE(IsExactAsDouble(int64_t{9007199254740993}));
  EXPECT_FALSE(IsExactAsDouble(int64_t{-9007199254740993}));
  EXPECT_FALSE(IsExactAsDouble(std::numeric_limits<uint64_t>::max()));
}

TEST(JsonDepthTest, CountsBracketsOutsideStrings) {
  EXPECT_TRUE(NestsPast(R"([{"a": []}])", 2));
  EXPECT_FALSE(NestsPast(R"([{}, {"\"[[": 1}])", 2));
}

// These are the values that xxHash publishes for no bytes.
TEST(DigestTest, IsXxh3) {
  EXPECT_EQ(Digest(""), "99aa06d3014798d86001c324468d497f");
  EXPECT_EQ(Checksum(""), 0x2d06800538d394c2);
  EXPECT_EQ(ShortDigest(""), "2d06800538d394c2");
}

TEST(DigestTest, PiecesGiveTheDigestOfTheWhole) {
  const std::string first(5000, 'a');
  Digester digester;
  digester.Add(first);
  digester.Add("b");
  EXPECT_EQ(digester.Finish(), Digest(first + "b"));
  EXPECT_NE(digester.Finish(), Digest(first));
}

TEST(FileStampTest, SettlesATickAfterTheLastChange) {
  struct stat facts = {};
  facts.st_ctim = {100, 5};
  facts.st_mtim = {200, 0};
  const FileStamp stamp = FileStamp::Of(facts);
  const auto at = [](int seconds) {
    return FileStamp::Clock::time_point(std::chrono::seconds(seconds));
  };
  EXPECT_EQ(stamp.changed, 100'000'000'005);
  EXPECT_FALSE(stamp.IsSettled(at(102)));
  EXPECT_TRUE(stamp.IsSettled(at(103)));
  EXPECT_FALSE(stamp.IsSettledInBothTimes(at(103)));
  EXPECT_TRUE(stamp.IsSettledInBothTimes(at(203)));
}

TEST(FilesTest, ReplacesAndReadsBack) {
  const std::string path = testing::TempDir() + "/new/folder/file";
  ASSERT_TRUE(ReplaceFile(path, "old").ok());
  ASSERT_TRUE(ReplaceFile(path, "fresh").ok());
  EXPECT_EQ(ReadFile(path).value_or(""), "fresh");
  EXPECT_TRUE(absl::IsResourceExhausted(ReadFile(path, 4).status()));
}

TEST(FilesTest, FailureNamesThePathAndLeavesNothing) {
  const std::string folder = testing::TempDir() + "/occupied";
  std::filesystem::create_directories(folder + "/target");
  EXPECT_THAT(ReplaceFile(folder + "/target", "x").message(),
              HasSubstr("occupied/target"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
  EXPECT_TRUE(absl::IsNotFound(ReadFile(folder + "/no").status()));
}

TEST(SubprocessTest, CapturesBothStreamsAndTheOutcome) {
  const Captured failed =
      Capture({"sh", "-c", "echo a; echo b >&2; exit 3"}, environ).value();
  EXPECT_EQ(failed.output, "a\nb\n");
  EXPECT_FALSE(failed.succeeded);
  EXPECT_TRUE(Capture({"true"}, environ).value().succeeded);
  EXPECT_THAT(Capture({"/no/program"}, environ).status().message(),
              HasSubstr("cannot start /no/program"));
}

TEST(ThreadsTest, TicketsPassAGateInOrder) {
  Gates gates(1);
  std::vector<size_t> passed;
  ForEach(200, 4, [&](size_t ticket) {
    gates.Pass(0, ticket, [&] { passed.push_back(ticket); });
  });
  EXPECT_EQ(passed.size(), 200);
  EXPECT_TRUE(std::ranges::is_sorted(passed));
}

TEST(ThreadsTest, RunsOnAsManyThreadsAsRequested) {
  std::atomic<int> calls = 0;
  OnThreads(ThreadCount(3), [&] { ++calls; });
  EXPECT_EQ(calls, 3);
  EXPECT_GE(ThreadCount(0), 1);
}

}  // namespace
}  // namespace penstock::internal
