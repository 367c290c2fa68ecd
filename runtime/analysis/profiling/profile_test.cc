#include "penstock/runtime/analysis/profiling/profile.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/profiling/profiler.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::analysis::testing::Data;
using ::penstock::analysis::testing::InMemory;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr testing::Layout kLarge = {.chunk_rows = 5000, .batch_rows = 1000};

std::vector<InputProfile> ProfilesOf(const FittedTransform& fitted) {
  const auto loaded = FittedTransform::FromBytes(fitted.ToBytes()).value();
  return DecodeProfiles(loaded.internal_fitted().profile).value();
}

void CountX(Inputs& in, Outputs& out) { out.Keep("n", Size(in.Number("x"))); }

// The numbers from 0 up, in order.
Array Ramp(int rows) {
  Array x("x", {Kind::kNumber});
  for (int i = 0; i < rows; ++i) x.AddNumber(i);
  return x;
}

TEST(ProfileTest, CoversTheRowsThatAFunctionDrops) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.DropRows(in.Number("x") < 4);
    CountX(in, out);
  };
  const FittedTransform fitted = Fit(function, {InMemory({Ramp(10)})}).value();
  EXPECT_EQ(ToString(fitted.Kept("n")->front()), "[6]");
  ASSERT_EQ(ProfilesOf(fitted).size(), 1);
  EXPECT_EQ(ProfilesOf(fitted)[0].rows, 10);
}

TEST(ProfileTest, CountsRowsAndNullsAndFindsTheRangeInEveryPlaceOfABatch) {
  constexpr int kRows = 37;
  for (int place = 0; place < kRows; ++place) {
    Frame data = {Array("x", {Kind::kNumber}), Array("n", {Kind::kInteger})};
    for (int i = 0; i < kRows; ++i) {
      const int step = (i + place) % kRows;
      const int value = step == 0 ? 2 : step == 1 ? 9 : 5;
      step == 2 ? data[0].AddNull()
                : data[0].AddNumber(step == 3 ? NAN : value);
      step == 2 ? data[1].AddNull() : data[1].AddInteger(-value);
    }
    const auto function = [](Inputs& in, Outputs& out) {
      out.Add("y", ZScore(in.Number("x")) + in.Integer("n"));
    };
    std::vector<std::string> found;
    for (const InputProfile& p :
         ProfilesOf(Fit(function, {InMemory(data, kLarge)}).value())) {
      found.push_back(absl::StrCat(p.name, " ", p.rows, " ", p.null_rows, " ",
                                   p.low, " ", p.high));
    }
    EXPECT_THAT(found, ElementsAre("x 37 2 2 9", "n 37 1 -9 -2"));
  }
}

TEST(ProfileTest, CountsTheRowsAndItemsOfLists) {
  const Frame data = {Data<std::vector<double>>(
      "v", "[[1, null, inf], null, [], [nan, -3, 0, 0]]")};
  const auto function = [](Inputs& in, Outputs& out) {
    out.Keep("n", Size(in.Numbers("v")));
  };
  const InputProfile v = ProfilesOf(Fit(function, {InMemory(data)}).value())[0];
  EXPECT_THAT((std::vector{v.rows, v.null_rows, v.values}),
              ElementsAre(4, 1, 5));
  EXPECT_EQ(v.low, -3);
  EXPECT_EQ(v.high, INFINITY);
}

