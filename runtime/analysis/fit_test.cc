#include "penstock/runtime/analysis/fit.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <random>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/testing/frames.h"
#include "penstock/sdk/base/files.h"

namespace penstock::analysis {
namespace {

using ::penstock::internal::ReadFile;
using ::penstock::internal::ReplaceFile;
using testing::Data;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::InMemory;
using ::testing::IsEmpty;

void Example(Inputs& in, Outputs& out) {
  auto x = in.Number("x");
  auto shifted = x - Min(x);
  out.Add("scaled", shifted / Max(shifted));
  out.Add("city", VocabularyId(in.Text("city"), {.top_k = 1000}));
}

Dataset Day(std::string name, std::string_view x,
            std::string_view cities = R"(["a", "b"])") {
  return InMemory({Data<double>("x", x), Data<std::string>("city", cities)}, {},
                  std::move(name));
}

// Rows `begin` to `end` of a table that depends on the seed.
Frame Rows(int seed, size_t begin, size_t end) {
  std::mt19937 random(seed);
  Frame frame = {Array("x", {Kind::kNumber}), Array("city", {Kind::kText})};
  for (size_t row = 0; row < end; ++row) {
    const double x = 1e6 + std::lognormal_distribution<>(0, 2)(random);
    const int city = std::geometric_distribution<>(0.05)(random);
    const auto odd = random() % 40;
    if (row < begin) continue;
    odd == 0 ? frame[0].AddNull() : frame[0].AddNumber(odd == 1 ? NAN : x);
    odd == 2 ? frame[1].AddNull()
             : frame[1].AddText(absl::StrCat("city ", city));
  }
  return frame;
}

void Statistics(Inputs& in, Outputs& out) {
  auto x = in.Number("x");
  out.Keep("size", Size(x));
  out.Keep("cities", Vocabulary(in.Text("city")));
  out.Keep("bins", Histogram(x, 7));
  out.Keep("mean", Mean(x));
  out.Keep("variance", Variance(x));
  out.Keep("per city", VariancePerKey(x, in.Text("city")));
  out.Keep("later", Max(ZScore(x)));
  out.Keep("quantiles", Quantiles(x, 10, {.epsilon = 0.01}));
}

class FitTest : public ::testing::Test {
 protected:
  FitTest() { std::filesystem::remove_all(cache_); }

  // Fits with the cache, and notes each scan as "PHASE DATASET".
  FittedTransform Cached(const Function& function,
                         const std::vector<Dataset>& data) {
    scans_.clear();
    return Fit(function, data,
               {.cache = cache_,
                .progress =
                    [&](const Progress& progress) {
                      if (progress.done && !progress.cached)
                        scans_.push_back(absl::StrCat(progress.phase, " ",
                                                      progress.dataset));
                    }})
        .value();
  }

  std::vector<std::string> ToRead(const Function& function,
                                  const std::vector<Dataset>& data) {
    const auto datasets =
        DatasetsToRead(*Plan::Of(function), data, {.cache = cache_});
    std::vector<std::string> names;
    for (const Dataset& dataset : *datasets) names.push_back(dataset.name());
    return names;
  }

