#include "penstock/runtime/analysis/imputing.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

using testing::Data;
using ::testing::HasSubstr;

TEST(QuantileTest, InterpolatesAndSkipsWhatIsNotFinite) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto x = in.Number("x");
    out.Keep("least", Quantile(x, 0));
    out.Keep("quarter", Quantile(x, 0.25));
    out.Keep("median", Median(x));
    out.Keep("greatest", Quantile(x, 1));
    out.Keep("items", Median(in.Integers("n")));
  };
  EXPECT_EQ(
      testing::Kept(function,
                    {Data<double>("x", "[8, nan, 1, null, 4, inf, 2]"),
                     Data<std::vector<int64_t>>(
                         "n", "[[1, 9], null, [], [2], [null], [3], []]")}),
      "least: [1]\nquarter: [1.75]\nmedian: [3]\ngreatest: [8]\n"
      "items: [2.5]");
}

TEST(QuantileTest, RefusesAShareOutsideTheRange) {
  for (const double share : {-0.1, 50.0, std::nan("")}) {
    const auto plan = Plan::Of([&](Inputs& in, Outputs& out) {
      out.Keep("q", Quantile(in.Number("x"), share));
    });
    EXPECT_THAT(plan.status().message(), HasSubstr("must be from 0 to 1"));
  }
}

TEST(QuantileTest, IsExactBeyondTheSketchInAnyOrderAndFromTheCache) {
  constexpr size_t kRows = 150'001;
  const std::vector<double> shares = {0, 1e-4, 0.0013, 0.25, 0.5, 0.9991, 1};
  std::mt19937_64 random(5);
  const std::vector<std::function<double(size_t)>> shapes = {
      [&](size_t) { return std::lognormal_distribution(0.0, 3.0)(random); },
      [](size_t row) { return static_cast<double>(row); },
      [](size_t row) { return -static_cast<double>(row); },
      [&](size_t) { return static_cast<double>(random() % 4); },
      [](size_t row) { return row % 2 ? 0 : static_cast<double>(row); },
  };
  const auto function = [&](Inputs& in, Outputs& out) {
    for (const double share : shares)
      out.Keep(absl::StrCat(share), Quantile(in.Number("x"), share));
  };
  const std::string cache = ::testing::TempDir() + "/quantiles";
  std::filesystem::remove_all(cache);
  for (const auto& shape : shapes) {
    std::vector<double> values;
    // The first dataset stays empty.
    std::vector<Frame> parts(4, {Array("x", {Kind::kNumber})});
    for (size_t row = 0; row < kRows; ++row)
      parts[1 + 3 * row / kRows][0].AddNumber(values.emplace_back(shape(row)));
    std::ranges::sort(values);
    std::vector<Dataset> data;
    for (const Frame& part : parts)
      data.push_back(testing::InMemory(part, {40'000, 1024}));

    const FittedTransform fitted =
        Fit(function, data, {.cache = cache}).value();
    for (const double share : shares) {
      const double place = share * (kRows - 1);
      EXPECT_EQ(fitted.Kept(absl::StrCat(share))->front().numbers()[0],
                std::lerp(values[std::floor(place)], values[std::ceil(place)],
                          place - std::floor(place)))
          << share;
    }
    const auto expect_cached = [](const Progress& progress) {
      EXPECT_TRUE(progress.cached);
    };
    EXPECT_EQ(Fit(function, data, {.cache = cache, .progress = expect_cached})
                  ->ToBytes(),
              fitted.ToBytes());
  }
}

TEST(ModeTest, TakesTheLeastOfTheMostFrequent) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.Keep("x", Mode(in.Number("x")));
    out.Keep("zero", Mode(in.Number("zero")));
    out.Keep("n", Mode(in.Integer("n")));
    out.Keep("b", Mode(in.Boolean("b")));
    out.Keep("not b", Mode(FillNull(in.Boolean("b"), true)));
    out.Keep("t", Mode(in.Text("t")));
  };
  EXPECT_EQ(
      testing::Kept(
          function,
          {Data<double>("x", "[-1, -2.5, nan, -1, nan, -2.5, nan]"),
           Data<double>("zero", "[-0.0, 0, -1, inf, inf, inf, null]"),
           Data<int64_t>("n", "[10, 9, 10, 9, -1, null, null]"),
           Data<bool>("b", "[true, false, true, false, null, null, null]"),
           Data<std::string>("t", R"(["é", "z", "é", "z", "a", null, null])")}),
      "x: [-2.5]\nzero: [0]\nn: [9]\nb: [false]\nnot b: [true]\nt: [\"z\"]");
}

TEST(ImputeTest, FillsNullAndNan) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto x = in.Number("x");
    const auto n = in.Integer("n");
    out.Add("x", Impute(x, Median(x)));
    out.Add("median", Impute(n, Median(n)));
    out.Add("mode", Impute(n, Mode(n)));
    out.Add("clipped", Clip(x, Quantile(x, 0.25), Quantile(x, 0.75)));
  };
  EXPECT_EQ(testing::Transformed(function,
                                 {Data<double>("x", "[1, nan, null, 5]"),
                                  Data<int64_t>("n", "[2, null, 1, null]")}),
            "x: [1, 3, 3, 5]\nmedian: [2, 1.5, 1, 1.5]\nmode: [2, 1, 1, 1]\n"
            "clipped: [2, nan, null, 4]");
}

TEST(ImputeTest, WarnsOfAColumnWithNoValues) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("median", Impute(in.Number("x"), Median(in.Number("x"))));
    out.Add("mode", Impute(in.Number("x"), Mode(in.Number("x"))));
  };
  EXPECT_EQ(testing::Transformed(function, {Data<double>("x", "[null, nan]")}),
            "median: [null, null]\nmode: [null, null]\n"
            "warning: Mode(x): there are no values\n"
            "warning: Median(x, Bracket(x)): there are no values");
}

}  // namespace
}  // namespace penstock::analysis
