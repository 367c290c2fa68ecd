// What the cache keeps and drops, and how custom analyzers are told apart.

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/custom.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

namespace fs = std::filesystem;

using ::testing::HasSubstr;

// Changing this stands for an edit of an analyzer's code.
int64_t edited_factor = 1;

class Total {
 public:
  std::string Name() const { return "Total"; }
  std::string Parameters() const { return ""; }
  void Add(int64_t value) { total_ += value * edited_factor; }
  void Merge(const Total& later) { total_ += later.total_; }
  std::string Save() const { return absl::StrCat(total_); }
  bool Load(std::string_view bytes) { return absl::SimpleAtoi(bytes, &total_); }
  std::optional<int64_t> Result() const { return total_; }

 private:
  int64_t total_ = 0;
};

struct Tally : Total {
  void Add(int64_t /*value*/) { Total::Add(1); }
};

Frame Values(std::string_view rows) {
  return {testing::Data<int64_t>("n", rows)};
}

std::string NewCache() {
  const fs::path folder =
      fs::path(::testing::TempDir()) /
      ::testing::UnitTest::GetInstance()->current_test_info()->name();
  fs::remove_all(folder);
  return folder;
}

// Fits one analyzer, and returns whether its result came from the cache.
bool Hits(const std::string& cache, std::string_view rows, uint64_t max_bytes) {
  bool cached = false;
  const auto fitted = Fit(
      [](Inputs& in, Outputs& out) { out.Keep("sum", Sum(in.Integer("n"))); },
      {testing::InMemory(Values(rows))},
      {.cache = cache,
       .progress = [&](const Progress& progress) { cached = progress.cached; },
       .max_cache_bytes = max_bytes,
       .profile = false});
  EXPECT_TRUE(fitted.ok()) << fitted.status();
  return cached;
}

TEST(CustomClassTest, TwoWithOneNameGiveTheirOwnResults) {
  const auto both = [](Inputs& in, Outputs& out) {
    out.Keep("sum", Analyze(Total(), in.Integer("n")));
    out.Keep("count", Analyze(Tally(), in.Integer("n")));
  };
  const std::string kept = testing::Kept(both, Values("[10, 20, 30]"));
  EXPECT_THAT(kept, HasSubstr("sum: [60]"));
  EXPECT_THAT(kept, HasSubstr("count: [3]"));
}

TEST(CustomClassTest, TwoThatAlsoShareTheirClassNameFailToPlan) {
  const auto both = [](Inputs& in, Outputs& out) {
    {
      struct Local : Total {};
      out.Add("a", in.Integer("n") - Analyze(Local(), in.Integer("n")));
    }
    struct Local : Tally {};
    out.Add("b", in.Integer("n") - Analyze(Local(), in.Integer("n")));
  };
  EXPECT_THAT(
      Plan::Of(both).status().message(),
      HasSubstr("output 'b': Total(n): another analyzer has the same Name()"));
}

TEST(CacheOfCustomTest, GivesTheResultOfEditedCode) {
  const std::string cache = NewCache();
  const Dataset data = testing::InMemory(Values("[1, 2]"));
  const auto function = [](Inputs& in, Outputs& out) {
    out.Add("most", Max(in.Integer("n") * Analyze(Total(), in.Integer("n"))) +
                        in.Integer("n"));
  };
  const auto run = [&] {
    return ToString(
        testing::Apply(Fit(function, {data}, {.cache = cache}).value(), data)
            .value()[0]);
  };
  EXPECT_EQ(run(), "[7, 8]");
  edited_factor = 10;
  EXPECT_EQ(run(), "[61, 62]");
  edited_factor = 1;
}

TEST(CacheLimitTest, DropsWhatWasUsedLeastRecently) {
  constexpr uint64_t kTwoEntries = 8192;
  const std::string cache = NewCache();
  EXPECT_FALSE(Hits(cache, "[1]", kTwoEntries));
  EXPECT_FALSE(Hits(cache, "[2]", kTwoEntries));
  EXPECT_TRUE(Hits(cache, "[1]", kTwoEntries));
  EXPECT_FALSE(Hits(cache, "[3]", kTwoEntries));
  EXPECT_TRUE(Hits(cache, "[1]", kTwoEntries));
  EXPECT_TRUE(Hits(cache, "[3]", kTwoEntries));
  EXPECT_FALSE(Hits(cache, "[2]", kTwoEntries));
  EXPECT_TRUE(Hits(cache, "[2]", 0));
  EXPECT_TRUE(fs::is_empty(cache));
}

TEST(CacheLimitTest, DeletesOnlyItsOwnEntries) {
  const fs::path cache = NewCache();
  const fs::path elsewhere = cache / "elsewhere";
  Hits(elsewhere, "[1]", 8192);
  const std::string digest(32, 'a');
  fs::create_directory_symlink(fs::directory_iterator(elsewhere)->path(),
                               cache / "stamps");
  fs::create_directory(cache / digest);
  const std::vector<fs::path> foreign = {
      cache / "notes", cache / digest / "notes", cache / digest / digest};
  for (const fs::path& file : foreign) std::ofstream(file) << "mine";

  Hits(cache, "[2]", 0);
  EXPECT_FALSE(Hits(cache, "[2]", 0));
  for (const fs::path& file : foreign) EXPECT_TRUE(fs::exists(file)) << file;
  EXPECT_TRUE(Hits(elsewhere, "[1]", 8192));
}

}  // namespace
}  // namespace penstock::analysis
