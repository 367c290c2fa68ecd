#include "penstock/runtime/analysis/analyzers.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/accumulators/eigenvectors.h"
#include "penstock/runtime/analysis/accumulators/quantile_sketch.h"
#include "penstock/runtime/analysis/custom.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

using internal::analyzers::QuantileSketch;
using internal::analyzers::Square;
using testing::Data;
using ::testing::HasSubstr;
using Numbers = std::vector<double>;
using Integers = std::vector<int64_t>;
using Texts = std::vector<std::string>;

const Inputs kIn;
const auto kX = kIn.Number("x");
const auto kW = kIn.Number("w");
const auto kN = kIn.Integer("n");
const auto kS = kIn.Text("s");
const auto kXs = kIn.Numbers("xs");
const auto kNs = kIn.Integers("ns");
const auto kSs = kIn.Texts("ss");

Array X(std::string_view rows) { return Data<double>("x", rows); }
Array W(std::string_view rows) { return Data<double>("w", rows); }
Array N(std::string_view rows) { return Data<int64_t>("n", rows); }
Array S(std::string_view rows) { return Data<std::string>("s", rows); }
Array Xs(std::string_view rows) { return Data<Numbers>("xs", rows); }
Array Ns(std::string_view rows) { return Data<Integers>("ns", rows); }
Array Ss(std::string_view rows) { return Data<Texts>("ss", rows); }

Array Counting(int first, int last) {
  Array x("x", {Kind::kNumber});
  for (int i = first; i <= last; ++i) x.AddNumber(i);
  return x;
}

template <typename Result>
Function Keeping(const Result& result) {
  return [result](Inputs&, Outputs& out) { out.Keep("it", result); };
}

// The arrays of `result` and the warnings, or the error.
template <typename Result>
std::string Of(const Result& result, const Frame& data) {
  const std::string text = testing::Kept(Keeping(result), data);
  return text.starts_with("it: ") ? text.substr(4) : text;
}

template <typename Result>
Frame Fitted(const Result& result, const Frame& data, testing::Layout layout) {
  return *Fit(Keeping(result), {testing::InMemory(data, layout)})
              .value()
              .Kept("it");
}

template <typename Result>
std::string ReductionOf(const Result& result) {
  const internal::Reduction& reduction = result.internal_node()->reduction;
  return internal::Encode(reduction.name, reduction.parameters);
}

TEST(StatisticsTest, ReducesNumbersAndIntegers) {
  const auto check = [](const auto& x, const Frame& data) {
    EXPECT_EQ(Of(Min(x), data), "[1]");
    EXPECT_EQ(Of(Max(x), data), "[4]");
    EXPECT_EQ(Of(Sum(x), data), "[5]");
    EXPECT_EQ(Of(Size(x), data), "[2]");
    EXPECT_EQ(Of(Mean(x), data), "[2.5]");
    EXPECT_EQ(Of(Variance(x), data), "[2.25]");
  };
  check(kX, {X("[4, 1]")});
  check(kX, {X("[nan, 4, null, 1]")});
  check(kN, {N("[4, null, 1]")});
  check(kXs, {Xs("[[], [4, nan, null], null, [1]]")});
  EXPECT_EQ(Of(Size(kS), {S(R"(["", null, "a"])")}), "[2]");
  EXPECT_EQ(Of(RowCount(kXs), {Xs("[[], [4, 5], null]")}), "[3]");
}

TEST(StatisticsTest, OnlyMomentsSkipInfinities) {
  const Frame data = {X("[1, inf, 3]")};
  EXPECT_EQ(Of(Max(kX), data), "[inf]");
  EXPECT_EQ(Of(Sum(kX), data), "[inf]");
  EXPECT_EQ(Of(Mean(kX), data), "[2]");
  EXPECT_EQ(Of(Variance(kX), data), "[1]");
  EXPECT_EQ(Of(Min(kX), {X("[inf]")}), "[inf]");
  EXPECT_EQ(Of(Min(kX), {X("[-0.0, 0]")}), "[0]");
}

