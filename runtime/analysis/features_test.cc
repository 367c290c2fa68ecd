#include "penstock/runtime/analysis/features.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/plan.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis::testing {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Integers = std::vector<int64_t>;
using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

// What `map` makes of `serving` after a fit on `training`.
template <typename T = double, typename Map>
std::string Mapped(std::string_view training, std::string_view serving,
                   Map map) {
  return Transformed(
      [&](Inputs& in, Outputs& out) { out.Add("y", map(in.Get<T>("x"))); },
      {Data<T>("x", training)}, {Data<T>("x", serving)});
}

template <typename T = double, typename Map>
std::string Mapped(std::string_view rows, Map map) {
  return Mapped<T>(rows, rows, map);
}

template <typename T, typename Map>
Shape ShapeOf(std::string_view rows, Map map) {
  return Fit([&](Inputs& in,
                 Outputs& out) { out.Add("y", map(in.Get<T>("x"))); },
             {InMemory({Data<T>("x", rows)})})
      .value()
      .outputs()[0]
      .shape;
}

template <typename T = double, typename K = std::string>
Frame Keyed(std::string_view x, std::string_view keys) {
  return {Data<T>("x", x), Data<K>("key", keys)};
}

auto Z(ScaleOptions options = {}) {
  return [=](auto x) { return ZScore(x, options); };
}

auto MinMax(double low, double high, ScaleOptions options = {}) {
  return [=](auto x) { return ScaleByMinMax(x, low, high, options); };
}

template <typename T = double, typename K = std::string>
Function ZPerKey(ScaleOptions options = {}) {
  return [=](Inputs& in, Outputs& out) {
    out.Add("y", ZScorePerKey(in.Get<T>("x"), in.Get<K>("key"), options));
  };
}

TEST(ZScoreTest, KeepsNanAndNull) {
  EXPECT_EQ(Mapped("[1, 3, nan]", Z()), "y: [-1, 1, nan]");
  EXPECT_EQ(Mapped("[1, nan, 3, null, inf]", Z()),
            "y: [-1, nan, 1, null, inf]");
  EXPECT_EQ(Mapped<Integers>("[[1, null], null, [], [5]]", Z()),
            "y: [[-1, null], null, [], [1]]");
}

TEST(ZScoreTest, AConstantColumnGivesWhatTheCallerChose) {
  const auto with = [](Fallback constant) {
    return Mapped("[5, 5]", "[5, 7, nan, null]", Z({constant}));
  };
  EXPECT_EQ(Mapped("[5, 5]", "[5, 7]", Z()), "y: [0, 2]");
  EXPECT_EQ(with(Fallback::Unchanged()), "y: [5, 7, nan, null]");
  EXPECT_EQ(with(Fallback::Value(9)), "y: [9, 9, nan, null]");
  EXPECT_EQ(with(Fallback::Null()), "y: [null, null, null, null]");
  EXPECT_THAT(with(Fallback::Error()),
              HasSubstr("each value of the fit is 5; the option `constant`"));
}

// A mean that is off by a rounding would give a tiny variance, and so -1 or 1.
TEST(ZScoreTest, AConstantWhoseSumRoundsIsStillConstant) {
  constexpr std::string_view kRows =
      "[0.1, 0.1, null, 0.1, 0.1, 0.1, 0.1, 0.1]";
  EXPECT_EQ(Mapped(kRows, "[0.1, 1.1]", Z()), "y: [0, 1]");
  EXPECT_EQ(
      Transformed(ZPerKey<double, int64_t>(),
                  Keyed<double, int64_t>(kRows, "[1, 1, 1, 1, 1, 1, 1, 1]"),
                  Keyed<double, int64_t>("[1.1]", "[1]")),
      "y: [1]");
}

TEST(ScalerTest, AnEmptyFitGivesWhatTheCallerChose) {
  constexpr std::string_view kRows = "[100, 1, 12]";
  EXPECT_THAT(
      Mapped("[null, nan]", kRows, Z()),
      HasSubstr(
          "ZScore(x, null, null): the fit saw no values; the option `empty`"));
  EXPECT_THAT(Mapped("[]", kRows, Z({.empty = Fallback::Unchanged()})),
              StartsWith("y: [100, 1, 12]\nwarning"));
  EXPECT_THAT(Mapped("[]", kRows, MinMax(0, 1, {.empty = Fallback::Sigmoid()})),
              StartsWith("y: [1, 0.7310586, 0.9999939]\nwarning"));
  EXPECT_THAT(Mapped("[]", Z({.empty = Fallback::Shift()})),
              EndsWith("only the option `constant` can be Fallback::Shift()"));
}

TEST(MinMaxTest, DoesNotClip) {
  EXPECT_EQ(Mapped("[2, nan, 6]", "[2, 3, 6, 10, nan, null]", MinMax(-1, 1)),
            "y: [-1, -0.5, 1, 3, nan, null]");
  EXPECT_EQ(Mapped<int64_t>("[1700000000, 1700000001, 1700000004]",
                            [](auto x) { return ScaleTo01(x); }),
            "y: [0, 0.25, 1]");
}