TEST(ProfileTest, SamplesSortedRowsEvenlyWhateverTheChunks) {
  constexpr int kRows = 200'000;
  for (const size_t chunk_rows : {100, 5000, 150'000}) {
    const InputProfile x = ProfilesOf(
        Fit(CountX, {InMemory({Ramp(kRows)}, {chunk_rows, 1000})}).value())[0];
    EXPECT_GT(x.sampled, 2000) << chunk_rows;
    ASSERT_EQ(x.cuts.size(), 19);
    for (size_t i = 0; i < x.cuts.size(); ++i)
      EXPECT_NEAR(x.cuts[i] / kRows, (i + 1) / 20.0, 0.03) << chunk_rows;
  }
}

TEST(ProfileTest, SamplesEvenlyWhenTheRowsAreKnownInAdvance) {
  constexpr size_t kChunks = 500;
  constexpr size_t kRows = 1000;
  const Array ramp = Ramp(kChunks * kRows);
  Profiler total(Kind::kNumber);
  for (size_t index = 0; index < kChunks; ++index) {
    Buffer batch;
    View(ramp, index * kRows, kRows, 1, batch);
    const Cells* const columns[] = {&batch.cells};
    Profiler chunk(Kind::kNumber);
    chunk.BeginChunk(index, kChunks * kRows);
    ASSERT_TRUE(chunk.Add(columns).ok() && total.Merge(chunk).ok());
  }
  const std::vector<double> sample = total.Measures();
  ASSERT_GT(sample.size(), 4000);
  EXPECT_NEAR(sample[sample.size() / 4] / (kChunks * kRows), 0.25, 0.03);
  const auto is_even = [](double x) { return std::fmod(x, 2) == 0; };
  EXPECT_NEAR(std::ranges::count_if(sample, is_even), sample.size() / 2.0, 200);
}

TEST(ProfileTest, HasTheSameBitsOnAnyThreadsAndFromTheCache) {
  const std::vector data = {InMemory({Ramp(60'000)}, kLarge),
                            InMemory({Ramp(20'000)}, kLarge)};
  const std::string bytes = Fit(CountX, data, {.threads = 1})->ToBytes();
  EXPECT_EQ(Fit(CountX, data, {.threads = 3})->ToBytes(), bytes);
  const FitOptions cached = {.cache = ::testing::TempDir() + "/profile-cache"};
  ASSERT_TRUE(Fit(CountX, {data[1]}, cached).ok());
  EXPECT_EQ(Fit(CountX, data, cached)->ToBytes(), bytes);
  EXPECT_THAT(*DatasetsToRead(*Plan::Of(CountX), data, cached), IsEmpty());
  EXPECT_EQ(Fit(CountX, data, cached)->ToBytes(), bytes);
}

TEST(ProfileTest, HoldsNoTextAndNoIds) {
  Frame data = {Array("id", {Kind::kInteger}), Array("mail", {Kind::kText}),
                Array("city", {Kind::kText})};
  std::mt19937_64 random(1);
  for (int i = 0; i < 500; ++i) {
    data[0].AddInteger(static_cast<int64_t>(random() % 900'000'000));
    data[1].AddText(absl::StrCat("user", i, "@example.com"));
    data[2].AddText(i % 5 == 0 ? "Oslo" : "Lima");
  }
  const auto function = [](Inputs& in, Outputs& out) {
    out.Keep("n", Size(in.Integer("id")) + Size(in.Text("mail")) +
                      Size(in.Text("city")));
  };
  const auto fitted = Fit(function, {InMemory(data, kLarge)}).value();
  const std::string bytes = fitted.ToBytes();
  EXPECT_THAT(bytes, Not(HasSubstr("example")));
  EXPECT_THAT(bytes, Not(HasSubstr("Lima")));
  for (const int64_t id : data[0].integers())
    EXPECT_THAT(bytes, Not(HasSubstr(Encode(static_cast<double>(id)))));
  const std::vector<InputProfile> profiles = ProfilesOf(fitted);
  EXPECT_THAT(profiles[1].tokens, IsEmpty());
  EXPECT_THAT(profiles[2].tokens,
              ElementsAre(TokenHash("Lima"), TokenHash("Oslo")));
  EXPECT_THAT(profiles[2].counts, ElementsAre(400, 100, 0));
}

TEST(ProfileTest, HoldsNoValueOfALoneRow) {
  const auto fitted = Fit(CountX, {InMemory({Data<double>("x", "[12.34]")})});
  EXPECT_THAT(fitted->ToBytes(), Not(HasSubstr(Encode(12.34))));
}

TEST(ProfileTest, LeavesOutAnInputThatOnlyTheTransformNeedsAndTheDataLacks) {
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("x", ZScore(in.Number("x")));
    for (const char* name : {"a", "absent", "b"})
      out.Add(name, in.Number(name));
  };
  const Frame data = {Ramp(2), Data<double>("a", "[1, 2]"),
                      Data<double>("b", "[3, 4]")};
  std::vector<std::string> names;
  for (const InputProfile& p :
       ProfilesOf(Fit(function, {InMemory(data)}).value())) {
    names.push_back(p.name);
  }
  EXPECT_THAT(names, ElementsAre("x", "a", "b"));
}

TEST(ProfileTest, CanBeTurnedOff) {
  EXPECT_THAT(
      ProfilesOf(
          Fit(CountX, {InMemory({Ramp(9)})}, {.profile = false}).value()),
      IsEmpty());
}

TEST(ProfileTest, RefusesCountsThatDoNotAddUp) {
  std::vector<InputProfile> profiles =
      ProfilesOf(Fit(CountX, {InMemory({Ramp(50)})}).value());
  const std::string bytes = EncodeProfiles(profiles);
  for (size_t size = 1; size < bytes.size(); ++size)
    EXPECT_FALSE(DecodeProfiles(bytes.substr(0, size)).ok()) << size;
  profiles[0].counts.pop_back();
  EXPECT_FALSE(DecodeProfiles(EncodeProfiles(profiles)).ok());
}

}  // namespace
}  // namespace penstock::analysis::internal