  const std::string cache_ = ::testing::TempDir() + "/cache";
  std::vector<std::string> scans_;
};

TEST_F(FitTest, ReadsTheDataOnceForEachPhase) {
  const Dataset data = Day("day", "[2, 4, 6]", R"(["a", "b", "b"])");
  const Frame result = *testing::Apply(Cached(Example, {data}), data);
  EXPECT_THAT(scans_, ElementsAre("0 day", "1 day"));
  EXPECT_EQ(ToString(result[0]), "[0, 0.5, 1]");
  EXPECT_EQ(ToString(result[1]), "[1, 0, 0]");
}

TEST_F(FitTest, ThreeHundredVocabulariesTakeOneScan) {
  Frame frame;
  for (int i = 0; i < 300; ++i)
    frame.push_back(
        Data<std::string>(absl::StrCat(i), absl::StrCat("[\"t", i, "\"]")));
  const FittedTransform fitted = Cached(
      [&](Inputs& in, Outputs& out) {
        for (const Array& array : frame)
          out.Keep(array.name(), Vocabulary(in.Text(array.name())));
      },
      {InMemory(frame)});
  EXPECT_THAT(scans_, ElementsAre("0 data"));
  EXPECT_EQ(ToString(fitted.Kept("299")->front()), R"(["t299"])");
}

TEST_F(FitTest, ANewDayIsAllThatPhaseZeroReads) {
  std::vector<Dataset> days = {Day("mon", "[1, 2]"), Day("tue", "[3, 4]")};
  Cached(Example, days);
  EXPECT_THAT(ToRead(Example, days), IsEmpty());
  Cached(Example, days);
  EXPECT_THAT(scans_, IsEmpty());

  days.push_back(Day("wed", "[5, 6]"));
  Cached(Example, days);
  EXPECT_THAT(scans_, ElementsAre("0 wed", "1 wed"))
      << "the minimum is the same";

  days.push_back(Day("thu", "[0, 7]"));
  EXPECT_THAT(ToRead(Example, days), ElementsAre("mon", "tue", "wed", "thu"));
  Cached(Example, days);
  EXPECT_THAT(scans_, ElementsAre("0 thu", "1 mon", "1 tue", "1 wed", "1 thu"));
}

TEST_F(FitTest, PruningAVocabularyOtherwiseKeepsItsCounts) {
  const auto top = [](int k) {
    return [k](Inputs& in, Outputs& out) {
      out.Keep("v", Vocabulary(in.Text("city"), {.top_k = k}));
    };
  };
  const Dataset monday = Day("mon", "[1, 2]");
  Cached(top(1), {monday});
  EXPECT_THAT(ToRead(top(2), {monday, Day("tue", "[3, 4]")}),
              ElementsAre("tue"));
  EXPECT_EQ(Cached(top(2), {monday}).Kept("v")->front().rows(), 2);
  EXPECT_THAT(scans_, IsEmpty());
}

TEST_F(FitTest, TheNumberOfThreadsChangesNoBit) {
  const std::vector<Dataset> data = {InMemory(Rows(1, 0, 3000), {70, 32, true}),
                                     InMemory(Rows(2, 0, 500), {90, 64})};
  const std::string expected = Fit(Statistics, data, {.threads = 1})->ToBytes();
  for (int threads : {2, 3, 16})
    EXPECT_EQ(Fit(Statistics, data, {.threads = threads})->ToBytes(), expected);
}

TEST_F(FitTest, AnySplitWithAnyPartCachedFitsAsTheWhole) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    // Some are large enough for the sketch to drop values.
    const size_t rows = seed < 2 ? 80'000 : 1 + random() % 400;
    std::vector<size_t> cuts = {0, rows};
    for (auto i = random() % 5; i > 0; --i)
      cuts.push_back(random() % (rows + 1));
    std::ranges::sort(cuts);
    std::vector<Dataset> parts, some;
    for (size_t i = 1; i < cuts.size(); ++i) {
      parts.push_back(
          InMemory(Rows(seed, cuts[i - 1], cuts[i]),
                   {1 + random() % rows, 1 + random() % 1024, seed % 3 == 2}));
      if (random() % 2) some.push_back(parts.back());
    }
    Cached(Statistics, some);
    const FittedTransform split = Cached(Statistics, parts);
    EXPECT_EQ(split.ToBytes(), Fit(Statistics, parts)->ToBytes());

    const Frame all = Rows(seed, 0, rows);
    const FittedTransform whole =
        *Fit(Statistics, {InMemory(all, {rows, 1024})});
    for (const char* name : {"size", "cities", "bins"})
      EXPECT_EQ(internal::Encode(*split.Kept(name)),
                internal::Encode(*whole.Kept(name)))
          << name;
    for (const char* name : {"mean", "variance", "per city", "later"}) {
      const auto got = split.Kept(name)->back().numbers(),
                 expected = whole.Kept(name)->back().numbers();
      ASSERT_EQ(got.size(), expected.size());
      for (size_t i = 0; i < got.size(); ++i)
        EXPECT_NEAR(got[i], expected[i], 1e-9 * expected[i]) << name;
    }
    std::vector<double> sorted;
    std::ranges::copy_if(all[0].numbers(), std::back_inserter(sorted),
                         [](double x) { return x > 0; });
    std::ranges::sort(sorted);
    const auto boundaries = split.Kept("quantiles")->front().numbers();
    ASSERT_EQ(boundaries.size(), 9);
    for (size_t k = 1; k < 10; ++k) {
      const size_t wanted = k * sorted.size() / 10;
      EXPECT_NEAR(
          std::ranges::lower_bound(sorted, boundaries[k - 1]) - sorted.begin(),
          wanted, 0.01 * sorted.size());
    }
  }
}

