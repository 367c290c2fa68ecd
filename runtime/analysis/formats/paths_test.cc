// Folders and patterns as datasets, and how a file's format is found.

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/analysis.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/read_frame.h"

namespace penstock::analysis {
namespace {

namespace fs = std::filesystem;

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Path(const std::string& name) {
  return absl::StrCat(
      ::testing::TempDir(), "/",
      ::testing::UnitTest::GetInstance()->current_test_info()->name(), "/",
      name);
}

void Write(const std::string& name, const std::string& content) {
  fs::create_directories(fs::path(Path(name)).parent_path());
  std::ofstream(Path(name)) << content;
}

FittedTransform CopyOfX() {
  return Fit([](Inputs& in, Outputs& out) { out.Add("x", in.Integer("x")); },
             {})
      .value();
}

void WriteParquet(const std::string& name, const std::string& csv) {
  Write("source.csv", csv);
  ASSERT_TRUE(TransformFile(CopyOfX(), CsvFile(Path("source.csv")), Path(name),
                            {.format = FileFormat::kParquet})
                  .ok());
}

// Gives the name and the values of each column that ColumnsOf() finds, or the
// error.
std::string All(const Dataset& data) {
  const auto columns = ColumnsOf(data);
  if (!columns.ok()) return std::string(columns.status().message());
  const auto frame = ReadFrame(data, *columns);
  if (!frame.ok()) return std::string(frame.status().message());
  std::string text;
  for (const Array& array : *frame)
    absl::StrAppend(&text, text.empty() ? "" : " ", array.name(), "=",
                    ToString(array));
  return text;
}

TEST(PathsTest, KnowsParquetByItsContent) {
  for (const char* name : {"bare", "wrong.csv"}) {
    WriteParquet(name, "x\n1\n2\n");
    EXPECT_EQ(All(DataFile(Path(name))), "x=[1, 2]");
  }
  Write("text", "PAR1,b\n1,2\n");
  EXPECT_EQ(All(DataFile(Path("text"))), "PAR1=[1] b=[2]");
}

TEST(PathsTest, ReadsAFolderAsSparkWritesIt) {
  Write("run=7/_SUCCESS", "");
  Write("run=7/_temporary/0/part-0.csv", "x\n9\n");
  Write("run=7/day=1_$folder$", "");
  Write("run=7/day=1/_city=a%2Fb+c/.part-0.csv.crc", "junk");
  Write("run=7/day=1/_city=a%2Fb+c/part-0.csv", "x\n1\n2\n");
  Write("run=7/day=1/_city=a%2Fb+c/part-1.csv", "");
  WriteParquet("run=7/day=2/_city=__HIVE_DEFAULT_PARTITION__/000000_0",
               "x\n3\n");
  for (const std::string& path :
       {Path("run=7"), Path("run=7/"), "file://" + Path("run=7")}) {
    EXPECT_EQ(All(DataFile(path)),
              R"(x=[1, 2, 3] day=[1, 1, 2] _city=["a/b+c", "a/b+c", null])");
  }
}

TEST(PathsTest, KeepsZerosOfFolderNamesAndPrefersAFilesOwnColumn) {
  Write("t/month=01/x=7/a.csv", "x\n1\n");
  Write("t/month=12/x=7/a.csv", "x\n2\n");
  EXPECT_EQ(All(CsvFile(Path("t"))), R"(x=[1, 2] month=["01", "12"])");
  Write("t/month=May/a.csv", "x\n2\n");
  const std::vector<Field> month = {{"month", {Kind::kInteger}}};
  EXPECT_THAT(ReadFrame(CsvFile(Path("t")), month).status().message(),
              HasSubstr("month=May/a.csv: column 'month', from the name of its "
                        "folder: 'May' is not"));
}

TEST(PathsTest, AddsColumnsToCsvWhoseLayoutIsWorkedOut) {
  Write("t/day=1/a.csv", "Title\nk;x\nday;1,5\ny;2,5\n");
  Write("t/day=2/a.csv", "k;x;y\nc;3,5;4\n");
  const Dataset data = DataFile(Path("t"), {}, {.missing_as_null = true});
  EXPECT_EQ(
      All(data),
      R"(k=["day", "y", "c"] x=[1.5, 2.5, 3.5] day=[1, 1, 2] y=[null, null, 4])");
  const std::vector<Field> day = {{"day", {Kind::kInteger}}};
  EXPECT_EQ(ToString(ReadFrame(data, day).value()[0]), "[1, 1, 2]");
}

TEST(PathsTest, MatchesPatterns) {
  Write("t/a.csv", "x\n1\n");
  Write("t/b[1].csv", "x\n2\n");
  Write("t/notes.txt", "y\nz\n");
  Write("t/d=1/a.csv", "x\n3\n");
  Write("t/d=22/a.csv", "x\n4\n");
  EXPECT_EQ(All(DataFile(Path("t/*.csv"))), "x=[1, 2]");
  EXPECT_EQ(All(DataFile("file://" + Path("t/*.csv"))), "x=[1, 2]");
  EXPECT_EQ(All(DataFile(Path("t/b[1].csv"))), "x=[2]");
  EXPECT_EQ(All(DataFile(Path("t/d=?"))), "x=[3] d=[1]");
  EXPECT_EQ(All(DataFile(Path("t/*/[a-c].csv"))), "x=[3, 4] d=[1, 22]");
  EXPECT_EQ(All(DataFile(Path("t/**/a.csv"), {}, {.missing_as_null = true})),
            "x=[1, 3, 4] d=[null, 1, 22]");
  EXPECT_EQ(All(DataFile(Path("t/*.pq"))),
            Path("t/*.pq") + ": the pattern matches no data files");
}

TEST(PathsTest, AColumnThatOldFilesLackIsAnErrorOrNull) {
  WriteParquet("t/0.parquet", "x\n1\n");
  Write("t/1.csv", "x\n2\n");
  Write("t/2.csv", "y,x,z\nnew,3,[4]\n");
  EXPECT_THAT(All(DataFile(Path("t"))),
              HasSubstr("t/0.parquet: it has no column 'y'"));
  const Dataset lenient = DataFile(Path("t"), {}, {.missing_as_null = true});
  EXPECT_EQ(All(lenient),
            R"(x=[1, 2, 3] y=[null, null, "new"] z=[null, null, [4]])");

  // What was cached with the option does not hide the error without it.
  const auto count = [](Inputs& in, Outputs& out) {
    out.Keep("n", Size(in.Text("y")));
  };
  EXPECT_TRUE(Fit(count, {lenient}, {.cache = Path("cache")}).ok());
  EXPECT_THAT(Fit(count, {DataFile(Path("t"))}, {.cache = Path("cache")})
                  .status()
                  .message(),
              HasSubstr("no column 'y'"));
}

TEST(PathsTest, CachesEachFileWithTheValuesOfItsFolders) {
  const Dataset folder = DataFile(Path("t"));
  std::vector<bool> cached;
  const auto sum_of_days = [&] {
    cached.clear();
    const auto note = [&](const Progress& progress) {
      if (progress.done) cached.push_back(progress.cached);
    };
    const auto sum = [](Inputs& in, Outputs& out) {
      out.Add("sum", Sum(in.Integer("day")) + in.Integer("x"));
    };
    const auto fitted =
        Fit(sum, {folder}, {.cache = Path("cache"), .progress = note});
    EXPECT_TRUE(TransformFile(fitted.value(), folder, Path("out.csv")).ok());
    return All(DataFile(Path("out.csv")));
  };
  Write("t/day=1/a.csv", "x\n0\n");
  EXPECT_EQ(sum_of_days(), "sum=[1]");
  Write("t/day=2/a.csv", "x\n0\n");
  EXPECT_EQ(sum_of_days(), "sum=[3, 3]");
  EXPECT_THAT(cached, ElementsAre(true, false));
}

TEST(PathsTest, AFitOfAFolderRemembersItsNullMarkers) {
  Write("t/day=1/a.csv", "x\n1\n-999\n");
  const auto centre = [](Inputs& in, Outputs& out) {
    out.Add("x", in.Integer("x") - Min(in.Integer("x")) + in.Integer("day"));
  };
  const auto fitted = Fit(centre, {DataFile(Path("t"), {.nulls = {"-999"}})});
  ASSERT_TRUE(
      TransformFile(fitted.value(), DataFile(Path("t")), Path("out.parquet"))
          .ok());
  EXPECT_EQ(All(DataFile(Path("out.parquet"))), "x=[1, null]");
}

TEST(PathsTest, NeverReplacesAFileOfTheFolderThatItReads) {
  Write("t/a.csv", "x,y\n1,2\n");
  EXPECT_THAT(TransformFile(CopyOfX(), DataFile(Path("t")), Path("t/a.csv"))
                  .status()
                  .message(),
              HasSubstr("would replace a file of the input"));
  EXPECT_EQ(All(DataFile(Path("t"))), "x=[1] y=[2]");
}

}  // namespace
}  // namespace penstock::analysis
