#include "penstock/runtime/analysis/mappers.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/unicode.h"
#include "penstock/runtime/analysis/testing/frames.h"
#include "penstock/runtime/analysis/types.h"
#include "re2/re2.h"

namespace penstock::analysis {
namespace {

using ::testing::HasSubstr;
using Numbers = std::vector<double>;
using Integers = std::vector<int64_t>;
using Text = std::string;
using Texts = std::vector<Text>;

template <typename A, typename B>
concept Adds = requires(A a, B b) { a + b; };
template <typename A, typename B>
concept Compares = requires(A a, B b) { a == b; };
template <typename A, typename B>
concept Pads = requires(A a, B b) { Pad(a, 2, b); };
static_assert(Adds<Column<double>, int> && !Adds<Column<double>, bool> &&
              !Adds<Column<Text>, Column<Text>>);
static_assert(Compares<const char*, Column<Text>> &&
              !Compares<Column<Text>, int> && !Compares<Column<int64_t>, char>);
static_assert(Pads<Column<Numbers>, int> && !Pads<Column<Integers>, double>);

class MappersTest : public ::testing::Test {
 protected:
  template <typename T>
  Column<T> Given(std::string_view rows) {
    const std::string name(1, static_cast<char>('a' + data_.size()));
    data_.push_back(testing::Data<T>(name, rows));
    return Inputs().Get<T>(name);
  }

  template <typename T>
  std::string Of(const Column<T>& column) {
    return Values(column.internal_node());
  }
  template <typename T>
  Shape ShapeOf(const Column<T>& column) {
    const absl::StatusOr<FittedTransform> fitted =
        Fit([&](Inputs&, Outputs& out) { out.Add("y", column); },
            {testing::InMemory(data_)});
    if (fitted.ok()) return fitted->outputs()[0].shape;
    ADD_FAILURE() << fitted.status();
    return {};
  }

 private:
  // Outputs keeps only the node, so any T will do.
  std::string Values(const internal::NodePtr& node) {
    const std::string text = testing::Transformed(
        [&](Inputs&, Outputs& out) { out.Add("y", Column<double>(node)); },
        data_);
    return std::string(absl::StripPrefix(text, "y: "));
  }

