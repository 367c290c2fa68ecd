#include "penstock/runtime/analysis/inspect.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

FittedTransform SmallFit(const FitOptions& options = {}) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("z", ZScore(in.Number("x")));
    out.Add("id", VocabularyId(in.Text("city")));
    out.Add("high", ApplyBuckets(in.Number("x"), FixedBoundaries({2, 2.5})));
    out.Keep("most", Max(in.Number("y")));
  };
  const Frame data = {
      testing::Data<double>("x", "[1, 1, 1, 3, 3, 3, null, null]"),
      testing::Data<double>("y", "[0, 0, 0, 0, 0, 0, 0, inf]"),
      testing::Data<std::string>(
          "city", R"(["a", "a", "a", "a", "a", "b", "b", "c"])")};
  return Fit(function, {testing::InMemory(data)}, options).value();
}

TEST(InspectTest, ShowsEachPartAsText) {
  EXPECT_EQ(InspectAsText(SmallFit(), {.top = 2}).value(), R"(Inputs
  x     number  8 rows, 25% null, 1 to 3
  city  text    8 rows, 0% null, 1 common token
  y     number  8 rows, 0% null, 0 to inf (read only by the fit)

Outputs
  z     number                ZScore(x, 2, 1)
  id    integer, ids -1 to 2  ApplyVocabulary(city, table)
  high  integer, ids 0 to 2   ApplyBuckets(x, table)

Statistics
  mean of x        2
  variance of x    1
  boundaries of x  2, 2.5

Vocabularies
  city  3 rows of token, count
          "a", 5
          "b", 2
          and 1 more

Kept
  most  inf
)");
}

TEST(InspectTest, GivesEveryRowAsJson) {
  using Json = nlohmann::json;
  const Json json = Json::parse(InspectAsJson(SmallFit()).value());
  EXPECT_EQ(json["inputs"][1], Json::parse(R"({
    "name": "city", "type": "text", "fit_only": false, "profile": {
      "rows": 8, "null_rows": 0, "values": 8, "sampled": 8, "tokens": ["a"], "counts": [5, 3]}})"));
  EXPECT_EQ(json["outputs"][1]["max_id"], 2);
  EXPECT_EQ(json["statistics"][2], Json::parse(R"({
    "role": "vocabulary", "of": "city", "mapper": "ApplyVocabulary", "outputs": ["id"],
    "table": {"token": ["a", "b", "c"], "count": [5, 2, 1]}})"));
  EXPECT_EQ(json["kept"], Json::parse(R"([{"name": "most", "value": "inf"}])"));
}

TEST(InspectTest, ShowsWhichRowsAreDroppedAndProfilesThemToo) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.DropRows(in.Number("x") < 0);
    out.Add("z", ZScore(in.Number("x")));
  };
  const auto fitted =
      Fit(function,
          {testing::InMemory({testing::Data<double>("x", "[-1, 1, 2]")})});
  EXPECT_THAT(
      InspectAsText(*fitted).value(),
      ::testing::AllOf(::testing::HasSubstr("3 rows"),
                       ::testing::HasSubstr("Rows\n  drop  Less(x, 0)\n")));
  EXPECT_THAT(InspectAsJson(*fitted).value(),
              ::testing::HasSubstr(R"j("drops":["Less(x, 0)"])j"));
}

TEST(InspectTest, SaysThatThereIsNoProfile) {
  const FittedTransform fitted = SmallFit({.profile = false});
  EXPECT_THAT(InspectAsText(fitted).value(),
              ::testing::HasSubstr("The transform has no profile"));
  EXPECT_THAT(InspectAsJson(fitted).value(),
              ::testing::HasSubstr(R"("profile":null)"));
}

}  // namespace
}  // namespace penstock::analysis
