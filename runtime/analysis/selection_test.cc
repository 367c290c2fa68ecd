// Dropping and splitting rows, choosing outputs, and serving floats.

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/floats.h"
#include "penstock/runtime/analysis/row.h"
#include "penstock/runtime/analysis/row_origin.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

using testing::Data;
using testing::InMemory;
using testing::Transformed;

std::vector<std::string> NamesOf(std::span<const Field> fields) {
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

TEST(DropRowsTest, NoAnalyzerSeesADroppedRowAndNullDropsNone) {
  const auto function = [](Inputs& in, Outputs& out) {
    const auto x = in.Number("x");
    out.Add("centred", x - Mean(x));
    out.Add("rows", RowCount(x));
    out.Add("id", VocabularyId(in.Text("t")));
    out.Add("words", in.Get<std::vector<std::string>>("words"));
    out.DropRows(x < 0);
  };
  EXPECT_EQ(
      Transformed(
          function,
          {Data<double>("x", "[-50, 1, -9, null, 3, -1]"),
           Data<std::string>("t", R"(["z", "a", "z", "b", "a", "z"])"),
           Data<std::vector<std::string>>(
               "words", R"([["p"], ["q", null], [], null, ["r"], ["s"]])")}),
      "centred: [-1, null, 1]\nrows: [3, 3, 3]\nid: [0, 1, 0]\n"
      R"(words: [["q", null], null, ["r"]])");
}

TEST(DropRowsTest, NoLaterMapperFailsOnADroppedRow) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.DropRows(in.Text("t") == "?");
    const auto n = ToInteger(in.Text("t"));
    out.DropRows(n > 5);
    out.Add("n", n + Sum(n));
  };
  EXPECT_EQ(Transformed(function,
                        {Data<std::string>("t", R"(["1", "?", "9", "2"])")}),
            "n: [4, 5]");
}

void WithoutOutliers(Inputs& in, Outputs& out) {
  const auto x = in.Number("x");
  out.DropRows(x < 0);
  out.DropRows(x > Mean(x));
  out.Add("x", x - Mean(x));
}

TEST(DropRowsTest, TheAnalyzersOfAConditionSeeWhatEarlierOnesLeave) {
  // The condition's mean is 8, and the output's is 2.
  EXPECT_EQ(
      Transformed(WithoutOutliers, {Data<double>("x", "[-100, 1, 20, 3]")}),
      "x: [-1, 1]");
  const Plan plan = Plan::Of(WithoutOutliers).value();
  ASSERT_EQ(plan.phases().size(), 2);
  EXPECT_EQ(plan.phases()[0].drops.size(), 1);
  EXPECT_EQ(plan.phases()[1].drops.size(), 2);
  EXPECT_THAT(plan.ToText(), HasSubstr("  drop     Less(x, 0)\n"));
}

TEST(DropRowsTest, DroppingEveryRowWarns) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.DropRows(true);
    out.Add("x", Mean(in.Number("x")));
  };
  EXPECT_THAT(Transformed(function, {Data<double>("x", "[1, 2]")}),
              HasSubstr("x: []\nwarning: Mean(x)"));
}

TEST(DropRowsTest, TheCacheTellsConditionsApart) {
  const Dataset data = InMemory({Data<double>("x", "[1, 2, 4]")});
  const FitOptions options = {.cache = ::testing::TempDir() + "drop-cache"};
  const auto plan = [](std::optional<double> least) {
    return Plan::Of([&](Inputs& in, Outputs& out) {
             if (least) out.DropRows(in.Number("x") < *least);
             out.Keep("sum", Sum(in.Number("x")));
           })
        .value();
  };
  const auto sum = [&](std::optional<double> least) {
    return ToString(Fit(plan(least), {data}, options)->Kept("sum")->front());
  };
  EXPECT_EQ(sum(2), "[6]");
  EXPECT_EQ(sum(std::nullopt), "[7]");
  EXPECT_EQ(sum(3), "[4]");
  EXPECT_THAT(DatasetsToRead(plan(2), {data}, options).value(),
              ::testing::IsEmpty());
  EXPECT_EQ(sum(2), "[6]");
}