TEST(MinMaxTest, TheSigmoidIsAChoice) {
  EXPECT_EQ(Mapped("[4, 4, 4, 4]", "[4]",
                   MinMax(0, 10, {.constant = Fallback::Sigmoid()})),
            "y: [9.820138]");
  EXPECT_EQ(Mapped("[4, 4]", "[4, 5]", MinMax(0, 10)), "y: [0, 10]");
}

TEST(MinMaxTest, RefusesRangesThatCannotBeScaled) {
  EXPECT_THAT(Mapped("[1, 2]", MinMax(1, 1)),
              HasSubstr("low must be less than high"));
  EXPECT_THAT(Mapped("[1, 2]", MinMax(0, NAN)),
              HasSubstr("low must be less than high"));
  EXPECT_THAT(Mapped("[1, inf]", MinMax(0, 1)),
              HasSubstr("the spread of the values is not finite"));
}

TEST(PerKeyTest, ScalesWithinEachKey) {
  const auto with = [](ScaleOptions options) {
    return Transformed(
        [&](Inputs& in, Outputs& out) {
          out.Add("y",
                  ScaleTo01PerKey(in.Number("x"), in.Text("key"), options));
        },
        Keyed("[1, 0, 3]", R"(["a", "b", "a"])"));
  };
  EXPECT_EQ(with({.constant = Fallback::Sigmoid()}), "y: [0, 0.5, 1]");
  EXPECT_EQ(with({}), "y: [0, 0, 1]");
  EXPECT_THAT(with({.constant = Fallback::Error()}),
              HasSubstr(R"(key "b": each value of the fit is 0)"));
  EXPECT_EQ(Transformed(ZPerKey(), Keyed("[1000000, 1000001, 1000002]",
                                         R"(["a", "a", "a"])")),
            "y: [-1.224745, 0, 1.224745]");
}

TEST(PerKeyTest, AnUnseenKeyGivesTheSavedChoice) {
  const auto with = [](Fallback unseen) {
    return Transformed(
        ZPerKey({.unseen = unseen}),
        Keyed("[1, 3, null]", R"(["a", "a", "b"])"),
        Keyed("[3, null, 5, 7, 8]", R"(["a", "d", null, "b", "c"])"));
  };
  EXPECT_EQ(with(Fallback::Unchanged()), "y: [1, null, null, 7, 8]");
  EXPECT_EQ(with(Fallback::Value(0)), "y: [1, null, null, 0, 0]");
  EXPECT_EQ(with(Fallback::Null()), "y: [1, null, null, null, null]");
  EXPECT_THAT(
      with(ScaleOptions().unseen),
      HasSubstr(
          R"(the fit saw no values for the key "b"; the option `unseen`)"));
}

TEST(PerKeyTest, AnEmptyFitIsNotAnUnseenKey) {
  const Frame serving = Keyed("[3]", R"(["a"])");
  EXPECT_THAT(Transformed(ZPerKey({.unseen = Fallback::Null()}),
                          Keyed("[]", "[]"), serving),
              HasSubstr("the option `empty`"));
  EXPECT_THAT(Transformed(ZPerKey({.empty = Fallback::Value(1)}),
                          Keyed("[]", "[]"), serving),
              StartsWith("y: [1]"));
}

TEST(PerKeyTest, AListHasOneKeyOrOneForEachItem) {
  EXPECT_EQ(Transformed(ZPerKey<Numbers>(),
                        Keyed<Numbers>("[[1, 3], null, [5], [10, 30]]",
                                       R"(["a", "a", null, "b"])")),
            "y: [[-1, 1], null, [null], [-1, 1]]");
  const Frame pairs = Keyed<Integers, Integers>("[[1, 10], [30, 3, 4]]",
                                                "[[1, 2], [2, 1, null]]");
  EXPECT_EQ(Transformed(ZPerKey<Integers, Integers>(), pairs),
            "y: [[-1, -1], [1, 1, null]]");
  EXPECT_THAT(Transformed(ZPerKey<Integers, Integers>(), pairs,
                          Keyed<Integers, Integers>("[[1, 2]]", "[[1]]")),
              EndsWith("a list has a length of 2, but its keys of 1"));
}

TEST(ElementwiseTest, ScalesEachPosition) {
  constexpr std::string_view kRows =
      "[[1, 10, 5], null, [3, 50, 5], [null, nan, 5]]";
  const auto z = [](auto x) { return ElementwiseZScore(x); };
  EXPECT_EQ(Mapped<Numbers>(kRows, z),
            "y: [[-1, -1, 0], null, [1, 1, 0], [null, nan, 0]]");
  EXPECT_EQ(Mapped<Numbers>(kRows, "[[2, 20, 5]]",
                            [](auto x) {
                              return ElementwiseScaleTo01(
                                  x, {.constant = Fallback::Null()});
                            }),
            "y: [[0.5, 0.25, null]]");
  EXPECT_EQ(ShapeOf<Numbers>(kRows, z), Shape{.width = 3});
  EXPECT_THAT(Mapped<Numbers>(kRows, "[[1, 2]]", z),
              EndsWith("a list has a length of 2, but needs 3"));
  EXPECT_THAT(Mapped<Numbers>("[[1, null]]", z),
              HasSubstr("position 1: the fit saw no values"));
  EXPECT_THAT(Mapped<Numbers>("[]", "[[1, 2]]",
                              [](auto x) {
                                return ElementwiseZScore(
                                    x, {.empty = Fallback::Unchanged()});
                              }),
              StartsWith("y: [[1, 2]]"));
}

