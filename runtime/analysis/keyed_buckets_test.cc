#include "penstock/runtime/analysis/keyed_buckets.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

using testing::Data;
using ::testing::HasSubstr;

Frame Prices() {
  return {
      Data<double>("x", "[1, 10, 2, 20, 3, 30, nan, 7]"),
      Data<std::string>("k", R"(["a", "b", "a", "b", "a", "b", "c", null])")};
}

TEST(BucketizePerKeyTest, UsesTheBoundariesOfEachKey) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("id", BucketizePerKey(in.Number("x"), in.Text("k"), 3));
    out.Add("null", BucketizePerKey(in.Number("x"), in.Text("k"), 3,
                                    {.default_id = std::nullopt}));
  };
  EXPECT_EQ(
      testing::Transformed(
          function, Prices(),
          {Data<double>("x", "[1, 2, 9, 9, 20, 1, nan, null, 1]"),
           Data<std::string>(
               "k", R"(["a", "a", "a", "b", "b", "c", "a", "a", null])")}),
      "id: [0, 1, 2, 0, 1, -1, null, null, null]\n"
      "null: [0, 1, 2, 0, 1, null, null, null, null]");
  const auto fitted = Fit(function, {testing::InMemory(Prices())}).value();
  EXPECT_EQ(fitted.outputs()[0].shape, (Shape{.min_id = -1, .max_id = 2}));
  EXPECT_EQ(fitted.outputs()[1].shape, (Shape{.min_id = 0, .max_id = 2}));
}

TEST(BucketizePerKeyTest, TakesAKeyForAListOrForEachItem) {
  using Integers = std::vector<int64_t>;
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("row", BucketizePerKey(in.Integers("x"), in.Integer("k"), 2));
    out.Add("item", BucketizePerKey(in.Integers("x"), in.Integers("ks"), 2));
  };
  const Frame data = {Data<Integers>("x", "[[1, 2], [3, 4], null, [5]]"),
                      Data<int64_t>("k", "[7, -7, 7, null]"),
                      Data<Integers>("ks", "[[0, 1], [0, 1], [0], null]")};
  EXPECT_EQ(testing::Transformed(function, data),
            "row: [[0, 1], [0, 1], null, [null]]\n"
            "item: [[0, 0], [1, 1], null, [null]]");
  EXPECT_THAT(testing::Transformed(
                  function, data,
                  {Data<Integers>("x", "[[1, 2]]"), Data<int64_t>("k", "[7]"),
                   Data<Integers>("ks", "[[0]]")}),
              HasSubstr("equally long, but have 2 and 1 items"));
}

TEST(BucketizePerKeyTest, RefusesNoBuckets) {
  const auto plan = Plan::Of([](Inputs& in, Outputs& out) {
    out.Add("id", BucketizePerKey(in.Number("x"), in.Text("k"), 0));
  });
  EXPECT_THAT(plan.status().message(), HasSubstr("buckets must be from 1 to"));
}

TEST(QuantilesPerKeyTest, KeepsTheBoundWithinARareKeyAndFromTheCache) {
  // Key -1 has the values from 0 to 98,999 but for every 1,000th, which key 5
  // has.
  Frame data = {Array("x", {Kind::kInteger}), Array("k", {Kind::kInteger})};
  for (int64_t row = 0; row < 99'000; ++row) {
    data[0].AddInteger(row);
    data[1].AddInteger(row % 1000 == 0 ? 5 : -1);
  }
  const auto function = [](Inputs& in, Outputs& out) {
    out.Keep("q", QuantilesPerKey(in.Integer("x"), in.Integer("k"), 3));
  };
  const std::string cache = ::testing::TempDir() + "/keyed";
  std::filesystem::remove_all(cache);
  const std::vector datasets = {testing::InMemory(data, {20'000, 1024})};
  const auto fitted = Fit(function, datasets, {.cache = cache}).value();
  const Frame& table = *fitted.Kept("q");
  EXPECT_EQ(ToString(table[0]), "[-1, 5]");
  EXPECT_THAT(table[1].numbers(),
              ::testing::ElementsAre(::testing::DoubleNear(33'000, 990),
                                     ::testing::DoubleNear(66'000, 990), 33'000,
                                     66'000));
  EXPECT_THAT(
      DatasetsToRead(*Plan::Of(function), datasets, {.cache = cache}).value(),
      ::testing::IsEmpty());
  EXPECT_EQ(Fit(function, datasets, {.cache = cache})->ToBytes(),
            fitted.ToBytes());
}

}  // namespace
}  // namespace penstock::analysis