TEST(StatisticsTest, WarnsOfNoValues) {
  for (const char* rows : {"[]", "[null, nan]"}) {
    EXPECT_EQ(Of(Min(kX), {X(rows)}),
              "[null]\nwarning: Min(x): there are no values");
    EXPECT_EQ(Of(Mean(kX), {X(rows)}),
              "[null]\nwarning: Mean(x): there are no values");
    EXPECT_EQ(Of(Sum(kX), {X(rows)}),
              "[0]\nwarning: Sum(x): there are no values");
    EXPECT_EQ(Of(Quantiles(kX, 4), {X(rows)}),
              "[]\nwarning: Quantiles(x): there are no values");
  }
}

TEST(StatisticsTest, KeepsIntegersExactAndReportsOverflow) {
  const Frame data = {
      N("[9223372036854775807, 9223372036854775806, -9223372036854775807]")};
  EXPECT_EQ(Of(Max(kN), data), "[9223372036854775807]");
  EXPECT_EQ(Of(Sum(kN), data), "[9223372036854775806]");
  EXPECT_EQ(Of(Sum(kN), {N("[9223372036854775807, 1]")}),
            "error: Sum(n): the sum does not fit in a 64-bit integer");
  EXPECT_EQ(Of(Variance(kX), {X("[1e200, -1e200]")}),
            "error: Variance(x): the values are too large: float64 overflows");
}

TEST(StatisticsTest, VarianceFarFromZeroIsAccurateInAnySplit) {
  Frame data = {Array("x", {Kind::kNumber})};
  for (int i = 0; i < 1001; ++i) data[0].AddNumber(1.7e15 + i);
  for (const size_t rows : {1, 7, 1024}) {
    EXPECT_NEAR(Fitted(Variance(kX), data, {3 * rows, rows})[0].numbers()[0],
                (1001.0 * 1001 - 1) / 12, 1e-7);
  }
  EXPECT_EQ(Of(Variance(kX), {X("[0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1]")}),
            "[0]");
}

TEST(AnalyzersTest, ShareAReductionExactlyWhenTheyCan) {
  EXPECT_EQ(ReductionOf(Min(kX)), ReductionOf(Max(kX)));
  EXPECT_EQ(ReductionOf(Mean(kX)), ReductionOf(Variance(kX)));
  EXPECT_EQ(ReductionOf(Covariance(kXs)), ReductionOf(Pca(kXs, 1)));
  EXPECT_EQ(ReductionOf(Quantiles(kX, 4)), ReductionOf(Quantiles(kX, 10)));
  EXPECT_EQ(ReductionOf(Vocabulary(kS)), ReductionOf(CountPerKey(kS)));
  EXPECT_EQ(ReductionOf(Vocabulary(kS)),
            ReductionOf(Vocabulary(kS, {1, 2, {"a"}})));
  EXPECT_NE(ReductionOf(Mean(kXs)), ReductionOf(ElementwiseMean(kXs)));
  EXPECT_NE(ReductionOf(Quantiles(kX, 4)),
            ReductionOf(Quantiles(kX, 4, {0.001})));
  EXPECT_NE(ReductionOf(Histogram(kX, {0, 1})),
            ReductionOf(Histogram(kX, {0, 2})));
  EXPECT_NE(ReductionOf(ApproximateVocabulary(kS, {2000})),
            ReductionOf(ApproximateVocabulary(kS, {3000})));
}

TEST(AnalyzersTest, RefuseBadOptions) {
  const Frame data = {X("[1]"), S(R"(["a"])"), Xs("[[1, 2]]")};
  EXPECT_THAT(Of(Quantiles(kX, 0), data),
              HasSubstr("buckets must be from 1 to 1000000, but is 0"));
  EXPECT_THAT(Of(Quantiles(kX, 2, {0.0}), data),
              HasSubstr("epsilon must be from 1e-6"));
  EXPECT_THAT(Of(Vocabulary(kS, {.top_k = 0}), data),
              HasSubstr("top_k must be at least 1"));
  EXPECT_THAT(Of(Vocabulary(kS, {.frequency_threshold = -1}), data),
              HasSubstr("threshold must be at least 0"));
  EXPECT_THAT(Of(Vocabulary(kS, {.reserved_tokens = {"a", "b", "a"}}), data),
              HasSubstr("reserved tokens 0 and 2 are the same"));
  EXPECT_THAT(Of(ApproximateVocabulary(kS, {}), data),
              HasSubstr("it needs a top_k"));
  EXPECT_THAT(Of(Histogram(kX, {1, 1}), data), HasSubstr("strictly ascending"));
  EXPECT_THAT(Of(Histogram(kX, 0), data), HasSubstr("bins must be from 1"));
  EXPECT_THAT(Of(Pca(kXs, 0), data),
              HasSubstr("components must be at least 1"));
  EXPECT_THAT(Of(Pca(kXs, 3), data),
              HasSubstr("3 components are wanted, but the lists have 2"));
}