  Frame data_;
};

TEST_F(MappersTest, CalculatesWithNumbers) {
  const auto x = Given<double>("[6, -7, nan, null, 1]");
  const auto y = Given<double>("[4, 2, 1, 1, null]");
  EXPECT_EQ(Of(x + y), "[10, -5, nan, null, null]");
  EXPECT_EQ(Of(x - 1), "[5, -8, nan, null, 0]");
  EXPECT_EQ(Of(1 - x), "[-5, 8, nan, null, 0]");
  EXPECT_EQ(Of(-x * y), "[-24, 14, nan, null, null]");
  EXPECT_EQ(Of(x / 0), "[inf, -inf, nan, null, inf]");
  EXPECT_EQ(Of(x % 4), "[2, 1, nan, null, 1]");
  EXPECT_EQ(Of(x + Null<double>()), "[null, null, null, null, null]");
  EXPECT_EQ(Of(Least(y, x)), "[4, -7, nan, null, null]");
  EXPECT_EQ(Of(Greatest(x, y)), "[6, 2, nan, null, null]");
  EXPECT_EQ(Of(Clip(x, 0, 2.5)), "[2.5, 0, nan, null, 1]");
  EXPECT_EQ(Of(Pow(x, 0)), "[1, 1, nan, null, 1]");
}

TEST_F(MappersTest, KeepsIntegersExact) {
  const auto n = Given<int64_t>("[9007199254740993, -7, 7, null]");
  const auto d = Given<int64_t>("[1, 2, 0, 1]");
  EXPECT_EQ(Of(n + 2), "[9007199254740995, -5, 9, null]");
  EXPECT_EQ(Of(Abs(n) * d), "[9007199254740993, 14, 0, null]");
  EXPECT_EQ(Of(n == 9007199254740992), "[false, false, false, null]");
  EXPECT_EQ(Of(n % d), "[0, 1, null, null]");
  EXPECT_EQ(Of(n % -2), "[-1, -1, -1, null]");
  EXPECT_EQ(Of(FloorDivide(n, d)), "[9007199254740993, -4, null, null]");
  EXPECT_EQ(Of(d / 4), "[0.25, 0.5, 0, 0.25]");
  EXPECT_EQ(Of(d + 0.5), "[1.5, 2.5, 0.5, 1.5]");
}

TEST_F(MappersTest, RefusesOverflowButNotUnderANull) {
  const auto least = Given<int64_t>("[-9223372036854775808]");
  for (const auto& column : {least - 1, least + least, least * 2, -least,
                             Abs(least), FloorDivide(least, -1)}) {
    EXPECT_THAT(Of(column), HasSubstr("does not fit in a 64-bit integer"));
  }
  EXPECT_EQ(Of(least % -1), "[0]");
  EXPECT_EQ(Of(Given<int64_t>("[null]") - least), "[null]");
  EXPECT_THAT(Of(least + UINT64_MAX),
              HasSubstr("18446744073709551615 does not fit"));
}

TEST_F(MappersTest, HasTheUsualMaths) {
  const auto x = Given<double>("[4, 0, -1]");
  EXPECT_EQ(Of(Sqrt(x)), "[2, 0, nan]");
  EXPECT_EQ(Of(Log(x)), "[1.386294, -inf, nan]");
  EXPECT_EQ(Of(Log1p(x)), "[1.609438, 0, -inf]");
  EXPECT_EQ(Of(Log2(x)), "[2, -inf, nan]");
  EXPECT_EQ(Of(Log10(x)), "[0.60206, -inf, nan]");
  EXPECT_EQ(Of(Exp(x)), "[54.59815, 1, 0.3678794]");
  EXPECT_EQ(Of(Pow(2, x)), "[16, 1, 0.5]");
  EXPECT_EQ(Of(Sin(x)), "[-0.7568025, 0, -0.841471]");
  EXPECT_EQ(Of(Cos(x)), "[-0.6536436, 1, 0.5403023]");
  EXPECT_EQ(Of(Tanh(x)), "[0.9993293, 0, -0.7615942]");
  EXPECT_EQ(Of(Sigmoid(x)), "[0.9820138, 0.5, 0.2689414]");
  EXPECT_EQ(Of(Sigmoid(x * 1000)), "[1, 0.5, 0]");
  const auto half = Given<double>("[2.5, 3.5, -1.5]");
  EXPECT_EQ(Of(Floor(half)), "[2, 3, -2]");
  EXPECT_EQ(Of(Ceil(half)), "[3, 4, -1]");
  EXPECT_EQ(Of(Round(half)), "[2, 4, -2]");
}

TEST_F(MappersTest, Compares) {
  const auto x = Given<double>("[1, 2, nan, null]");
  EXPECT_EQ(Of(x < 2), "[true, false, false, null]");
  EXPECT_EQ(Of(x <= 2), "[true, true, false, null]");
  EXPECT_EQ(Of(x > 1), "[false, true, false, null]");
  EXPECT_EQ(Of(1 >= x), "[true, false, false, null]");
  EXPECT_EQ(Of(x != 2), "[true, false, true, null]");
  const auto text = Given<Text>(R"(["a", "z", "é", null])");
  EXPECT_EQ(Of("z" == text), "[false, true, false, null]");
  EXPECT_EQ(Of(text > Text("z")), "[false, false, true, null]");
}

TEST_F(MappersTest, HasTheLogicOfSql) {
  const auto a =
      Given<bool>("[true, true, true, false, false, false, null, null, null]");
  const auto b =
      Given<bool>("[true, false, null, true, false, null, true, false, null]");
  EXPECT_EQ(Of(a && b),
            "[true, false, null, false, false, false, null, false, null]");
  EXPECT_EQ(Of(a || b),
            "[true, true, true, true, false, null, true, null, null]");
  EXPECT_EQ(Of(!a),
            "[false, false, false, true, true, true, null, null, null]");
}

TEST_F(MappersTest, SelectsAndFills) {
  const auto x = Given<double>("[1, nan, null, inf]");
  const auto flag = Given<bool>("[true, null, false, false]");
  const auto text = Given<Text>(R"([null, "a", null, "b"])");
  EXPECT_EQ(Of(Where(flag, x, 0)), "[1, null, 0, 0]");
  EXPECT_EQ(Of(Where(flag, "yes", text)), R"(["yes", null, null, "b"])");
  EXPECT_EQ(Of(Where(IsNan(x), Null<double>(), x)), "[1, null, null, inf]");
  EXPECT_EQ(Of(FillNull(x, 9)), "[1, nan, 9, inf]");
  EXPECT_EQ(Of(FillNull(flag, true)), "[true, true, false, false]");
  EXPECT_EQ(Of(Upper(FillNull(text, "x"))), R"(["X", "A", "X", "B"])");
  EXPECT_EQ(Of(FillNull(text, ToText(x))), R"(["1", "a", null, "b"])");
  EXPECT_EQ(Of(IsNull(x)), "[false, false, true, false]");
  EXPECT_EQ(Of(IsFinite(x)), "[true, false, null, false]");
}

TEST_F(MappersTest, WorksItemByItem) {
  const auto a = Given<Numbers>("[[1, null], [], null, [3], [4, 5]]");
  const auto b = Given<Integers>("[[10, 20], [], [1], [30], null]");
  const auto x = Given<double>("[2, 2, 2, null, 3]");
  EXPECT_EQ(Of(10 - a), "[[9, null], [], null, [7], [6, 5]]");
  EXPECT_EQ(Of(x * a), "[[2, null], [], null, [null], [12, 15]]");
  EXPECT_EQ(Of(a + b), "[[11, null], [], null, [33], null]");
  EXPECT_EQ(Of(FillNull(a, 0)), "[[1, 0], [], null, [3], [4, 5]]");
  EXPECT_EQ(Of(FillNull(x, a)), "[[2, 2], [], null, [3], [3, 3]]");
  EXPECT_EQ(Of(Where(a > 3, "big", "small")),
            R"([["small", null], [], null, ["small"], ["big", "big"]])");
  EXPECT_EQ(Of(Concat(ToText(x), ":", ToText(b))),
            R"([["2:10", "2:20"], [], ["2:1"], [null], null])");
  EXPECT_THAT(Of(a + List({x, x})),
              HasSubstr("a row has lists of 0 and 2 items"));
}

TEST_F(MappersTest, Converts) {
  const auto x = Given<double>("[-2.7, 1000000, nan, 1e-5]");
  EXPECT_EQ(Of(ToInteger(x)), "[-2, 1000000, null, 0]");
  EXPECT_THAT(Of(ToInteger(x * 1e13)), HasSubstr("does not fit"));
  EXPECT_EQ(Of(ToText(x)), R"(["-2.7", "1000000", "nan", "1e-05"])");
  EXPECT_EQ(Of(ToNumber(x > 0)), "[0, 1, 0, 1]");
  EXPECT_EQ(Of(ToText(x > 0)), R"(["false", "true", "false", "true"])");
  EXPECT_EQ(Of(ToNumber(Given<Text>(R"([" 1.5", "-2e3", null, "+7"])"))),
            "[1.5, -2000, null, 7]");
  const auto dirty = Given<Text>(R"(["12", "1,5", "", "1.5"])");
  EXPECT_THAT(Of(ToNumber(dirty)), HasSubstr(R"("1,5" is not a number)"));
  EXPECT_EQ(Of(ToInteger(dirty, {.invalid_is_null = true})),
            "[12, null, null, null]");
}

TEST_F(MappersTest, ReadsTextAsUnicode) {
  const auto text = Given<Text>("[\"\u00a0Été Ⱥß\u3000\", \"\", null]");
  const auto word = Strip(text);
  EXPECT_EQ(Of(Lower(word)), R"(["été ⱥß", "", null])");
  EXPECT_EQ(Of(Upper(word)), R"(["ÉTÉ Ⱥß", "", null])");
  EXPECT_EQ(Of(TextLength(text)), "[8, 0, null]");
  EXPECT_EQ(Of(Substring(word, 1, 2)), R"(["té", "", null])");
  EXPECT_EQ(Of(Substring(word, -2)), R"(["Ⱥß", "", null])");
  EXPECT_EQ(Of(Substring(word, INT64_MIN, 1)), R"(["É", "", null])");
  EXPECT_EQ(Of(Split(text)), R"([["Été", "Ⱥß"], [], null])");
}

TEST_F(MappersTest, LeavesBytesThatAreNotUtf8) {
  // Latin-1, an overlong 'A', a surrogate, and a character cut short.
  const auto text = Given<Text>("[\"Z\xc9Z\xc1\x81\xed\xa0\x80\xe2\x82\"]");
  EXPECT_EQ(Of(Lower(text) == "z\xc9z\xc1\x81\xed\xa0\x80\xe2\x82"), "[true]");
  EXPECT_EQ(Of(TextLength(text)), "[10]");
}

TEST(UnicodeTest, ChangesCaseAsRe2Does) {
  internal::TextArena arena;
  int changed = 0;
  // All two-byte characters: Latin, Greek, Cyrillic and Armenian.
  for (int point = 0x80; point < 0x800; ++point) {
    const Text text = {static_cast<char>(0xc0 | point >> 6),
                       static_cast<char>(0x80 | (point & 0x3f))};
    // Case folding keeps Turkish's two letters apart from i.
    if (text == "İ" || text == "ı") continue;
    for (const auto other : {internal::InLowerCase(text, arena),
                             internal::InUpperCase(text, arena)}) {
      if (other == text) continue;
      ++changed;
      EXPECT_TRUE(RE2::FullMatch(other, absl::StrCat("(?i)", text))) << text;
    }
  }
  EXPECT_GT(changed, 900);
  EXPECT_EQ(internal::InUpperCase("ḁⓐ𐐨ᾳ", arena), "ḀⒶ𐐀ᾼ");
}

TEST_F(MappersTest, SearchesAndReplaces) {
  const auto text = Given<Text>(R"(["a.b.c", "né 42-7", "", null])");
  EXPECT_EQ(Of(Contains(text, ".")), "[true, false, false, null]");
  EXPECT_EQ(Of(StartsWith(text, "n")), "[false, true, false, null]");
  EXPECT_EQ(Of(EndsWith(text, "c")), "[true, false, false, null]");
  EXPECT_EQ(Of(Replace(text, ".", "::")),
            R"(["a::b::c", "né 42-7", "", null])");
  EXPECT_EQ(Of(Matches(text, "^n. ")), "[false, true, false, null]");
  EXPECT_EQ(Of(Extract(text, R"(\d+)")), R"([null, "42", null, null])");
  EXPECT_EQ(Of(Extract(text, R"(-(\d)|b)")), R"([null, "7", null, null])");
  EXPECT_EQ(Of(Extract(text, "a?")), R"(["a", "", "", null])");
  EXPECT_EQ(Of(ReplaceMatches(text, R"((\d+)-(\d+))", R"(\2/\1)")),
            R"(["a.b.c", "né 7/42", "", null])");
  EXPECT_EQ(Of(Split(text, ".")),
            R"([["a", "b", "c"], ["né 42-7"], [], null])");
  EXPECT_EQ(Of(Split(text, "c")), R"([["a.b.", ""], ["né 42-7"], [], null])");
}

// The values are those of Python's xxhash.xxh3_64_intdigest.
TEST_F(MappersTest, HashesWithXxh3) {
  const auto text = Given<Text>(R"(["Car", "Bus", "Tree", "", null])");
  EXPECT_EQ(Of(HashBucket(text, 11)), "[0, 6, 0, 0, null]");
  EXPECT_EQ(Of(HashBucket(text, 1'000'003, {.seed = 123})),
            "[97016, 206958, 947460, 994284, null]");
  EXPECT_EQ(Of(HashBucket(Given<int64_t>("[-1, 0, 42, 7, null]"), 1000)),
            "[903, 133, 473, 674, null]");
}

TEST_F(MappersTest, MakesNGrams) {
  const auto tokens =
      Given<Texts>(R"([["a", "b", "c"], ["a", null, "a"], ["z"], null])");
  EXPECT_EQ(
      Of(NGrams(tokens, {1, 2, "_"})),
      R"([["a", "a_b", "b", "b_c", "c"], ["a", "a_a", "a"], ["z"], null])");
  EXPECT_EQ(Of(NGrams(tokens, {2, 3})),
            R"([["a b", "a b c", "b c"], ["a a"], [], null])");
  EXPECT_EQ(Of(BagOfWords(tokens)), R"([["a", "b", "c"], ["a"], ["z"], null])");
  EXPECT_EQ(Of(Join(tokens, "+")), R"(["a+b+c", "a+a", "z", null])");
}

TEST_F(MappersTest, SummarizesLists) {
  const auto n = Given<Integers>("[[3, null, -1, 4], [], null]");
  EXPECT_EQ(Of(Length(n)), "[4, 0, null]");
  EXPECT_EQ(Of(ListSum(n)), "[6, 0, null]");
  EXPECT_EQ(Of(ListMean(n)), "[2, null, null]");
  EXPECT_EQ(Of(ListMin(n)), "[-1, null, null]");
  EXPECT_EQ(Of(ListMax(n)), "[4, null, null]");
  EXPECT_EQ(Of(ItemAt(n, -1)), "[4, null, null]");
  EXPECT_EQ(Of(ItemAt(n, 1)), "[null, null, null]");
  EXPECT_EQ(Of(ItemAt(n, Length(n) - 2)), "[-1, null, null]");
  EXPECT_EQ(Of(ListMax(Given<Numbers>("[[1, nan, 2], [nan, 1], [-2, -1]]"))),
            "[nan, nan, -1]");
  EXPECT_THAT(Of(ListSum(n * (INT64_MAX / 4))), HasSubstr("does not fit"));
}

TEST_F(MappersTest, BuildsLists) {
  const auto list = Given<Numbers>("[[0, nan, -0, nan], [null], null]");
  const auto x = Given<double>("[1, null, 3]");
  EXPECT_EQ(Of(Distinct(list)), "[[0, nan], [], null]");
  EXPECT_EQ(Of(List({x, x * 2})), "[[1, 2], [null, null], [3, 6]]");
  EXPECT_EQ(Of(List({List({x}), Distinct(list)})),
            "[[1, 0, nan], [null], null]");
  EXPECT_EQ(Of(Pad(list, 2, 7, {.truncate = true})),
            "[[0, nan], [null, 7], null]");
  EXPECT_EQ(Of(Pad(OrEmpty(Distinct(list)), 2)), "[[0, nan], [0, 0], [0, 0]]");
  EXPECT_THAT(Of(Pad(list, 2)),
              HasSubstr("a list has 4 items, more than the width of 2"));
}

TEST_F(MappersTest, EncodesIds) {
  const auto id = Given<int64_t>("[2, -1, null]");
  EXPECT_EQ(Of(OneHot(id, 3)), "[[0, 0, 1], [0, 0, 0], null]");
  EXPECT_EQ(Of(MultiHot(Given<Integers>("[[2, 0, 2], [null], null]"), 3)),
            "[[1, 0, 1], [0, 0, 0], null]");
  EXPECT_THAT(Of(OneHot(id, 2)),
              HasSubstr("the id 2 is not below the width of 2"));
  EXPECT_THAT(Of(OneHot(id)), HasSubstr("so it needs a width"));
}

TEST_F(MappersTest, CarriesWidthsAndRanges) {
  const auto text = Given<Text>(R"(["a"])");
  const auto n = Given<int64_t>("[1]");
  const auto id = HashBucket(text, 5);
  EXPECT_EQ(ShapeOf(FillNull(id, -1)), (Shape{.min_id = -1, .max_id = 4}));
  EXPECT_EQ(ShapeOf(id + 1), Shape{});
  EXPECT_EQ(ShapeOf(Pad(HashBucket(Split(text), 5), 3, 5)), (Shape{3, 0, 5}));
  EXPECT_EQ(ShapeOf(MultiHot(Distinct(HashBucket(Split(text), 5)))).width, 5);
  EXPECT_EQ(ShapeOf(List({OneHot(id) * 2, OneHot(n % 7), OneHot(Clip(n, 0, 9)),
                          OneHot(ToInteger(n > 0))}))
                .width,
            5 + 7 + 10 + 2);
}

TEST_F(MappersTest, NamesBadOptions) {
  const auto text = Given<Text>("[]");
  EXPECT_THAT(Of(Matches(text, "(")),
              HasSubstr("Matches(a): the pattern is not valid: missing )"));
  EXPECT_THAT(Of(ReplaceMatches(text, "a", R"(\1)")),
              HasSubstr("the rewrite is not valid"));
  EXPECT_THAT(Of(Replace(text, "", "x")),
              HasSubstr("the text to replace is empty"));
  EXPECT_THAT(Of(Split(text, "")), HasSubstr("the separator is empty"));
  EXPECT_THAT(Of(Substring(text, 0, -1)), HasSubstr("at least 0, not -1"));
  EXPECT_THAT(Of(HashBucket(text, 0)), HasSubstr("at least 1, not 0"));
  EXPECT_THAT(Of(NGrams(Split(text), {.min = 2})),
              HasSubstr("min is 2 and max is 1"));
  EXPECT_THAT(Of(Pad(Split(text), -1)), HasSubstr("from 0 to 65536, not -1"));
  EXPECT_THAT(Of(OneHot(HashBucket(text, INT64_MAX))),
              HasSubstr("from 0 to 65536"));
  EXPECT_THAT(Of(Clip(TextLength(text), 2, 1)),
              HasSubstr("the low bound is above the high one"));
  EXPECT_THAT(Of(List(std::vector<Column<double>>())),
              HasSubstr("at least one column"));
}

// A stored transform can name any kernel with any operands.
TEST(KernelsTest, RefuseCallsWithoutOperands) {
  for (const auto& [name, factory] : internal::AllKernels()) {
    for (const bool list : {false, true}) {
      EXPECT_FALSE(factory({.type = {Kind::kInteger, list}}).ok()) << name;
    }
  }
}

}  // namespace
}  // namespace penstock::analysis