TEST(BucketizeTest, CutsAtQuantiles) {
  const auto halves = [](auto x) { return Bucketize(x, 2); };
  EXPECT_EQ(Mapped("[4, 1, nan, 3, null, 2]", halves),
            "y: [1, 0, null, 1, null, 0]");
  EXPECT_THAT(Mapped("[]", "[-1, 1]", halves),
              StartsWith("y: [0, 0]\nwarning"));
  EXPECT_EQ(ShapeOf<int64_t>("[1, 1]", [](auto x) { return Bucketize(x, 10); }),
            (Shape{.min_id = 0, .max_id = 9}));
  EXPECT_EQ(Mapped<Integers>("[[1, 20], [2, 10]]",
                             [](auto x) { return ElementwiseBucketize(x, 2); }),
            "y: [[0, 1], [1, 0]]");
  EXPECT_THAT(Mapped("[1]", [](auto x) { return Bucketize(x, 0); }),
              StartsWith("error: output 'y': Quantiles(x)"));
}

constexpr std::string_view kPies =
    R"([["I", "like", "pie", "pie", "pie"], ["yum", "yum", "pie"]])";

TEST(VocabularyIdTest, NumbersTokensByFrequency) {
  const auto with = [](const VocabularyIdOptions<std::string>& options) {
    return Mapped<Texts>(kPies,
                         [&](auto x) { return VocabularyId(x, options); });
  };
  EXPECT_EQ(with({}), "y: [[3, 2, 0, 0, 0], [1, 1, 0]]");
  EXPECT_EQ(with({.top_k = 1, .reserved_tokens = {"I"}}),
            "y: [[0, -1, 1, 1, 1], [-1, -1, 1]]");
  EXPECT_EQ(with({.frequency_threshold = 2, .oov_buckets = 1}),
            "y: [[2, 2, 0, 0, 0], [1, 1, 0]]");
  EXPECT_EQ(with({.top_k = 1, .default_id = std::nullopt}),
            "y: [[null, null, 0, 0, 0], [null, null, 0]]");
  EXPECT_EQ(
      Mapped<int64_t>("[111, 2, 10]", [](auto x) { return VocabularyId(x); }),
      "y: [1, 0, 2]");
}

TEST(VocabularyIdTest, AnEmptyVocabularyInventsNoToken) {
  EXPECT_THAT(Mapped<std::string>("[null]", R"(["", "a", null])",
                                  [](auto x) { return VocabularyId(x); }),
              StartsWith("y: [-1, -1, null]\nwarning: Vocabulary(x)"));
}

TEST(TfIdfTest, WeighsVocabularyIdsInASecondPhase) {
  const Function function = [](Inputs& in, Outputs& out) {
    const auto [ids, weights] = TfIdf(VocabularyId(in.Texts("x")));
    out.Add("ids", ids);
    out.Add("weights", weights);
  };
  EXPECT_EQ(Transformed(function, {Data<Texts>("x", kPies)}),
            "ids: [[0, 2, 3], [0, 1]]\nweights: [[0.6, 0.281093, 0.281093], "
            "[0.3333333, 0.9369767]]");
  EXPECT_EQ(Plan::Of(function).value().phases().size(), 2);
  // The empty row counts in N: 1 + ln(3 / 2) = 1.405465.
  EXPECT_EQ(Transformed(function, {Data<Texts>("x", R"([["a"], []])")},
                        {Data<Texts>("x", R"([["a", "new"]])")}),
            "ids: [[0]]\nweights: [[0.7027326]]");
}

TEST(HotTest, HasAPositionForEachToken) {
  constexpr std::string_view kRows = R"([["a", "b"], ["b"], ["c"]])";
  const auto multi = [](auto x) { return MultiHot(x); };
  EXPECT_EQ(Mapped<Texts>(kRows, multi),
            "y: [[1, 0, 1], [1, 0, 0], [0, 1, 0]]");
  EXPECT_EQ(ShapeOf<Texts>(kRows, multi).width, 3);
  const auto one = [](const VocabularyIdOptions<std::string>& options) {
    return Mapped<std::string>(R"(["a", "b"])", R"(["a", "new", null])",
                               [&](auto x) { return OneHot(x, options); });
  };
  EXPECT_EQ(one({}), "y: [[0, 1], [0, 0], null]");
  EXPECT_EQ(one({.oov_buckets = 1}), "y: [[0, 1, 0], [0, 0, 1], null]");
  EXPECT_THAT(Mapped<Texts>("[]", R"([["a"]])", multi),
              StartsWith("y: [[]]\nwarning"));
}

}  // namespace
}  // namespace penstock::analysis::testing
