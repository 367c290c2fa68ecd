#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/tools/history/comparison.h"
#include "penstock/tools/history/content.h"

namespace penstock::history {
namespace {

using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

runner::RunInfo Ran(const std::string& id, const char* inputs,
                    const char* metrics = "{}") {
  return {.id = id,
          .pipeline = "p",
          .state = runner::State::kSucceeded,
          .end_time = absl::UnixEpoch() + absl::Seconds(1),
          .inputs = runner::Ports{Json::parse(inputs).get<Fields>()},
          .metrics = Json::parse(metrics).get<Fields>()};
}

std::string SortedIds(Comparison table, const std::vector<std::string>& keys) {
  if (const absl::Status status = Sort(keys, table); !status.ok())
    return std::string(status.message());
  std::string ids;
  for (const Row& row : table.rows) ids += row.run.id;
  return ids;
}

TEST(ComparisonTest, ShowsTheFieldsThatDiffer) {
  std::vector runs = {
      Ran("a", R"({"t": {"rate": 0.1, "n": 2}, "seed": 1})",
          R"({"loss": 0.123456789})"),
      Ran("b", R"({"t": {"rate": 1, "n": 2.0}, "seed": 1, "x": "é\n"})")};
  runs[0].git = {"0123456789abcdef", true};
  EXPECT_EQ(ComparisonText(Compare(runs), 0),
            "RUN  STATE      t.rate  x    loss      COMMIT     TIME\n"
            "a    SUCCEEDED  0.1          0.123457  01234567*  1.00s\n"
            "b    SUCCEEDED  1       é\\n                       1.00s\n");
  const Json json = Json::parse(ComparisonJson(Compare(runs)));
  EXPECT_EQ(json[0]["parameters"], Json({{"t.rate", 0.1}}));
  EXPECT_EQ(json[0]["metrics"]["loss"], 0.123456789);
  EXPECT_EQ(json[0]["git"]["uncommitted_changes"], true);
  EXPECT_FALSE(json[1].contains("git"));
}

TEST(ComparisonTest, AnotherPipelineDoesNotMakeAParameterDiffer) {
  std::vector runs = {Ran("a", R"({"seed": 1})"), Ran("b", "{}")};
  runs[1].pipeline = "q";
  EXPECT_THAT(ComparisonText(Compare(runs), 0),
              HasSubstr("RUN  PIPELINE  STATE      TIME\n"));
}

TEST(ComparisonTest, ContinuesBelowWhatDoesNotFit) {
  const Comparison table =
      Compare({Ran("a", R"({"data": "/a/very/long/path/to/one.csv"})"),
               Ran("b", "{}", R"({"loss": 1})")});
  EXPECT_EQ(ComparisonText(table, 20),
            "RUN  STATE\na    SUCCEEDED\nb    SUCCEEDED\n\n"
            "RUN  data\na    /a/very…one.csv\n\n"
            "RUN  loss  TIME\na          1.00s\nb    1     1.00s\n");
}

TEST(ComparisonTest, SortsByValueWithTheMissingLast) {
  const Comparison table =
      Compare({Ran("a", R"({"loss": 1})"),
               Ran("b", R"({"loss": 3})", R"({"loss": 10})"),
               Ran("c", R"({"loss": 1})", R"({"loss": 9.5})")});
  EXPECT_EQ(SortedIds(table, {"loss"}), "cba");
  EXPECT_EQ(SortedIds(table, {"-loss"}), "bca");
  EXPECT_EQ(SortedIds(table, {"param:loss", "-RUN"}), "cab");
  Comparison sorted = table;
  ASSERT_TRUE(Sort({"loss"}, sorted).ok());
  EXPECT_THAT(ComparisonText(sorted, 0), HasSubstr(" loss  param:loss  TIME"));
  EXPECT_THAT(SortedIds(table, {"los"}), HasSubstr("did you mean 'loss'"));
}

std::string Put(const std::string& name, const std::string& bytes) {
  const std::filesystem::path path = testing::TempDir() + name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << bytes;
  return path;
}

TEST(ContentTest, FindsAFileByAllOfItsBytes) {
  const std::string bytes(200'000, 'x');
  const Content content = Content::Of(Put("wanted", bytes + "a")).value();
  const std::string copy = Put("files/deep/copy", bytes + "a");
  const std::string other = Put("files/other", bytes + "b");
  const std::string folder = testing::TempDir() + "files";
  std::filesystem::create_directory_symlink("..", folder + "/deep/loop");
  EXPECT_THAT(content.FindIn(folder), ElementsAre(copy));
  EXPECT_THAT(content.FindIn(copy), ElementsAre(copy));
  EXPECT_THAT(content.FindIn(other), IsEmpty());
  EXPECT_THAT(content.FindIn(folder + "/gone"), IsEmpty());
}

TEST(ContentTest, FindsAFolderByItsNamesAndBytes) {
  for (const std::string folder : {"mine", "in/same", "in/more", "in/edited"}) {
    Put(folder + "/a", "1");
    Put(folder + "/b/c", folder == "in/edited" ? "3" : "2");
  }
  Put("in/more/d", "");
  Put("in/less/a", "1");
  const std::string top = testing::TempDir();
  const Content content = Content::Of(top + "mine/").value();
  EXPECT_THAT(content.FindIn(top + "in"), ElementsAre(top + "in/same"));
  EXPECT_THAT(content.FindIn(top + "in/same"), ElementsAre(top + "in/same"));
}

TEST(ContentTest, RefusesWhatHasNoContent) {
  const std::string empty = testing::TempDir() + "empty";
  EXPECT_THAT(Content::Of(empty).status().message(), HasSubstr("cannot read"));
  std::filesystem::create_directory(empty);
  EXPECT_THAT(Content::Of(empty).status().message(),
              HasSubstr("holds no files"));
}

}  // namespace
}  // namespace penstock::history
