#include "penstock/runtime/analysis/lookups.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis::testing {
namespace {

using ::testing::EndsWith;
using Integers = std::vector<int64_t>;
using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// What `map` makes of one column.
template <typename T, typename Map>
std::string Mapped(std::string_view rows, Map map) {
  return Transformed(
      [&](Inputs& in, Outputs& out) { out.Add("y", map(in.Get<T>("x"))); },
      {Data<T>("x", rows)});
}

template <typename T, typename Map>
FittedTransform Fitted(Map map) {
  return Fit([&](Inputs& in,
                 Outputs& out) { out.Add("y", map(in.Get<T>("x"))); },
             {InMemory({Data<T>("x", "[]")})})
      .value();
}

auto Vehicles(OovOptions options = {}) {
  return [=](auto x) {
    return ApplyVocabulary(x, FixedVocabulary({"Van", "", "a b"}), options);
  };
}

auto Buckets(const Numbers& boundaries) {
  return [=](auto x) { return ApplyBuckets(x, FixedBoundaries(boundaries)); };
}

auto Interpolated(const Numbers& boundaries) {
  return [=](auto x) {
    return ApplyBucketsWithInterpolation(x, FixedBoundaries(boundaries));
  };
}

TEST(ApplyVocabularyTest, GivesTheDefaultOrNullForUnknownTokens) {
  constexpr std::string_view kRows = R"(["a b", "van", null, "", "Van"])";
  EXPECT_EQ(Mapped<std::string>(kRows, Vehicles()), "y: [2, -1, null, 1, 0]");
  EXPECT_EQ(Mapped<std::string>(kRows, Vehicles({.default_id = 7})),
            "y: [2, 7, null, 1, 0]");
  EXPECT_EQ(Mapped<std::string>(kRows, Vehicles({.default_id = std::nullopt})),
            "y: [2, null, null, 1, 0]");
  EXPECT_EQ(
      Mapped<Texts>(R"([["Van", null, "x"], null, [], [""]])", Vehicles()),
      "y: [[0, null, -1], null, [], [1]]");
}

TEST(ApplyVocabularyTest, HashesUnknownTokensAfterTheKnownOnes) {
  const auto id = [](std::string_view token) {
    return 3 + XXH3_64bits(token.data(), token.size()) % 11;
  };
  EXPECT_EQ(Mapped<std::string>(R"(["Car", "Bus", "Tree", "Van"])",
                                Vehicles({.oov_buckets = 11})),
            absl::StrCat("y: [", id("Car"), ", ", id("Bus"), ", ", id("Tree"),
                         ", 0]"));
  EXPECT_EQ(
      Mapped<int64_t>("[0, 12, -9223372036854775808]",
                      [](auto x) {
                        return ApplyVocabulary(
                            x, FixedVocabulary<int64_t>({5, -1, 0}),
                            {.oov_buckets = 11});
                      }),
      absl::StrCat("y: [2, ", id("12"), ", ", id("-9223372036854775808"), "]"));
}

TEST(ApplyVocabularyTest, RecordsTheRangeOfIds) {
  const auto shape = [](OovOptions options) {
    return Fitted<std::string>(Vehicles(options)).outputs()[0].shape;
  };
  EXPECT_EQ(shape({}), (Shape{.min_id = -1, .max_id = 2}));
  EXPECT_EQ(shape({.default_id = 3}), (Shape{.min_id = 0, .max_id = 3}));
  EXPECT_EQ(shape({.default_id = std::nullopt}),
            (Shape{.min_id = 0, .max_id = 2}));
  EXPECT_EQ(shape({.oov_buckets = 4}), (Shape{.min_id = 0, .max_id = 6}));
}

TEST(ApplyVocabularyTest, RefusesBadOptions) {
  const auto with = [](OovOptions options) {
    return Mapped<std::string>("[]", Vehicles(options));
  };
  EXPECT_THAT(with({.oov_buckets = -2}),
              EndsWith("ApplyVocabulary(x, table): oov_buckets is -2, but "
                       "cannot be negative"));
  EXPECT_THAT(with({.default_id = 0, .oov_buckets = 2}), EndsWith("not both"));
  EXPECT_THAT(with({.oov_buckets = std::numeric_limits<int64_t>::max()}),
              EndsWith("the ids overflow"));
}

// Large enough for the prefetching search, and for tags to collide.
TEST(ApplyVocabularyTest, ThreadsShareALargeTableFromItsFirstUse) {
  constexpr int64_t kTokens = 70'000;
  Texts texts;
  Integers integers;
  for (int64_t i = 0; i < kTokens; ++i) {
    integers.push_back(i << 32);
    texts.push_back(absl::StrCat("token ", i));
  }
  Frame data = {Data<std::string>("text", "[]"),
                Data<int64_t>("integer", "[]")};
  Integers expected;
  for (int64_t i = 0; i < 2 * kTokens; ++i) {
    const int64_t token = i * 7919 % (2 * kTokens);
    data[0].AddText(absl::StrCat("token ", token));
    data[1].AddInteger(token << 32);
    expected.push_back(token < kTokens ? token : -1);
  }
  const Dataset dataset = InMemory(data, {100'000, 1001});
  const FittedTransform fitted =
      Fit(
          [&](Inputs& in, Outputs& out) {
            out.Add("a",
                    ApplyVocabulary(in.Text("text"), FixedVocabulary(texts)));
            out.Add("b", ApplyVocabulary(in.Integer("integer"),
                                         FixedVocabulary(integers)));
          },
          {dataset})
          .value();
  const auto check = [&] {
    const Frame result = Apply(fitted, dataset).value();
    for (const Array& ids : result)
      EXPECT_TRUE(std::ranges::equal(ids.integers(), expected)) << ids.name();
  };
  const std::jthread other(check);
  check();
}

TEST(ApplyVocabularyTest, SmallBatchesOfLargeDictionariesGiveTheSameIds) {
  Frame data = {Data<std::string>("x", "[]")};
  Integers expected;
  for (int i = 0; i < 500; ++i) {
    data[0].AddText(i % 7 == 0 ? "a b" : absl::StrCat(i));
    expected.push_back(i % 7 == 0 ? 2 : -1);
  }
  const Frame result =
      Apply(Fitted<std::string>(Vehicles()), InMemory(data, {200, 3, true}))
          .value();
  EXPECT_THAT(result[0].integers(), ::testing::ElementsAreArray(expected));
}

TEST(ApplyBucketsTest, TiesGoUpAndNanIsNull) {
  EXPECT_EQ(Mapped<double>("[4, nan, 1, -inf, 7.5, 10, null, inf, 2]",
                           Buckets({2, 5, 10})),
            "y: [1, null, 0, 0, 2, 3, null, 3, 1]");
  EXPECT_EQ(Mapped<Numbers>("[[1, 2, nan], null, []]", Buckets({2, 2})),
            "y: [[0, 2, null], null, []]");
  EXPECT_EQ(Fitted<double>(Buckets({2, 5, 10})).outputs()[0].shape,
            (Shape{.min_id = 0, .max_id = 3}));
}

TEST(ApplyBucketsTest, ComparesIntegersExactly) {
  EXPECT_EQ(
      Mapped<int64_t>("[-9223372036854775808, -1, 0, 1, 9007199254740995, "
                      "9007199254740996, 9223372036854775807]",
                      Buckets({-kInfinity, -0.5, 0.5, 0x1p53 + 4, 0x1p63})),
      "y: [1, 1, 2, 3, 3, 4, 4]");
}

TEST(ApplyBucketsTest, AgreesWithUpperBoundForEachNumberOfBoundaries) {
  std::mt19937 random(1);
  Frame data = {Data<double>("x", "[]")};
  for (int x = -1; x < 42; ++x) data[0].AddNumber(x);
  for (Numbers boundaries; boundaries.size() < 70;
       boundaries.push_back(random() % 40)) {
    std::ranges::sort(boundaries);
    Integers expected;
    for (double x : data[0].numbers())
      expected.push_back(std::ranges::upper_bound(boundaries, x) -
                         boundaries.begin());
    const Frame result =
        Apply(Fitted<double>(Buckets(boundaries)), InMemory(data, {100, 100}))
            .value();
    ASSERT_THAT(result[0].integers(), ::testing::ElementsAreArray(expected));
  }
}

TEST(ApplyBucketsTest, TakesBoundariesForEachPosition) {
  const auto map = [](auto x) {
    return ApplyBuckets(x, FixedMatrix({{1, 2}, {10, 20}}));
  };
  EXPECT_EQ(Mapped<Numbers>("[[2, 2], null, [nan, 15]]", map),
            "y: [[2, 0], null, [null, 1]]");
  EXPECT_THAT(Mapped<Integers>("[[1]]", map),
              EndsWith("a list has a length of 1, but needs 2"));
  EXPECT_EQ(Fitted<Numbers>(map).outputs()[0].shape, (Shape{2, 0, 2}));
  EXPECT_THAT(Mapped<Numbers>("[]",
                              [](auto x) {
                                return ApplyBuckets(
                                    x, FixedMatrix({{1, 2}, {2, 1}}));
                              }),
              EndsWith("row 1 of the matrix does not ascend"));
}

TEST(InterpolationTest, IsLinearBetweenBoundaries) {
  EXPECT_EQ(
      Mapped<int64_t>("[15, 10, 20, 17, -1111, 21]", Interpolated({10, 20})),
      "y: [0.5, 0, 1, 0.7, 0, 1]");
  EXPECT_EQ(Mapped<double>("[0.5, 1, 2, nan, null, inf]",
                           Interpolated({-kInfinity, 0, 1, 1, 3})),
            "y: [0.1666667, 0.6666667, 0.8333333, nan, null, 1]");
  EXPECT_EQ(Mapped<double>("[0]", Interpolated({-1e308, 1e308})), "y: [0.5]");
  EXPECT_EQ(Mapped<double>("[4, 5, 6]", Interpolated({5})), "y: [0, 1, 1]");
  EXPECT_THAT(Mapped<double>("[]", Interpolated({kInfinity})),
              EndsWith("there is no finite boundary"));
}

TEST(LookupTest, AnUnseenKeyGivesWhatTheCallerChose) {
  const auto prices = FixedPerKey({{"a", 1.5}, {"b", 2}});
  constexpr std::string_view kRows = R"(["b", null, "c", "a"])";
  EXPECT_EQ(
      Mapped<std::string>(kRows, [&](auto x) { return Lookup(x, prices); }),
      "y: [2, null, null, 1.5]");
  EXPECT_EQ(
      Mapped<std::string>(kRows, [&](auto x) { return Lookup(x, prices, 0); }),
      "y: [2, null, 0, 1.5]");
  EXPECT_THAT(
      Mapped<std::string>(
          kRows, [&](auto x) { return Lookup(x, prices, UnseenKey::kError); }),
      EndsWith(R"(Lookup(x, table): the table has no key "c")"));
  const auto names = FixedPerKey<std::string, std::string>({{"a", "A"}});
  EXPECT_EQ(
      Mapped<std::string>(kRows, [&](auto x) { return Lookup(x, names, x); }),
      R"(y: ["b", null, "c", "A"])");
  const auto flags = FixedPerKey<int64_t, bool>({{1, true}});
  EXPECT_EQ(Mapped<Integers>("[[1, 2, null], null, [3]]",
                             [&](auto x) { return Lookup(x, flags, false); }),
            "y: [[true, false, null], null, [false]]");
}

TEST(ApplyTfIdfTest, WeighsIdsThatTheFitDidNotSee) {
  const auto with = [](TfIdfOptions options, int rows = 4) {
    return Transformed(
        [&](Inputs& in, Outputs& out) {
          const auto [ids, weights] =
              ApplyTfIdf(in.Integers("x"),
                         FixedPerKey<int64_t>({{7, 4}, {2, 1}}), rows, options);
          out.Add("ids", ids);
          out.Add("weights", weights);
        },
        {Data<Integers>("x", "[[7, -1, 2, null, 7], null, [], [-1], [9]]")});
  };
  // 1 + ln(5 / 2) = 1.916291, 1 + ln(5) = 2.609438 and 1 + ln(4) = 2.386294.
  EXPECT_EQ(with({}),
            "ids: [[2, 7], null, [], [], [9]]\nweights: [[0.4790727, 0.5], "
            "null, [], [], [2.609438]]");
  EXPECT_THAT(with({.smooth = false}),
              EndsWith("[[0.5965736, 0.5], null, [], [], [null]]"));
  EXPECT_THAT(with({}, 3), EndsWith("id 7 cannot be in 4 of 3 rows"));
}

TEST(ProjectTest, MultipliesEachListByTheMatrix) {
  const auto map = [](auto x) {
    return Project(x, FixedMatrix({{1, 0, 2}, {0, 1, 3}}));
  };
  EXPECT_EQ(
      Mapped<Numbers>("[[1, 2], null, [null, 1], [nan, 1], [-1, 0.5]]", map),
      "y: [[1, 2, 8], null, null, [nan, nan, nan], [-1, 0.5, -0.5]]");
  EXPECT_THAT(Mapped<Numbers>("[[1, 2, 3]]", map),
              EndsWith("a list has a length of 3, but needs 2"));
  EXPECT_EQ(Fitted<Numbers>(map).outputs()[0].shape, Shape{.width = 3});
}

TEST(FixedTableTest, HasASize) {
  EXPECT_EQ(Mapped<double>("[0, 0]",
                           [](auto) {
                             return TableSize(FixedVocabulary({"a", "b", "c"}));
                           }),
            "y: [3, 3]");
}

TEST(FixedTableTest, IsChecked) {
  const auto fault = [](auto table) {
    return Mapped<double>("[]", [&](auto) { return TableSize(table); });
  };
  EXPECT_EQ(
      fault(FixedVocabulary({"a", "b", "a"})),
      R"(error: output 'y': FixedVocabulary(): the token "a" is listed twice)");
  EXPECT_THAT(fault(FixedPerKey<int64_t>({{1, 2}, {1, 3}})),
              EndsWith("the key 1 is listed twice"));
  EXPECT_THAT(fault(FixedBoundaries({1, 3, 2})),
              EndsWith("they must ascend, but 2 follows 3"));
  EXPECT_THAT(fault(FixedBoundaries({NAN})), EndsWith("a boundary is NaN"));
  EXPECT_THAT(fault(FixedMatrix({{1, 2}, {3}})),
              EndsWith("row 1 has a length of 1, but row 0 of 2"));
}

// A stored file can name any mapper with any operands.
TEST(LookupKernelsTest, RefuseTablesOfAnotherLayout) {
  using internal::NodePtr;
  const std::map<std::string, NodePtr> tables = {
      {"ApplyBuckets", FixedBoundaries({1}).internal_node()},
      {"Project", FixedMatrix({{1}}).internal_node()},
      {"ApplyVocabulary", FixedVocabulary({"a"}).internal_node()},
      {"Lookup", FixedPerKey<int64_t, bool>({{1, true}}).internal_node()},
      {"none", internal::MakeConstant(internal::kTable, {})}};
  const Inputs in;
  for (const NodePtr& good :
       {Buckets({1})(in.Number("x")).internal_node(),
        Project(in.Numbers("x"), FixedMatrix({{1}})).internal_node(),
        Vehicles()(in.Text("x")).internal_node(),
        Lookup(in.Integer("x"), FixedPerKey<int64_t, bool>({}))
            .internal_node()}) {
    for (const auto& [user, table] : tables) {
      const internal::KernelCall call = {
          *good->type,
          {{good->inputs[0]->type}, {.constant = table->constant.get()}},
          good->parameters};
      EXPECT_EQ(internal::AllKernels().at(good->name)(call).ok(),
                user == good->name)
          << good->name << " with " << user;
    }
  }
}

}  // namespace
}  // namespace penstock::analysis::testing
