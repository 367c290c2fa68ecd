// CSV files as people and their programs save them.

#include <fstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/testing/frames.h"

namespace penstock::analysis {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Fields = std::vector<Field>;

constexpr Type kNumber = {Kind::kNumber};
constexpr Type kText = {Kind::kText};

class CsvTest : public ::testing::Test {
 protected:
  Dataset Csv(std::string_view content, CsvOptions options = {}) {
    const std::string path = ::testing::TempDir() + "in.csv";
    std::ofstream(path, std::ios::binary) << content;
    said_.clear();
    options.report = [this](const std::string& line) { said_.push_back(line); };
    return CsvFile(path, std::move(options));
  }

  static FittedTransform Copier(const Fields& fields) {
    const auto copy = [&](Inputs&, Outputs& out) {
      for (const Field& field : fields) {
        out.Add(field.name,
                Column<double>(internal::MakeInput(field.name, field.type)));
      }
    };
    return Fit(copy, {}).value();
  }

  // Returns the values of the columns, or the error.
  static std::string Read(const Dataset& data,
                          const Fields& fields = {{"k", kText},
                                                  {"x", kNumber}}) {
    const auto frame = testing::Apply(Copier(fields), data);
    if (!frame.ok()) return std::string(frame.status().message());
    return absl::StrJoin(*frame, " ", [](std::string* out, const Array& array) {
      *out += ToString(array, 12);
    });
  }

  static std::string Types(const Dataset& data) {
    const auto fields = ColumnsOf(data);
    if (!fields.ok()) return std::string(fields.status().message());
    return absl::StrJoin(
        *fields, ", ", [](std::string* out, const Field& field) {
          absl::StrAppend(out, field.name, ": ", ToString(field.type));
        });
  }

