#include "penstock/runtime/analysis/plan.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/graph/node.h"

namespace penstock::analysis {
namespace {

using ::testing::HasSubstr;
using ::testing::SizeIs;

std::string ErrorOf(const Function& function) {
  return std::string(Plan::Of(function).status().message());
}

size_t PhasesOf(std::function<Column<double>(Column<double>)> make) {
  return Plan::Of([&](Inputs& in, Outputs& out) {
           out.Add("y", make(in.Number("x")));
         })
      ->phases()
      .size();
}

TEST(PlanTest, PrintsPhasesWithTheirColumnsAndTables) {
  const auto plan = Plan::Of([](Inputs& in, Outputs& out) {
    auto x = in.Number("x");
    auto shifted = x - Min(x);
    out.Add("scaled", shifted / Max(shifted));
    out.Keep("cities", Vocabulary(in.Text("city")));
  });
  EXPECT_EQ(plan->ToText(), R"(phase 0
  read     x (number)
  read     city (text)
  analyze  Min(x)
  analyze  Vocabulary(city)
phase 1
  read     x (number)
  table    Vocabulary(city)
  analyze  Max(Subtract(x, Min(x)))
transform
  read     x (number)
  output   scaled = Divide(Subtract(x, Min(x)), Max(Subtract(x, Min(x))))
  keep     cities = Vocabulary(city)
)");
}

TEST(PlanTest, CountsPhasesAsTensorFlowTransformDoes) {
  EXPECT_EQ(PhasesOf([](auto x) { return x + 1; }), 0);
  EXPECT_EQ(PhasesOf([](auto x) { return ZScore(x) + Max(x); }), 1);
  EXPECT_EQ(PhasesOf([](auto x) { return Max(x - Min(x)); }), 2);
  EXPECT_EQ(PhasesOf([](auto x) { return Mean(ScaleTo01(ZScore(x))); }), 3);
  EXPECT_THAT(Plan::Of([](Inputs& in, Outputs& out) {
                out.Keep("h", Histogram(in.Number("x"), 5));
              })->phases(),
              SizeIs(2));
}

TEST(PlanTest, SharesEqualWorkAndDropsUnusedWork) {
  const auto plan = Plan::Of([](Inputs& in, Outputs& out) {
    Max(in.Number("unused") - Min(in.Number("unused")));
    out.Add("a", Mean(in.Number("x") + 2));
    out.Add("b", Mean(in.Number("x") + 2) * 3);
    out.Add("c", Mean(in.Number("x") * 2));
    out.Add("d", in.Text("only_applied"));
  });
  ASSERT_THAT(plan->phases(), SizeIs(1));
  EXPECT_THAT(plan->phases()[0].analyzers, SizeIs(2));
  EXPECT_EQ(plan->phases()[0].columns,
            (std::vector<Field>{{"x", {Kind::kNumber}}}));
  EXPECT_EQ(plan->transform().columns,
            (std::vector<Field>{{"only_applied", {Kind::kText}}}));
}

TEST(PlanTest, SharedWorkIsNotWalkedTwice) {
  EXPECT_EQ(PhasesOf([](auto x) {
              for (int i = 0; i < 200; ++i) x = x + x;
              return Mean(x);
            }),
            1);
}

TEST(PlanTest, NamesEveryMistake) {
  const std::string error = ErrorOf([](Inputs& in, Outputs& out) {
    out.Add("x", in.Number("x"));
    out.Add("x", in.Number("y"));
    out.Keep("rows", in.Number("x") + 1);
    out.Keep("edges", Quantiles(in.Number("x"), 0));
  });
  EXPECT_THAT(error, HasSubstr("output 'x': the name is used twice"));
  EXPECT_THAT(
      error, HasSubstr("kept value 'rows': Add(x, 1) differs from row to row"));
  EXPECT_THAT(error, HasSubstr("kept value 'edges': Quantiles(x): "));
  EXPECT_EQ(ErrorOf([](Inputs&, Outputs&) {}), "the function has no outputs");
}

TEST(PlanTest, RefusesATableThatDependsOnARow) {
  EXPECT_EQ(ErrorOf([](Inputs& in, Outputs& out) {
              out.Keep("t", Table<Boundaries>(internal::MakeDerived(
                                "Edges", internal::kTable,
                                {in.Number("x").internal_node()}, {})));
            }),
            "kept value 't': Edges(x): it needs statistics or literals, but x "
            "differs from row to row");
}

TEST(PlanTest, RefusesWhatIsPastItsLimits) {
  const auto repeated = [](int times,
                           std::function<Column<double>(Column<double>)> step) {
    return ErrorOf([&](Inputs& in, Outputs& out) {
      auto x = in.Number("x");
      for (int i = 0; i < times; ++i) x = step(x);
      out.Add("y", x);
    });
  };
  EXPECT_EQ(repeated(4096, [](auto x) { return -x; }), "");
  EXPECT_THAT(repeated(4097, [](auto x) { return -x; }),
              HasSubstr("nested more than 4096 deep"));
  EXPECT_EQ(repeated(100, [](auto x) { return x - Mean(x); }), "");
  EXPECT_THAT(repeated(101, [](auto x) { return x - Mean(x); }),
              HasSubstr("more than 100 phases"));
}

TEST(PlanTest, DrawsNamesAsText) {
  const std::string dot = Plan::Of([](Inputs& in, Outputs& out) {
                            out.Add("y", Mean(in.Number(R"(a"\N)")));
                          })->ToDot();
  EXPECT_THAT(dot, HasSubstr(R"(n0 [label="a\"\\N")"));
  EXPECT_THAT(dot, HasSubstr("n0 -> n1;"));
  EXPECT_THAT(dot, HasSubstr("label=\"phase 0\"; n1; }"));
}

}  // namespace
}  // namespace penstock::analysis