TEST_F(FitTest, NoChangeHitsAStaleEntry) {
  std::mt19937 random(7);
  for (int round = 0; round < 150; ++round) {
    // Few choices of each, so that most rounds differ from an earlier one in
    // one.
    const auto pick = [&] { return static_cast<int>(random() % 2); };
    const int seed = pick(), constant = pick(), operation = pick(),
              option = pick();
    const Function function = [&](Inputs& in, Outputs& out) {
      auto x = in.Number("x");
      auto y = operation ? x + (2 + constant) : x * (2 + constant);
      auto city = operation ? Upper(in.Text("city")) : in.Text("city");
      out.Keep("a", Mean(y));
      out.Keep("b", Max(x - Min(y)));
      out.Keep("c",
               Quantiles(y, 4 + constant, {.epsilon = option ? 0.5 : 0.001}));
      out.Keep("d",
               Histogram(x, std::vector<double>{0, 1e6 + 1 + option, 1e9}));
      out.Keep("e", ApproximateVocabulary(city, {.top_k = 1 + 20 * option}));
      out.Keep("f", Vocabulary(city, {.frequency_threshold = 1.0 + option}));
      out.Keep("g", Sum(HashBucket(city, 5 + option)));
      out.Keep("h", Sum(VocabularyId(city, {.top_k = 3 + option})));
    };
    std::vector<Dataset> data = {InMemory(Rows(seed, 0, 60), {20, 20})};
    if (pick()) data.push_back(InMemory(Rows(9, 0, 30), {20, 20}));
    ASSERT_EQ(Cached(function, data).ToBytes(), Fit(function, data)->ToBytes())
        << round;
  }
}

TEST_F(FitTest, RecomputesADamagedEntry) {
  const std::vector<Dataset> data = {InMemory(Rows(3, 0, 50))};
  const std::string expected = Cached(Statistics, data).ToBytes();
  std::vector<std::string> entries;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(cache_)) {
    if (entry.is_regular_file()) entries.push_back(entry.path());
  }
  ASSERT_GT(entries.size(), 5);
  for (const std::string& entry : entries) {
    const std::string good = *ReadFile(entry);
    std::string flipped = good;
    flipped[good.size() - 10] ^= 1;
    const std::string another = *ReadFile(entries[entry == entries[0]]);
    for (const std::string& bad :
         {flipped, good.substr(0, good.size() / 2), std::string(), another}) {
      ASSERT_TRUE(ReplaceFile(entry, bad).ok());
      EXPECT_EQ(Cached(Statistics, data).ToBytes(), expected);
      EXPECT_EQ(scans_.size(), 1);
      EXPECT_EQ(*ReadFile(entry), good);
    }
  }
}

TEST_F(FitTest, RefusesADamagedTransform) {
  const std::string good = Fit(Example, {Day("day", "[1, 2]")})->ToBytes();
  ASSERT_EQ(FittedTransform::FromBytes(good)->ToBytes(), good);
  for (size_t i = 0; i < good.size(); ++i) {
    std::string flipped = good;
    flipped[i] ^= 4;
    EXPECT_FALSE(FittedTransform::FromBytes(flipped).ok()) << i;
    EXPECT_FALSE(FittedTransform::FromBytes(good.substr(0, i)).ok()) << i;
  }
  const std::string path = cache_ + "/later";
  ASSERT_TRUE(
      ReplaceFile(path, internal::Seal({"PENSTOCK-TRANSFORM\n", 3}, "")).ok());
  EXPECT_THAT(FittedTransform::Load(path).status().message(),
              HasSubstr("later: the fitted transform has format version 3"));
}

TEST_F(FitTest, NamesTheFirstDatasetThatFails) {
  const auto lacking = [](std::string name) {
    return InMemory({Data<double>("x", "[1]")}, {}, name);
  };
  const auto fitted =
      Fit(Example, {Day("mon", "[1, 2]"), lacking("tue"), lacking("wed")},
          {.threads = 4});
  EXPECT_EQ(fitted.status().message(), "tue: no text 'city'");
}

TEST_F(FitTest, StopsOnRequest) {
  std::stop_source stop;
  int64_t rows = 0;
  const auto fitted = Fit(Example, {InMemory(Rows(1, 0, 300))},
                          {.progress =
                               [&](const Progress& progress) {
                                 rows = progress.rows;
                                 stop.request_stop();
                               },
                           .stop = stop.get_token()});
  EXPECT_EQ(fitted.status().code(), absl::StatusCode::kCancelled);
  EXPECT_LT(rows, 300);
}

}  // namespace
}  // namespace penstock::analysis
