#include "penstock/runtime/analysis/row_function.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

using testing::Data;
using ::testing::HasSubstr;

std::string Repeated(std::string_view text, int64_t times) {
  std::string result;
  for (; times > 0; --times) result += text;
  return result;
}

const RowFunction kRepeat("Repeat", 1, Repeated);

void RepeatTwice(Inputs& in, Outputs& out) {
  out.Add("twice", kRepeat(in.Text("t"), 2));
}

Frame Words() { return {Data<std::string>("t", R"(["a", null, "bc"])")}; }

TEST(RowFunctionTest, FeedsAnalyzersAndTakesStatistics) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto longest = Max(TextLength(kRepeat(in.Text("t"), 2)));
    out.Add("t", kRepeat(in.Text("t"), longest));
    out.Add("constant", kRepeat("-", longest));
  };
  EXPECT_EQ(testing::Transformed(function, Words()),
            "t: [\"aaaa\", null, \"bcbcbcbc\"]\n"
            "constant: [\"----\", \"----\", \"----\"]");
}

TEST(RowFunctionTest, ServesARow) {
  Row row(*FittedTransform::FromBytes(Fit(RepeatTwice, {})->ToBytes()));
  for (const std::string text : {"a long text that needs the heap", "b"}) {
    row.Set("t", text);
    ASSERT_TRUE(row.Run().ok());
    EXPECT_EQ(row.Get<std::string>("twice").value(), text + text);
  }
}

TEST(RowFunctionTest, PassesNullsOnlyToOptionalParameters) {
  const RowFunction flip("Flip", 1, [](std::optional<bool> flag) noexcept {
    return flag == true ? std::nullopt : std::optional(!flag);
  });
  const RowFunction reversed(
      "Reversed", 1, [](const std::vector<std::string>& items) {
        return std::vector<std::string>(items.rbegin(), items.rend());
      });
  const RowFunction half("Half", 1, [](double x) { return x / 2; });
  const auto function = [&](Inputs& in, Outputs& out) {
    out.Add("b", flip(in.Boolean("b")));
    out.Add("l", reversed(in.Texts("l")));
    out.Add("x", half(in.Number("x")));
  };
  EXPECT_EQ(testing::Transformed(
                function, {Data<bool>("b", "[true, false, null, null]"),
                           Data<std::vector<std::string>>(
                               "l", R"([["a", "b"], [], null, ["a", null]])"),
                           Data<double>("x", "[1, nan, null, inf]")}),
            "b: [null, false, true, true]\n"
            "l: [[\"b\", \"a\"], [], null, null]\n"
            "x: [0.5, nan, null, inf]");
}

TEST(RowFunctionTest, AnErrorOrAnExceptionNamesTheFunction) {
  const RowFunction check("Check", 3, [](int64_t n) -> absl::StatusOr<int64_t> {
    if (n == 1) return absl::OutOfRangeError("too few");
    throw std::runtime_error("too many");
  });
  const auto function = [&](Inputs& in, Outputs& out) {
    out.Add("n", check(in.Integer("n")));
  };
  EXPECT_THAT(testing::Transformed(function, {Data<int64_t>("n", "[1]")}),
              HasSubstr("RowFunction(\"Check\", 3, n): too few"));
  EXPECT_THAT(testing::Transformed(function, {Data<int64_t>("n", "[2]")}),
              HasSubstr("it threw: too many"));
}

// Loads the transform of RepeatTwice() as if it had named another function.
std::string LoadedAs(std::string_view name) {
  const internal::Format format = {"PENSTOCK-TRANSFORM\n",
                                   internal::kFitVersion, "fitted transform"};
  const std::string bytes = Fit(RepeatTwice, {})->ToBytes();
  std::string content(Unseal(format, bytes).value());
  content.replace(content.find("Repeat"), name.size(), name);
  return FittedTransform::FromBytes(Seal(format, content)).status().ToString();
}

TEST(RowFunctionTest, LoadingNeedsTheNameTheVersionAndTheTypes) {
  const RowFunction later("Second", 2, Repeated);
  const RowFunction edited("Edited", 1, [](double x) { return x; });
  EXPECT_EQ(LoadedAs("Repeat"), "OK");
  EXPECT_THAT(LoadedAs("Absent"),
              HasSubstr("lacks version 1 of the row function 'Absent'"));
  EXPECT_THAT(LoadedAs("Second"), HasSubstr("and has only version 2"));
  EXPECT_THAT(LoadedAs("Edited"),
              HasSubstr("was (text, integer) -> text in the fit, but is "
                        "(number) -> number in this program"));
}

TEST(RowFunctionTest, TwoDefinitionsOfOneVersionAreAnError) {
  const RowFunction first("Shared", 1, [](double x) { return x; });
  const RowFunction second("Shared", 1, [](double x) { return -x; });
  const auto plan = Plan::Of(
      [&](Inputs& in, Outputs& out) { out.Add("x", first(in.Number("x"))); });
  EXPECT_THAT(plan.status().message(), HasSubstr("two definitions"));
  EXPECT_THAT(LoadedAs("Shared"), HasSubstr("two definitions"));
}

// Changing this stands for an edit that leaves the version as it is.
int64_t edited_step = 0;

TEST(RowFunctionTest, TheCacheGivesNoResultOfEarlierCode) {
  const auto function = [](Inputs& in, Outputs& out) {
    const RowFunction add("Add", 1, [](int64_t n) { return n + edited_step; });
    const auto n = in.Integer("n");
    out.Keep("direct", Sum(add(n) * 1));
    out.Keep("later", Sum(n + Max(add(n))));
    out.Keep("constant", Sum(n + add(0)));
  };
  const std::string cache = ::testing::TempDir() + "/row_functions";
  std::filesystem::remove_all(cache);
  for (const int64_t step : {1, 10}) {
    edited_step = step;
    const auto fitted =
        Fit(function, {testing::InMemory({Data<int64_t>("n", "[1, 2]")})},
            {.cache = cache});
    const auto kept = [&](std::string_view name) {
      return fitted->Kept(name)->front().integers()[0];
    };
    EXPECT_EQ(kept("direct"), 3 + 2 * step);
    EXPECT_EQ(kept("later"), 7 + 2 * step);
    EXPECT_EQ(kept("constant"), 3 + 2 * step);
  }
}

}  // namespace
}  // namespace penstock::analysis