  std::vector<std::string> said_;
};

TEST_F(CsvTest, NeedsNoOptionWhereOneReadingFits) {
  for (const std::string_view content : {
           "k;x\na;1234.5\nb;2\n",
           "k;x\r\na;1234,5\r\nb;2",
           "k;x\na;1.234,5\nb;2\n",
           "k;x\na;1\u202F234,5\nb;2\n",
           "k;x\na;1'234.5\nb;2\n",
           "k,x\na,\"1,234.5\"\nb,2\n",
           "k,x\na,\"1234,5\"\nb,2\n",
           "k\tx\na\t1234.5\nb\t2\n",
           "k|x\na|1234.5\nb|2\n",
           "sep=:\nk:x\na:1234.5\nb:2\n",
           "\"A title\nk,x\na,1234.5\nb,2\n",
           "Sales, March\n\nk;x\na;1234,5\nb;2\n",
           "Sales,\n,\nk,x\na,1234.5\nb,2\n",
           "# made by a, b, c\nk,x\na,1234.5\nb,2\n",
           ",\nk,x\n,\na,1234.5\n,,,\nb,2\n,",
           " k , x \na,1234.5\nb,2\n",
           "k,x,\na,1234.5,\nb,2,\n",
           "k,x\na,1234.5,\nb,2,\n",
           "k,x,\na,1234.5\nb,2\n",
       }) {
    SCOPED_TRACE(content);
    EXPECT_EQ(Read(Csv(content)), R"(["a", "b"] [1234.5, 2])");
    EXPECT_EQ(Types(Csv(content)), "k: text, x: number");
  }
}

TEST_F(CsvTest, DropsTheSpaceThatFollowsEverySeparator) {
  EXPECT_EQ(Read(Csv("x, k\n1, a\n")), R"(["a"] [1])");
  EXPECT_EQ(Read(Csv("x,k\n1, a\n")), R"([" a"] [1])");
  EXPECT_EQ(Read(Csv("x, k\n1, a\n"), {{" k", kText}}), R"([" a"])");
}

TEST_F(CsvTest, SaysOnceWhatItWorkedOut) {
  const Dataset data = Csv("Title\nk;x\na;1,5\n;\n");
  EXPECT_EQ(Read(data), Read(data));
  EXPECT_THAT(
      said_, ElementsAre(EndsWith("the separator ';' and the header on line 2"),
                         EndsWith("rows of only separators are skipped"),
                         EndsWith("the decimal mark ','")));
  EXPECT_EQ(data.internal_source().TakeConventions()->DecimalMark(), ',');
  EXPECT_EQ(Read(Csv("k,x\na,1.5\n")), R"(["a"] [1.5])");
  EXPECT_THAT(said_, IsEmpty());
}

TEST_F(CsvTest, NamesSeveralReadingsUnlessAnOptionOrAColumnChooses) {
  const std::string_view both = "a,b;c\n1,2;3\n";
  EXPECT_THAT(
      Types(Csv(both)),
      HasSubstr("',' and the header on line 1, or with the separator ';'"));
  EXPECT_EQ(Types(Csv(both, {.separator = ','})), "a: integer, b;c: text");
  EXPECT_EQ(Read(Csv(both), {{"c", kNumber}}), "[3]");

  const std::string_view tags = "tags\na|b\nc|d\n";
  EXPECT_THAT(Types(Csv(tags)), HasSubstr("on line 2, or with"));
  EXPECT_EQ(Types(Csv(tags, {.skip_rows = 0})), "tags: text");
  EXPECT_EQ(Read(Csv(tags), {{"tags", kText}}), R"(["a|b", "c|d"])");
}

TEST_F(CsvTest, NeverTakesARowOfDataForTheHeader) {
  EXPECT_THAT(Types(Csv("k,x\nr,a,b\ns,c,d\n")),
              HasSubstr("line 2 has 3 cells"));
  EXPECT_THAT(Types(Csv("k,x\n1\na,b\nc,d\n")), HasSubstr("line 2 has 1 cell"));
  EXPECT_THAT(Types(Csv("k,x\na,1,\nb,2,3\n")),
              HasSubstr("line 3 has 3 cells"));
}

TEST_F(CsvTest, GivesBothReadingsOfAThousandUnlessTheMarkIsKnown) {
  const std::string_view content = "k,x\na,\"1,234\"\nb,950\n";
  const auto both = HasSubstr(
      "line 2, column 'x': '1,234' is 1234 if the decimal mark is '.', and "
      "1.234 if it is ','");
  EXPECT_THAT(Read(Csv(content)), both);
  EXPECT_THAT(Types(Csv(content)), both);
  EXPECT_THAT(Read(Csv(content, {.decimal_mark = '.'})),
              EndsWith("[1234, 950]"));
  EXPECT_THAT(Read(Csv(content, {.decimal_mark = ','})),
              EndsWith("[1.234, 950]"));
  EXPECT_THAT(Read(Csv("k,x\na,\"1,234\"\nb,\"-12,34,567\"\n")),
              EndsWith("[1234, -1234567]"));
  EXPECT_THAT(Read(Csv("k;x\na;1.234\n")), HasSubstr("and 1234 if it is ','"));
  EXPECT_THAT(Read(Csv("k;x\na;1.234\nb;0,5\n")), EndsWith("[1234, 0.5]"));
  EXPECT_THAT(Read(Csv("k;x\na;1.234\n", {.separator = ';'})),
              EndsWith("[1.234]"));
  EXPECT_THAT(Read(Csv("k,x\n\"1,2\",1.234\n")), EndsWith("[1.234]"));
  EXPECT_THAT(Read(Csv("k,x\na,\"1,23,4\"\n")), HasSubstr("is not a number"));
}

TEST_F(CsvTest, NeverJoinsRowsAtAStrayQuote) {
  const std::string_view stray = "k\tx\n\"Good\t1\nok\t2\na 5\" screen\t3\n";
  EXPECT_THAT(Read(Csv(stray)),
              HasSubstr("line 2 has a cell that begins with a quote"));
  EXPECT_EQ(Read(Csv(stray, {.quote = CsvOptions::kNoQuote}), {{"x", kNumber}}),
            "[1, 2, 3]");
  const std::string_view closed = "k\tx\n\"Good\t1\nscreen 5\"\t3\n";
  EXPECT_THAT(Read(Csv(closed)), HasSubstr("lines 2 to 3 are one row if"));
  EXPECT_THAT(Read(Csv(closed, {.quote = '"'})), EndsWith(" [3]"));
}

TEST_F(CsvTest, TakesAnotherQuoteAndAnEscape) {
  EXPECT_EQ(Read(Csv("k,x\n'a\\, b, c',1\n", {.quote = '\'', .escape = '\\'})),
            R"(["a, b, c"] [1])");
  EXPECT_THAT(Read(Csv("k,x\n", {.escape = '"'})),
              HasSubstr("must be different"));
}

TEST_F(CsvTest, KeepsALineOfSeparatorsWithinQuotes) {
  const auto frame =
      testing::Apply(Copier({{"k", kText}}), Csv("k,x\n\"a\n,\nb\",1\n,\n"));
  ASSERT_EQ(frame.value()[0].rows(), 1);
  EXPECT_EQ(frame.value()[0].Text(0), "a\n,\nb");
}

TEST_F(CsvTest, ReadsABlankLineOfOneColumnAsNull) {
  EXPECT_EQ(Read(Csv("x\n1.0\n\n3.0\n"), {{"x", kNumber}}), "[1, null, 3]");
  EXPECT_EQ(Read(Csv("x\r\n\r\n1\r\n\r\n"), {{"x", kNumber}}),
            "[null, 1, null]");
  EXPECT_THAT(Read(Csv("x\n\n\nbad\n"), {{"x", kNumber}}), HasSubstr("line 4"));
}

TEST_F(CsvTest, ReadsBackTheRowsOfNullsThatItWrote) {
  const std::string output = ::testing::TempDir() + "out.csv";
  for (const Fields& fields : {Fields{{"k", kText}, {"x", kNumber}},
                               Fields{{"x", kNumber}, {"k", kText}}}) {
    ASSERT_TRUE(
        TransformFile(Copier(fields), Csv("k,x,y\n,,1\na,2,1\n"), output).ok());
    EXPECT_EQ(Read(CsvFile(output)), R"([null, "a"] [null, 2])");
  }
}

TEST_F(CsvTest, TakesTheEncodingFromAByteOrderMark) {
  for (const auto& [width, low] : {std::pair(2, 0), {2, 1}, {4, 0}, {4, 3}}) {
    std::string bytes;
    for (const char16_t c : std::u16string_view(u"\uFEFFk,x\né,1\n")) {
      std::string unit(width, '\0');
      unit[low] = static_cast<char>(c);
      unit[low == 0 ? 1 : low - 1] = static_cast<char>(c >> 8);
      bytes += unit;
    }
    EXPECT_EQ(Read(Csv(bytes)), R"(["é"] [1])") << width << " " << low;
  }
}

TEST_F(CsvTest, InfersOnlyTypesThatLoseNothing) {
  EXPECT_EQ(
      Types(Csv(
          "zip,sim,id,mixed,small\n"
          "02134,89000000000000000010,9007199254740993,9007199254740993,0.5\n"
          "2134,89000000000000000011,0,0.5,0\n")),
      "zip: text, sim: text, id: integer, mixed: text, small: number");
  const Dataset gaps = Csv("a,b,c\n1,1,Yes\nNone,nan,no\n");
  EXPECT_EQ(Types(gaps), "a: integer, b: number, c: Boolean");
  EXPECT_EQ(Read(gaps, ColumnsOf(gaps).value()),
            "[1, null] [1, nan] [true, false]");
}

TEST_F(CsvTest, WarnsWhenStrayCellsMakeNumbersText) {
  EXPECT_EQ(Types(Csv("k,x\na,1\nb,2\n3,?\nc,4\nd,5\n")), "k: text, x: text");
  EXPECT_THAT(said_, ElementsAre(HasSubstr(
                         "column 'x' is text, although 4 of its 5 values "
                         "are numbers; the first other is '?' on line 4")));
}

}  // namespace
}  // namespace penstock::analysis