TEST(DropRowsTest, TheCacheKeepsNothingThatAUsersFunctionChose) {
  static double least = 0;
  static const RowFunction kSmall("Small", 1,
                                  [](double x) { return x < least; });
  const auto function = [](Inputs& in, Outputs& out) {
    out.DropRows(kSmall(in.Number("x")));
    out.Keep("sum", Sum(in.Number("x")));
  };
  for (const double edited : {2, 3}) {
    least = edited;
    const auto fitted =
        Fit(function, {InMemory({Data<double>("x", "[1, 2, 4]")})},
            {.cache = ::testing::TempDir() + "custom-cache"});
    EXPECT_EQ(fitted->Kept("sum")->front().numbers()[0], edited == 2 ? 6 : 4);
  }
}

void Labelled(Inputs& in, Outputs& out) {
  out.DropRows(in.Number("y") < 0);
  out.Add("a", in.Number("x") + 1);
  out.Add("b", in.Number("z") + 2);
  out.Add("label", in.Number("y"));
}

TEST(DropRowsTest, ARowSaysThatItWasDroppedAndHasNoResults) {
  Row row(Fit(Labelled, {}).value());
  for (const double y : {1, -1, 2}) {
    row.Set("x", 1);
    row.Set("y", y);
    row.Set("z", 1);
    ASSERT_EQ(row.Run(), absl::OkStatus());
    EXPECT_EQ(row.dropped(), y < 0);
    if (y < 0) {
      EXPECT_THAT(row.Get<double>("a").status().message(),
                  HasSubstr("dropped the row"));
    } else {
      EXPECT_EQ(row.Get<double>("label").value(), y);
    }
  }
}

TEST(SelectTest, ReadsOnlyWhatIsNeeded) {
  const FittedTransform all = Fit(Labelled, {}).value();
  const FittedTransform some = all.Select({.only = {"b", "a"}}).value();
  EXPECT_THAT(NamesOf(some.outputs()), ElementsAre("b", "a"));
  EXPECT_THAT(NamesOf(some.inputs()), ElementsAre("z", "x", "y"));

  const FittedTransform serving =
      FittedTransform::FromBytes(
          all.Select({.without = {"label"}, .all_rows = true})->ToBytes())
          .value();
  EXPECT_THAT(NamesOf(serving.inputs()), ElementsAre("x", "z"));
}

TEST(SelectTest, AnUnsetInputNamesTheWayOut) {
  Row row(Fit(Labelled, {}).value());
  row.Set("x", 1);
  row.Set("z", 1);
  EXPECT_THAT(row.Run().message(),
              HasSubstr("to do without 'y', leave out the output 'label' "
                        "(--without) and drop no rows (--all-rows)"));
}

TEST(SelectTest, RefusesWhatTheTransformLacks) {
  const auto error = [](const Selection& selection) {
    return std::string(Fit(Labelled, {})->Select(selection).status().message());
  };
  EXPECT_THAT(error({.without = {"lable"}}), HasSubstr("did you mean 'label'"));
  EXPECT_THAT(error({.only = {"a", "a"}}), HasSubstr("chosen twice"));
  EXPECT_THAT(error({.only = {"a"}, .without = {"a"}}),
              HasSubstr("leaves no output"));
  EXPECT_THAT(error({.part = "test"}), HasSubstr("has no part 'test'"));
}

template <typename Key>
void SplitBy(Inputs& in, Outputs& out) {
  out.SplitRows(in.Get<Key>("id"),
                {{"train", 0.7}, {"valid", 0.1}, {"test", 0.2}});
  out.Add("n", in.Integer("n"));
  out.Keep("sum", Sum(in.Integer("n")));
}

