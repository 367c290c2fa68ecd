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
#include "penstock/examples/quickstart/ml/csv.h"
#include "penstock/examples/quickstart/ml/features.h"
#include "penstock/examples/quickstart/ml/softmax.h"
#include "penstock/examples/quickstart/ml/storage.h"
#include "penstock/examples/quickstart/ml/table.h"

namespace quickstart {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

constexpr char kRows[] = "1,red,a\n2,red,a\nNA,blue,b\n4,red,b\n5,red,b\n";

std::string Scratch() { return testing::TempDir() + "file"; }

absl::StatusOr<Table> Read(const std::string& csv, const char* label = "y") {
  std::ofstream(Scratch()) << csv;
  const auto columns = ReadCsv(Scratch());
  if (!columns.ok()) return columns.status();
  return ToTable(*columns, label);
}

std::string Refusal(const std::string& csv, const char* label = "y") {
  return std::string(Read(csv, label).status().message());
}

std::string Clean() { return std::string("x,colour,y\n") + kRows; }

TEST(ReadTest, TakesColumnsOfNumbersAndRowsWithALabel) {
  const Table table = Read(
                          "\xef\xbb\xbfx , colour, Y\r\n\r\n  \r\n,,\r\n 7 "
                          ",\"a,\nb\", a \r\n9,red,\n" +
                          std::string(kRows))
                          .value();
  EXPECT_THAT(table.features, ElementsAre("x"));
  EXPECT_THAT(table.classes, ElementsAre("a", "b"));
  ASSERT_EQ(table.rows.size(), 6);
  EXPECT_THAT(table.rows[0].values, ElementsAre(7));
  EXPECT_THAT(table.rows[3].values, ElementsAre(IsNan()));
  EXPECT_EQ(table.rows[3].label, 1);
}

TEST(ReadTest, LeavesOutSavedRowNumbers) {
  EXPECT_THAT(
      Read(",x,y\n0,1,a\n1,1,a\n2,1,a\n3,2,b\n4,2,b\n").value().features,
      ElementsAre("x"));
}

TEST(ReadTest, ListsTheColumnsForAWrongLabel) {
  EXPECT_EQ(Refusal(Clean(), "z"),
            "no column is named 'z'; the columns are 'x', 'colour', 'y'");
  EXPECT_THAT(Refusal(std::string("y,x,y\n") + kRows),
              HasSubstr("more than one"));
}

TEST(ReadTest, NamesTheCauseOfARefusal) {
  EXPECT_THAT(Refusal("x;y\n1;a\n"), HasSubstr("comma-separated"));
  EXPECT_THAT(Refusal("Title\n" + Clean()), HasSubstr("in its first line"));
  EXPECT_THAT(Refusal(Clean() + "1,red\n"), HasSubstr("Row #7"));
  EXPECT_THAT(Refusal(Clean() + "1,red,\xe9\n"), HasSubstr("not UTF-8"));
  EXPECT_THAT(Refusal(Clean() + "\"1,5\",red,a\n"),
              HasSubstr("'x' holds numbers, but data row 6 has '1,5'"));
  EXPECT_THAT(Refusal(Clean() + "1,red,a\n?,red,a\n"), HasSubstr("has '?'"));
  EXPECT_THAT(Refusal(""), HasSubstr("Empty"));
  EXPECT_THAT(Refusal("x,y\n1,a\n"), HasSubstr("needs 5 rows"));
  EXPECT_THAT(Refusal("y\na\na\na\na\na\n"), HasSubstr("'y' has 1"));
  EXPECT_THAT(Refusal("y\na\na\na\nb\nb\n"), HasSubstr("numbers to learn"));
}

TEST(SplitTest, PutsEachRowInOnePart) {
  Table table;
  for (size_t i = 0; i < 100; ++i) table.rows.push_back({.label = i});
  const Split split = SplitRows(table);
  EXPECT_EQ(split.train.rows.size(), 60);
  EXPECT_EQ(split.validation.rows.size(), 20);
  EXPECT_EQ(split.test.rows.size(), 20);
  std::set<size_t> seen;
  for (const Table& part : {split.train, split.validation, split.test}) {
    for (const Row& row : part.rows) seen.insert(row.label);
  }
  EXPECT_EQ(seen.size(), 100);
}

TEST(SoftmaxTest, TakesTheStepWorkedOutOnPaper) {
  const Table table = {{"x", "same"}, {"a", "b"}, {{{1, 7}, 0}, {{5, 7}, 1}}};
  Softmax model = Untrained(table);
  EXPECT_THAT(model.means, ElementsAre(3, 7));
  EXPECT_THAT(model.scales, ElementsAre(2, 1));
  EXPECT_DOUBLE_EQ(Descend(model, table, 1), std::log(2));
  EXPECT_THAT(model.weights,
              ElementsAre(ElementsAre(-0.5, 0, 0), ElementsAre(0.5, 0, 0)));
  EXPECT_DOUBLE_EQ(Evaluate(model, table).loss, std::log(1 + std::exp(-1)));
  EXPECT_EQ(Evaluate(model, table).accuracy, 1);
}

TEST(StorageTest, KeepsMissingValuesAndKnowsTheFormat) {
  ASSERT_EQ(Save(Read(Clean()).value(), Scratch()), absl::OkStatus());
  Table table;
  ASSERT_EQ(Load(Scratch(), table), absl::OkStatus());
  EXPECT_THAT(table.rows.at(2).values, ElementsAre(IsNan()));
  EXPECT_THAT(Untrained(table).means, ElementsAre(3));
  Softmax model;
  EXPECT_THAT(Load(Scratch(), model).message(),
              HasSubstr("is not quickstart-softmax/1"));
}

}  // namespace
}  // namespace quickstart