TEST(ElementwiseTest, ReducesEachPosition) {
  const Frame data = {Xs("[[1, 10], null, [3, nan], [5, 30], [null, 20]]"),
                      Ns("[[1, 2], [3, 4], null, null, null]")};
  EXPECT_EQ(Of(ElementwiseMin(kXs), data), "[[1, 10]]");
  EXPECT_EQ(Of(ElementwiseMax(kXs), data), "[[5, 30]]");
  EXPECT_EQ(Of(ElementwiseSum(kNs), data), "[[4, 6]]");
  EXPECT_EQ(Of(ElementwiseSize(kXs), data), "[[3, 3]]");
  EXPECT_EQ(Of(ElementwiseMean(kXs), data), "[[3, 20]]");
  EXPECT_EQ(Of(ElementwiseVariance(kNs), data), "[[1, 1]]");
  EXPECT_EQ(Of(ElementwiseQuantiles(kXs, 3), data), "[[3, 5], [20, 30]]");
}

TEST(ElementwiseTest, NamesWhatIsMissing) {
  EXPECT_EQ(Of(ElementwiseMean(kXs), {Xs("[[1, null]]")}),
            "[[1, null]]\nwarning: ElementwiseMean(xs): there are no values at "
            "position 1");
  EXPECT_EQ(Of(ElementwiseMean(kXs), {Xs("[null]")}),
            "[null]\nwarning: ElementwiseMean(xs): there are no values");
  EXPECT_EQ(
      Of(ElementwiseQuantiles(kXs, 2), {Xs("[[1, null]]")}),
      "error: ElementwiseQuantiles(xs): there are no values at position 1");
  EXPECT_EQ(Of(ElementwiseMin(kXs), {Xs("[[1, 2], [3]]")}),
            "error: data: ElementwiseMin(xs): the lists must be equally long, "
            "but have 2 and 1 items");
}

TEST(QuantilesTest, AreExactOnSmallInputs) {
  const Frame data = {X("[3, null, 1, nan, 4, inf, 2, -inf]")};
  EXPECT_EQ(Of(Quantiles(kX, 1), data), "[]");
  EXPECT_EQ(Of(Quantiles(kX, 2), data), "[3]");
  EXPECT_EQ(Of(Quantiles(kX, 3), data), "[2, 3]");
  EXPECT_EQ(Of(Quantiles(kX, 5), data), "[1, 2, 3, 4]");
  EXPECT_EQ(Of(Quantiles(kX, 10), data), "[1, 1, 2, 2, 3, 3, 3, 4, 4]");
  EXPECT_EQ(Of(Quantiles(kX, 5, {1e-5}), {Counting(1, 300)}),
            "[61, 121, 181, 241]");
  Array ties("n", {Kind::kInteger});
  for (int i = 0; i < 100; ++i) ties.AddInteger((i >= 70) - (i < 30));
  EXPECT_EQ(Of(Quantiles(kN, 10), {ties}), "[-1, -1, 0, 0, 0, 0, 1, 1, 1]");
}

TEST(QuantilesTest, WeightsRepeatValues) {
  EXPECT_EQ(Of(Quantiles(kX, kW, 5),
               {X("[1, 2, 3, 7, 8, 9]"), W("[3, 1, 1, 0, nan, null]")}),
            "[1, 1, 2, 3]");
  EXPECT_EQ(Of(Quantiles(kXs, kN, 3), {Xs("[[1, 2], [3, 4]]"), N("[2, 1]")}),
            "[2, 3]");
  EXPECT_THAT(
      Of(Quantiles(kX, kW, 2), {X("[1]"), W("[-1]")}),
      HasSubstr("a weight must be finite and at least 0, but one is -1"));
}

template <typename T>
std::string Bytes(T& saved) {
  internal::Encoder out;
  saved.Save(out);
  return out.Take();
}