// Returns the values of the first output in a part.
std::vector<int64_t> RowsOf(const FittedTransform& fitted, const Dataset& data,
                            const std::string& part) {
  const FittedTransform loaded =
      FittedTransform::FromBytes(fitted.Select({.part = part})->ToBytes())
          .value();
  const Frame frame = testing::Apply(loaded, data).value();
  return {frame[0].integers().begin(), frame[0].integers().end()};
}

TEST(SplitRowsTest, FitsOnTheFirstPartAndGivesEachRowToOnePart) {
  constexpr int kRows = 10'000;
  Frame numbered = {Array("id", {Kind::kInteger}),
                    Array("n", {Kind::kInteger})};
  Frame named = {Array("id", {Kind::kText}), Array("n", {Kind::kInteger})};
  for (int n = 0; n < kRows; ++n) {
    numbered[0].AddInteger(n);
    numbered[1].AddInteger(n);
    named[0].AddText(absl::StrCat(n));
    named[1].AddInteger(n);
  }
  const Dataset by_number = InMemory(numbered, {3000, 1000});
  const Dataset by_text = InMemory(named, {700, 100, true});
  const FittedTransform fitted = Fit(SplitBy<int64_t>, {by_number}).value();
  const FittedTransform other = Fit(SplitBy<std::string>, {by_text}).value();
  EXPECT_THAT(fitted.parts(), ElementsAre("train", "valid", "test"));
  EXPECT_THAT(NamesOf(fitted.inputs()), ElementsAre("n"));

  std::vector<int> seen(kRows);
  for (const std::string& part : fitted.parts()) {
    const std::vector<int64_t> rows = RowsOf(fitted, by_number, part);
    EXPECT_EQ(rows, RowsOf(other, by_text, part));
    for (const int64_t row : rows) ++seen[row];
  }
  EXPECT_THAT(seen, ::testing::Each(1));
  EXPECT_NEAR(RowsOf(fitted, by_number, "test").size(), 2000, 150);
  int64_t sum = 0;
  for (const int64_t n : RowsOf(fitted, by_number, "train")) sum += n;
  EXPECT_EQ(fitted.Kept("sum")->front().integers()[0], sum);
}

TEST(SplitRowsTest, ANullKeyGoesWithTheEmptyText) {
  const Dataset data = InMemory(
      {Data<std::string>("id", R"([null, ""])"), Data<int64_t>("n", "[0, 1]")});
  const FittedTransform fitted = Fit(SplitBy<std::string>, {data}).value();
  std::vector<size_t> sizes;
  for (const std::string& part : fitted.parts())
    sizes.push_back(RowsOf(fitted, data, part).size());
  EXPECT_THAT(sizes, ::testing::UnorderedElementsAre(0, 0, 2));
}

TEST(SplitRowsTest, ALaterPartIsNewToATargetEncoding) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.SplitRows(in.Text("k"), {{"train", 0.999}, {"test", 0.001}});
    out.Add("e",
            TargetEncode(in.Text("k"), in.Number("y"), in.Integer("fold")));
  };
  const Dataset data =
      InMemory({Data<std::string>("k", R"(["a", "a"])"),
                Data<double>("y", "[1, 3]"), Data<int64_t>("fold", "[0, 1]")});
  const FittedTransform fitted =
      ForTrainingRows(Fit(function, {data}).value()).value();
  EXPECT_THAT(NamesOf(fitted.Select({.part = "train"})->inputs()),
              ElementsAre("k", "fold"));
  EXPECT_THAT(NamesOf(fitted.Select({.part = "test"})->inputs()),
              ElementsAre("k"));
}

