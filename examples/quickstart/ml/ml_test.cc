#include <cmath>
#include <cstddef>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/examples/quickstart/ml/softmax.h"
#include "penstock/examples/quickstart/ml/split.h"
#include "penstock/examples/quickstart/ml/storage.h"
#include "penstock/examples/quickstart/ml/table.h"
#include "penstock/runtime/analysis/frame.h"

namespace quickstart {
namespace {

using ::penstock::analysis::Array;
using ::penstock::analysis::Frame;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr char kRows[] = "1,red,a\n2,red,a\nNA,blue,b\n4,red,b\n5,red,b\n";

std::string Scratch() { return testing::TempDir() + "file"; }

absl::StatusOr<Split> Read(const std::string& csv, const char* label = "y") {
  std::ofstream(Scratch()) << csv;
  return SplitCsv(Scratch(), label);
}

// A line for each column of each part.
std::string Shown(const std::string& csv) {
  const absl::StatusOr<Split> split = Read(csv);
  if (!split.ok()) return std::string(split.status().message());
  std::string text;
  for (const Frame& part : {split->train, split->validation, split->test}) {
    for (const Array& column : part)
      text += column.name() + ": " + ToString(column) + "\n";
  }
  return text;
}

std::string Refusal(const std::string& csv, const char* label = "y") {
  return std::string(Read(csv, label).status().message());
}

std::string Clean() { return std::string("x,colour,y\n") + kRows; }

TEST(SplitTest, PutsTheLabelFirstAndTellsNumbersFromText) {
  std::vector<std::string> columns;
  const Split split = Read(Clean()).value();
  for (const Array& column : split.train)
    columns.push_back(column.name() + " " + ToString(column.type()));
  EXPECT_THAT(columns, ElementsAre("y text", "x number", "colour text"));
}

TEST(SplitTest, ReadsAFileAsPeopleSaveIt) {
  EXPECT_EQ(Shown("\xef\xbb\xbfx , colour, Y\r\n\r\n  \r\n,,\r\n 1 ,\"red\", a "
                  "\r\n9,\"a,\nb\",\r\n"
                  "2, red,a\r\n NA,blue,b\r\n4,red,b\r\n5,red,b"),
            Shown(Clean()));
}

TEST(SplitTest, TakesNaForAClassOnlyAmongText) {
  const auto rows = [](const std::string& a, const std::string& b) {
    const std::string three = "1,NA\n2," + a + "\n3," + b + "\n";
    const Split split = Read("x,y\n" + three + three + three).value();
    return split.train[0].rows() + split.validation[0].rows() +
           split.test[0].rows();
  };
  EXPECT_EQ(rows("EU", "APAC"), 9);
  EXPECT_EQ(rows("0", "1"), 6);
}

TEST(SplitTest, LeavesOutSavedRowNumbersAndEmptyColumns) {
  EXPECT_EQ(Shown(",x,colour,y,note\n0,1,red,a,\n1,2,red,a,\n2,nan,blue,b,\n3,"
                  "4,red,b,\n4,5,red,b,\n"),
            Shown(Clean()));
}

TEST(SplitTest, ReadsASpreadsheetsTitleSemicolonsAndDecimalCommas) {
  EXPECT_EQ(
      Shown("Title;;\nx;colour;y\n1.000,5;red;a\n2;red;a\n;;\n3;blue;b\n4;red;"
            "b\n5;red;b\n"),
      Shown("x,colour,y\n1000.5,red,a\n2,red,a\n3,blue,b\n4,red,b\n5,red,b\n"));
}

TEST(SplitTest, KeepsCodesAsText) {
  const Split split = Read(Clean() + "02134,red,a\n").value();
  EXPECT_EQ(split.train[1].type().kind, penstock::analysis::Kind::kText);
}

TEST(SplitTest, ListsTheColumnsForAWrongLabel) {
  EXPECT_EQ(Refusal(Clean(), "z"),
            Scratch() +
                ": no column is named 'z'; the columns are 'x', 'colour', 'y'");
  EXPECT_THAT(Refusal(std::string("y,x,Y\n") + kRows),
              HasSubstr("more than one"));
}

TEST(SplitTest, NamesTheCauseOfARefusal) {
  EXPECT_THAT(Refusal(Clean() + "1,red\n"), HasSubstr("line 7 has 2 cells"));
  EXPECT_THAT(Refusal(Clean() + "1,red,\xe9\n"), HasSubstr("not UTF-8"));
  EXPECT_THAT(Refusal(Clean() + "\"1,500\",red,a\n"),
              HasSubstr("line 7, column 'x': '1,500' is 1500 if"));
  EXPECT_THAT(Refusal(Clean() + "1,red,a\n?,red,a\n"),
              HasSubstr("'x' holds numbers, but data row 7 has '?'"));
  EXPECT_THAT(Refusal(""), HasSubstr("no header"));
  EXPECT_THAT(Refusal("x,y\n1,a\n2,b\n"), HasSubstr("needs 5 rows"));
  EXPECT_THAT(Refusal("y\na\na\na\na\na\n"), HasSubstr("'y' has 1"));
  EXPECT_THAT(Refusal("y\na\na\na\nb\nb\n"), HasSubstr("values to learn"));
}

TEST(SplitTest, PutsEachRowInOnePartAndEachClassInTraining) {
  std::string csv = "x,y\n";
  for (int i = 0; i < 120; ++i)
    csv += std::to_string(i) + "," + std::to_string(i < 20 ? i : 0) + "\n";
  const Split split = Read(csv).value();
  EXPECT_EQ(split.train[0].rows(), 80);
  EXPECT_EQ(split.validation[0].rows(), 20);
  EXPECT_EQ(split.test[0].rows(), 20);
  std::set<double> seen;
  for (const Frame& part : {split.train, split.validation, split.test}) {
    seen.insert(part[1].numbers().begin(), part[1].numbers().end());
  }
  EXPECT_EQ(seen.size(), 120);
  std::set<std::string> classes;
  for (size_t row = 0; row < 80; ++row)
    classes.emplace(split.train[0].Text(row));
  EXPECT_EQ(classes.size(), 20);
}

TEST(SoftmaxTest, TakesTheStepWorkedOutOnPaper) {
  const Table table = {{"x", "zero"}, {"a", "b"}, {{{-1, 0}, 0}, {{1, 0}, 1}}};
  Softmax model = Untrained(table);
  EXPECT_DOUBLE_EQ(Descend(model, table, 1), std::log(2));
  EXPECT_THAT(model.weights,
              ElementsAre(ElementsAre(-0.5, 0, 0), ElementsAre(0.5, 0, 0)));
  EXPECT_DOUBLE_EQ(Evaluate(model, table).loss, std::log(1 + std::exp(-1)));
  EXPECT_EQ(Evaluate(model, table).accuracy, 1);
}

TEST(StorageTest, KeepsAModelAndKnowsTheFormat) {
  ASSERT_EQ(Save({{"x"}, {"a"}, {{0.1, 2}}}, Scratch()), absl::OkStatus());
  Softmax model;
  ASSERT_EQ(Load(Scratch(), model), absl::OkStatus());
  EXPECT_THAT(model.weights, ElementsAre(ElementsAre(0.1, 2)));
  std::ofstream(Scratch()) << R"({"format": "other"})";
  EXPECT_THAT(Load(Scratch(), model).message(),
              HasSubstr("is not quickstart-softmax/2"));
}

}  // namespace
}  // namespace quickstart