// Sketches pieces of random sizes, and merges random pairs, through their
// bytes.
QuantileSketch SketchInPieces(std::span<const double> values,
                              std::span<const double> weights, double epsilon,
                              std::mt19937_64& random) {
  std::vector<QuantileSketch> pieces;
  for (size_t begin = 0, end; begin < values.size(); begin = end) {
    end = std::min<size_t>(values.size(),
                           begin + (random() % 100'000 >> random() % 6));
    QuantileSketch& piece = pieces.emplace_back(epsilon);
    for (size_t i = begin; i < end; i += weights.empty() ? 1024 : 1) {
      weights.empty()
          ? piece.Add(values.subspan(i, std::min<size_t>(1024, end - i)))
          : piece.Add(values[i], weights[i]);
    }
  }
  while (pieces.size() > 1) {
    std::swap(pieces.back(), pieces[random() % pieces.size()]);
    const std::string bytes = Bytes(pieces.back());
    pieces.pop_back();
    internal::Decoder in(bytes);
    QuantileSketch loaded(epsilon);
    loaded.Load(in);
    EXPECT_TRUE(in.Done());
    pieces[random() % pieces.size()].Merge(loaded);
  }
  return pieces[0];
}

TEST(QuantileSketchTest, KeepsItsBoundInAnyOrderOfMerging) {
  std::mt19937_64 random(1);
  // Values that rise with their index, so that ranks are known without sorting.
  constexpr size_t kCount = 700'001;
  const std::vector<double (*)(double)> shapes = {
      [](double i) { return i - 1e5; },
      [](double i) { return std::exp(i / 600 - 600); },
      [](double i) { return std::floor(std::exp(i / 1e5)); }};
  for (size_t trial = 0; trial < 6; ++trial) {
    const bool weighted = trial % 2;
    const double epsilon = trial < 3 ? 0.02 : 0.001;
    Numbers sorted;
    Numbers below = {0};
    for (size_t i = 0; i < kCount; ++i) {
      sorted.push_back(shapes[trial % 3](static_cast<double>(i)));
      below.push_back(below.back() + (!weighted       ? 1
                                      : i % 9973 == 0 ? 5000
                                                      : 0.25 + i / 1e5));
    }
    Numbers values;
    Numbers weights;
    for (size_t i = 0; i < kCount; ++i) {
      const size_t index = i * (trial == 0 ? 1 : 433'003) % kCount;
      values.push_back(sorted[index]);
      if (weighted) weights.push_back(below[index + 1] - below[index]);
    }
    const Numbers boundaries = SketchInPieces(values, weights, epsilon, random)
                                   .Boundaries(997)
                                   .value();
    ASSERT_EQ(boundaries.size(), 996);
    for (size_t k = 1; k < 997; ++k) {
      const auto equal = std::ranges::equal_range(sorted, boundaries[k - 1]);
      ASSERT_FALSE(equal.empty());
      ASSERT_LE(below[equal.begin() - sorted.begin()] / below.back(),
                k / 997.0 + epsilon)
          << trial;
      ASSERT_GE(below[equal.end() - sorted.begin()] / below.back(),
                k / 997.0 - epsilon)
          << trial;
    }
  }
}

TEST(QuantileSketchTest, StaysSmallAndWithinItsBoundOverManyLevels) {
  // Each round doubles the values, to 2^55, as two copies.
  Numbers values(1 << 15);
  std::iota(values.begin(), values.end(), 0);
  QuantileSketch sketch(0.05);
  sketch.Add(values);
  for (int round = 0; round < 40; ++round) {
    QuantileSketch copy = sketch;
    sketch.Merge(copy);
  }
  EXPECT_LT(Bytes(sketch).size(), 16 * (64 / 0.05 + 1) + 1000);
  const Numbers boundaries = sketch.Boundaries(100).value();
  for (int k = 1; k < 100; ++k)
    EXPECT_NEAR(boundaries[k - 1] / (1 << 15), k / 100.0, 0.05);
}

TEST(VocabularyTest, OrdersByCountThenBytesDescending) {
  const Frame data = {
      S(R"(["b", "a", "c", "a", null, "a", "b", "c", "a", "b", "c", "a"])")};
  EXPECT_EQ(Of(Vocabulary(kS), data), R"(["a", "c", "b"] [5, 3, 3])");
  EXPECT_EQ(Of(Vocabulary(kS, {.top_k = 2}), data), R"(["a", "c"] [5, 3])");
  EXPECT_EQ(Of(ApproximateVocabulary(kS, {.top_k = 2}), data),
            R"(["a", "c"] [5, 3])");
  EXPECT_EQ(Of(Vocabulary(kS, {.frequency_threshold = 5}), data),
            R"(["a"] [5])");
  EXPECT_EQ(
      Of(Vocabulary(kS, {.top_k = 1, .reserved_tokens = {"<pad>", "a"}}), data),
      R"(["<pad>", "a", "c"] [0, 5, 3])");
  EXPECT_EQ(Of(Vocabulary(kN), {N("[111, 2, 10]")}), "[2, 111, 10] [1, 1, 1]");
  EXPECT_EQ(Of(Vocabulary(kN, {.reserved_tokens = {-1}}), {N("[0, null, -1]")}),
            "[-1, 0] [1, 1]");
  EXPECT_EQ(Of(Vocabulary(kSs), {Ss(R"([["a", "b"], ["b"], null, ["c"]])")}),
            R"(["b", "c", "a"] [2, 1, 1])");
}

TEST(VocabularyTest, NeitherLosesNorInventsTokens) {
  EXPECT_EQ(Of(Vocabulary(kS), {S("[\"\", null, \"a\nb\", \" \"]")}),
            R"(["a\nb", " ", ""] [1, 1, 1])");
  EXPECT_EQ(Of(Vocabulary(kS), {S("[null, null]")}),
            "[] []\nwarning: Vocabulary(s): there are no values");
  EXPECT_EQ(Of(Vocabulary(kS, {.frequency_threshold = 2}), {S(R"(["a"])")}),
            "[] []\nwarning: Vocabulary(s): no token reaches the frequency "
            "threshold");
}

TEST(VocabularyTest, SumsWeights) {
  EXPECT_EQ(Of(Vocabulary(kS, kW), {S(R"(["a", "b", "a", "c", "d"])"),
                                    W("[0.5, 2, 0.25, 0, null]")}),
            R"(["b", "a"] [2, 0.75])");
  const Array tokens = Ss(R"([["a", "b"], ["a"]])");
  EXPECT_EQ(Of(Vocabulary(kSs, kXs), {tokens, Xs("[[1, 5], [2]]")}),
            R"(["b", "a"] [5, 3])");
  EXPECT_THAT(Of(Vocabulary(kSs, kXs), {tokens, Xs("[[1], [2]]")}),
              HasSubstr("equally long, but have 2 and 1"));
}

// Skewed tokens, short and long, with shared prefixes and zero bytes.
Frame ManyTokens(std::map<std::string, double>& counts) {
  std::mt19937_64 random(2);
  Array tokens("s", {Kind::kText});
  for (int i = 0; i < 40'000; ++i) {
    const uint64_t id = random() % (uint64_t{1} << random() % 20);
    std::string token = id % 3 == 0 ? "https://example.org/" : "";
    for (uint64_t rest = id; rest > 0; rest /= 4) token += "\0a\xff-"[rest % 4];
    tokens.AddText(token);
    ++counts[token];
  }
  return {tokens};
}

TEST(VocabularyTest, AgreesWithSortingAMap) {
  std::map<std::string, double> counts;
  const Frame data = ManyTokens(counts);
  std::vector<std::pair<double, std::string>> expected;
  for (const auto& [token, count] : counts) expected.emplace_back(count, token);
  std::ranges::sort(expected, std::greater());
  for (const int64_t top_k : {3000, 1'000'000}) {
    for (const testing::Layout layout :
         {testing::Layout{15'000, 1024}, {100, 32, true}}) {
      const Frame found =
          Fitted(Vocabulary(kS, {.top_k = top_k}), data, layout);
      ASSERT_EQ(found[0].size(), std::min<size_t>(top_k, expected.size()));
      for (size_t i = 0; i < found[0].size(); ++i) {
        ASSERT_EQ(found[0].Text(i), expected[i].second);
        ASSERT_EQ(found[1].numbers()[i], expected[i].first);
      }
    }
  }
}

TEST(VocabularyTest, ApproximateCountsKeepTheirBound) {
  std::map<std::string, double> counts;
  const Frame data = ManyTokens(counts);
  const Frame found =
      Fitted(ApproximateVocabulary(kS, {.top_k = 1024}), data, {1000, 1000});
  ASSERT_EQ(found[0].size(), 1024);
  // The counters did run out.
  EXPECT_LT(found[1].numbers()[0], counts[std::string(found[0].Text(0))]);
  const double bound = 40'000.0 / 4097;
  for (size_t i = 0; i < found[0].size(); ++i) {
    double& count = counts[std::string(found[0].Text(i))];
    EXPECT_LE(found[1].numbers()[i], count);
    EXPECT_GE(found[1].numbers()[i], count - bound);
    count = 0;
  }
  for (const auto& [token, count] : counts)
    ASSERT_LE(count, found[1].numbers().back() + bound);
}

TEST(VocabularyTest, OutlivesItsDictionaries) {
  const auto node = Vocabulary(kS).internal_node();
  const auto counts = node->reduction.make();
  for (const char* token : {"a long first token", "b", "a long first token"}) {
    const std::string text = token;
    const std::vector<std::string_view> dictionary = {"unused", text, text};
    const std::vector<int32_t> codes = {2, 1, 2};
    const internal::Cells cells = {
        .rows = 3,
        .size = 3,
        .data = dictionary.data(),
        .codes = codes.data(),
        .dictionary_size = 3,
        .dictionary_id = internal::NewDictionaryId()};
    const internal::Cells* column = &cells;
    ASSERT_TRUE(counts->Add({&column, 1}).ok());
  }
  counts->EndChunk();
  Texts warnings;
  const Frame found = node->extraction(*counts, warnings).value();
  EXPECT_EQ(ToString(found[0]), R"(["a long first token", "b"])");
  EXPECT_EQ(ToString(found[1]), "[6, 3]");
}

TEST(PerKeyTest, ReducesWithinEachKey) {
  const Frame data = {X("[1, 0, 3, 7, nan, null]"),
                      S(R"(["b", "a", "b", null, "c", "c"])"),
                      N("[10, 9, 10, -1, 9, null]")};
  EXPECT_EQ(Of(CountPerKey(kS), data), R"(["a", "b", "c"] [1, 2, 2])");
  EXPECT_EQ(Of(CountPerKey(kN), data), "[-1, 9, 10] [1, 2, 2]");
  EXPECT_EQ(Of(MinPerKey(kX, kS), data), R"(["a", "b"] [0, 1])");
  EXPECT_EQ(Of(MaxPerKey(kN, kS), data), R"(["a", "b", "c"] [9, 10, 9])");
  EXPECT_EQ(Of(MeanPerKey(kX, kN), data), "[-1, 9, 10] [7, 0, 2]");
  EXPECT_EQ(Of(VariancePerKey(kX, kS), data), R"(["a", "b"] [0, 1])");
  EXPECT_EQ(Of(MeanPerKey(kXs, kN), {Xs("[[1, 2], [6]]"), N("[5, 5]")}),
            "[5] [3]");
  EXPECT_EQ(Of(MeanPerKey(kX, kNs), {X("[1, 3]"), Ns("[[5, 6], [5]]")}),
            "[5, 6] [2, 1]");
}

TEST(PerKeyTest, VarianceDoesNotCancel) {
  EXPECT_EQ(Of(VariancePerKey(kX, kN),
               {X("[1000000, 1000001, 1000002]"), N("[1, 1, 1]")}),
            "[1] [0.6666667]");
}

TEST(PerKeyTest, DocumentFrequencyCountsARowOnce) {
  EXPECT_EQ(Of(DocumentFrequency(kNs),
               {Ns("[[3, 2, 0, 0, 0], [], [1, 1, null, 0]]")}),
            "[0, 1, 2, 3] [2, 1, 1, 1]");
  EXPECT_EQ(
      Of(DocumentFrequency(kSs), {Ss(R"([["a", "a"], null, ["b", "a"]])")}),
      R"(["a", "b"] [2, 1])");
}

TEST(HistogramTest, CountsFromEachEdgeUp) {
  EXPECT_EQ(Of(Histogram(kX, {0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100}),
               {Counting(10, 99)}),
            "[0, 10, 20, 30, 40, 50, 60, 70, 80, 90] [10, 20, 30, 40, 50, 60, "
            "70, 80, 90, 100] "
            "[0, 10, 10, 10, 10, 10, 10, 10, 10, 10]");
  EXPECT_EQ(Of(Histogram(kX, {0, 1e-9, 2e-9}),
               {X("[-inf, 5e-10, 1e-9, 7, nan, null]")}),
            "[0, 1e-09] [1e-09, 2e-09] [2, 2]");
}

TEST(HistogramTest, SpreadsBinsOverTheFiniteRange) {
  EXPECT_EQ(Of(Histogram(kX, 2), {X("[null, 0, 1, 2, 4, inf]")}),
            "[0, 2] [2, 4] [2, 3]");
  EXPECT_EQ(Of(Histogram(kX, 2), {X("[-1.5e308, 1.5e308]")}),
            "[-1.5e+308, 0] [0, 1.5e+308] [1, 1]");
  EXPECT_EQ(Of(Histogram(kN, 2), {N("[5, 5]")}), "[5, 5] [5, 5] [0, 2]");
  EXPECT_THAT(Of(Histogram(kX, 2), {X("[inf]")}),
              ::testing::StartsWith("[] [] []\nwarning: Histogram(x"));
}

TEST(CovarianceTest, IsCentredAndSkipsIncompleteRows) {
  EXPECT_EQ(Of(Covariance(kNs), {Ns("[[0, 0], [4, 0], [2, -2], [2, 2]]")}),
            "[[2, 0], [0, 2]]");
  EXPECT_EQ(Of(Covariance(kXs),
               {Xs("[[9, nan], [1000000000000, 6], null, [1000000000001, 3], "
                   "[null, 9], [1000000000002, 0]]")}),
            "[[0.6666667, -2], [-2, 6]]");
  EXPECT_EQ(Of(Covariance(kXs), {Xs("[null]")}),
            "[]\nwarning: Covariance(xs): there are no values");
  Array wide("xs", {Kind::kNumber, true});
  for (int i = 0; i < 1025; ++i) wide.AddNumber(i);
  wide.EndList();
  EXPECT_THAT(Of(Covariance(kXs), {wide}),
              HasSubstr("a list has 1025 items, and the limit is 1024"));
}

TEST(CovarianceTest, SpansBlocksOfRows) {
  Array rows("xs", {Kind::kNumber, true});
  for (int i = 0; i < 199; ++i) {
    rows.AddNumber(i);
    rows.AddNumber(-2 * i);
    rows.EndList();
  }
  EXPECT_EQ(Of(Covariance(kXs), {rows}), "[[3300, -6600], [-6600, 13200]]");
}

TEST(PcaTest, GivesColumnsByVarianceWithFixedSigns) {
  const Frame data = {Xs("[[-6, 8], [6, -8], [4, 3], [-4, -3]]")};
  EXPECT_EQ(Of(Pca(kXs, 2), data), "[[-0.6, 0.8], [0.8, 0.6]]");
  EXPECT_EQ(Of(Pca(kXs, 1), {Xs("[[-1, 1], [1, -1]]")}),
            "[[0.7071068], [-0.7071068]]");
  EXPECT_EQ(Of(Pca(kXs, 2), {Xs("[[1, 2, 3]]")}), "[[1, 0], [0, 1], [0, 0]]");
  EXPECT_EQ(Of(Pca(kXs, 3), {Xs("[[7, 7, 1], [7, 7, 2]]")}),
            "[[0, 1, 0], [0, 0, 1], [1, 0, 0]]");
}

TEST(EigenvectorsTest, DiagonalizeMatricesOfAnyRankAndScale) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 60; ++trial) {
    // Eigen works on a matrix of more than 48 rows in blocks.
    const size_t size = trial < 2 ? 52 : 1 + random() % 24;
    const double scale = std::exp((trial % 3 - 1) * 500);
    Square matrix(size, Numbers(size));
    for (size_t rank = 1 + random() % (2 * size); rank > 0; --rank) {
      Numbers row;
      for (size_t i = 0; i < size; ++i)
        row.push_back((random() % 5 - 2.0) * std::exp(trial % 2 * -1.0 * i));
      for (size_t i = 0; i < size * size; ++i)
        matrix[i / size][i % size] += row[i / size] * row[i % size] * scale;
    }
    const Square vectors = internal::analyzers::Eigenvectors(matrix).value();
    const auto dot = [](const Numbers& a, const Numbers& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    double previous = std::numeric_limits<double>::infinity();
    for (size_t i = 0; i < size; ++i) {
      Numbers image;
      for (const Numbers& row : matrix)
        image.push_back(dot(row, vectors[i]) / scale);
      const double value = dot(image, vectors[i]);
      ASSERT_LE(value, std::exchange(previous, value) + 1e-11);
      for (size_t j = 0; j < size; ++j) {
        ASSERT_NEAR(image[j], value * vectors[i][j], 1e-11);
        ASSERT_NEAR(dot(vectors[i], vectors[j]), i == j, 1e-13);
      }
    }
  }
}

// Adds up the length of a text, times that of a list, times a factor.
class Lengths {
 public:
  explicit Lengths(int64_t factor) : factor_(factor) {}

  std::string Name() const { return "Lengths"; }
  std::string Parameters() const { return absl::StrCat(factor_); }
  void Add(std::string_view text, const Numbers& list) {
    total_ += factor_ * static_cast<int64_t>(text.size() * list.size());
  }
  void Merge(const Lengths& later) { total_ += later.total_; }
  std::string Save() const { return absl::StrCat(total_); }
  bool Load(std::string_view bytes) { return absl::SimpleAtoi(bytes, &total_); }
  std::optional<Integers> Result() const {
    if (total_ == 0) return std::nullopt;
    return Integers{factor_, total_};
  }

 private:
  int64_t factor_;
  int64_t total_ = 0;
};

static_assert(CustomAnalyzer<Lengths, std::string, Numbers>);
static_assert(!CustomAnalyzer<Lengths, double, Numbers>);

TEST(CustomTest, TakesWholeRowsAndIsKeyedByItsParameters) {
  const auto lengths = Analyze(Lengths(10), kS, kXs);
  EXPECT_EQ(Of(lengths, {S(R"(["ab", null, "c", "d", "efg"])"),
                         Xs("[[1, 2], [1], [1, nan], null, [0]]")}),
            "[[10, 70]]");
  EXPECT_EQ(Of(lengths, {S("[]"), Xs("[]")}),
            "[null]\nwarning: Lengths(s, xs): it has no result");
  EXPECT_NE(ReductionOf(lengths), ReductionOf(Analyze(Lengths(11), kS, kXs)));
}

TEST(AnalyzersTest, LoadWhatTheySaveAndRefuseLess) {
  const Frame data = {X("[1, 2, null]"),
                      W("[2, 1, 1]"),
                      N("[4, 4, 5]"),
                      S(R"(["a", "a rather long one", "a"])"),
                      Xs("[[1, 2], [3, 7], null]"),
                      Ns("[[1], [1, 2], []]")};
  std::map<std::string, internal::Buffer> buffers;
  for (const Array& array : data)
    internal::View(array, 0, 3, 1, buffers[array.name()]);
  const auto check = [&](const auto& result) {
    const internal::Node& node = *result.internal_node();
    SCOPED_TRACE(node.name);
    std::vector<const internal::Cells*> columns;
    for (const internal::NodePtr& input : node.inputs)
      columns.push_back(&buffers.at(input->name).cells);
    const auto original = node.reduction.make();
    ASSERT_TRUE(original->Add(columns).ok());
    original->EndChunk();
    const std::string bytes = Bytes(*original);
    std::unique_ptr<internal::Accumulator> loaded;
    for (size_t size = 0; size <= bytes.size(); ++size) {
      internal::Decoder in(std::string_view(bytes).substr(0, size));
      loaded = node.reduction.make();
      loaded->Load(in);
      ASSERT_EQ(in.Done(), size == bytes.size());
    }
    Texts warnings;
    EXPECT_EQ(internal::Encode(node.extraction(*loaded, warnings).value()),
              internal::Encode(node.extraction(*original, warnings).value()));
  };
  check(Min(kX));
  check(Sum(kN));
  check(Variance(kX));
  check(ElementwiseMean(kXs));
  check(Quantiles(kX, 2));
  check(Quantiles(kX, kW, 2));
  check(Vocabulary(kS));
  check(ApproximateVocabulary(kN, {1}));
  check(VariancePerKey(kX, kS));
  check(DocumentFrequency(kNs));
  check(Histogram(kX, {0, 2, 4}));
  check(Covariance(kXs));
  check(Analyze(Lengths(1), kS, kXs));
}

}  // namespace
}  // namespace penstock::analysis