TEST(SplitRowsTest, NamesAMistake) {
  const auto error = [](const std::vector<SplitPart>& parts,
                        bool analyzed = false, int calls = 1) {
    const auto function = [&](Inputs& in, Outputs& out) {
      const auto id = in.Integer("id");
      for (int i = 0; i < calls; ++i)
        out.SplitRows(analyzed ? id - Min(id) : id, parts);
      out.Add("id", id);
    };
    return std::string(Plan::Of(function).status().message());
  };
  EXPECT_THAT(error({{"a", 80}, {"b", 20}}), HasSubstr("add up to 100, not 1"));
  EXPECT_THAT(error({{"a", 1}, {"b", 0}}), HasSubstr("'b' must be above 0"));
  EXPECT_THAT(error({{"a", 1}}), HasSubstr("two parts or more"));
  EXPECT_THAT(error({{"a", 0.5}, {"a", 0.5}}), HasSubstr("used twice"));
  EXPECT_THAT(error({{"a", 0.5}, {"b", 0.5}}, true), HasSubstr("no analyzer"));
  EXPECT_THAT(error({{"a", 0.5}, {"b", 0.5}}, false, 2),
              HasSubstr("only once"));
}

void Flat(Inputs& in, Outputs& out) {
  out.Add("x[<1]", in.Number("x"));
  out.Add("hot", OneHot(in.Integer("n") % 2));
  out.Add("n", in.Integer("n"));
  out.Add("big", in.Number("x") > 1);
}

TEST(FloatColumnsTest, FillsARowAndManglesNothing) {
  const FittedTransform fitted = Fit(Flat, {}).value();
  const FloatColumns columns = FloatColumns::Of(fitted).value();
  EXPECT_THAT(columns.names(),
              ElementsAre("x__1_", "hot_0", "hot_1", "n", "big"));
  Row row(fitted);
  std::vector<float> floats(5);
  const auto fill = [&](double x, std::optional<int64_t> n) {
    row.Set("x", x);
    row.Set("n", n);
    EXPECT_EQ(row.Run(), absl::OkStatus());
    return std::string(columns.Fill(row, floats).message());
  };
  EXPECT_THAT(columns.Fill(row, floats).message(), HasSubstr("no result"));
  EXPECT_EQ(fill(1.1, int64_t{1} << 40), "");
  EXPECT_THAT(floats, ElementsAre(1.1F, 1, 0, 0x1p40F, 1));
  EXPECT_EQ(fill(0, std::nullopt), "");
  EXPECT_THAT(floats, ElementsAre(0, IsNan(), IsNan(), IsNan(), 0));
  EXPECT_THAT(columns.Fill(row, std::span(floats).first(4)).message(),
              HasSubstr("has 5 floats, not 4"));

  EXPECT_THAT(fill(0, 16'777'217),
              HasSubstr("output 'n': float32 cannot hold 16777217 exactly"));
  EXPECT_THAT(fill(0, std::numeric_limits<int64_t>::max()),
              HasSubstr("exactly"));
  EXPECT_THAT(fill(1e39, 0), HasSubstr("cannot hold 1e+39"));
  EXPECT_THAT(fill(-INFINITY, 0), HasSubstr("cannot hold -inf"));
}

TEST(FloatColumnsTest, RefusesOutputsThatMakeNoColumns) {
  const auto all = [](Inputs& in, Outputs& out) {
    out.Add("text", in.Text("t"));
    out.Add("ragged", in.Numbers("v"));
    out.Add("v", Pad(in.Numbers("v"), 2, 0.0));
    out.Add("v_1", in.Number("x"));
  };
  const auto error = [&](const std::vector<std::string>& outputs) {
    return std::string(FloatColumns::Of(Fit(all, {})->Select({outputs}).value())
                           .status()
                           .message());
  };
  EXPECT_THAT(error({"text"}), HasSubstr("'text': its type, text, has no"));
  EXPECT_THAT(error({"ragged"}), HasSubstr("no fixed width"));
  EXPECT_THAT(error({"v", "v_1"}), HasSubstr("both give the column 'v_1'"));
}

}  // namespace
}  // namespace penstock::analysis
