#include "penstock/runtime/analysis/io.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <memory>
#include <optional>
#include <random>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "arrow/array/array_base.h"
#include "arrow/io/file.h"
#include "arrow/json/from_string.h"
#include "arrow/record_batch.h"
#include "arrow/table.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "parquet/arrow/reader.h"
#include "parquet/arrow/writer.h"
#include "penstock/runtime/analysis/fit.h"
#include "penstock/runtime/analysis/formats/parquet/hybrid_decoder.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/mappers.h"
#include "penstock/runtime/analysis/testing/frames.h"
#include "penstock/sdk/base/files.h"

namespace penstock::analysis {
namespace {

using ::testing::HasSubstr;
using Fields = std::vector<Field>;

constexpr Type kNumber = {Kind::kNumber};
constexpr Type kInteger = {Kind::kInteger};
constexpr Type kBoolean = {Kind::kBoolean};
constexpr Type kText = {Kind::kText};
constexpr Type kNumbers = {Kind::kNumber, true};
constexpr Type kIntegers = {Kind::kInteger, true};
constexpr Type kTexts = {Kind::kText, true};

std::string Folder() {
  const std::string folder = absl::StrCat(
      ::testing::TempDir(), "/",
      ::testing::UnitTest::GetInstance()->current_test_info()->name(), "/");
  std::filesystem::create_directories(folder);
  return folder;
}

std::string File(std::string_view content, std::string name = "in.csv") {
  std::ofstream(Folder() + name, std::ios::binary) << content;
  return Folder() + name;
}

std::string Content(const std::string& path) {
  return penstock::internal::ReadFile(path).value();
}

FittedTransform Copier(const Fields& fields) {
  const auto copy = [&](Inputs&, Outputs& out) {
    for (const Field& field : fields)
      out.Add(field.name,
              Column<double>(internal::MakeInput(field.name, field.type)));
  };
  return Fit(copy, {}).value();
}

// The values of the columns, or the error after the dataset's name.
std::string Read(const Dataset& data, const Fields& fields) {
  const absl::StatusOr<Frame> frame = testing::Apply(Copier(fields), data);
  if (!frame.ok())
    return std::string(
        absl::StripPrefix(frame.status().message(), data.name() + ": "));
  return absl::StrJoin(*frame, " ", [](std::string* out, const Array& array) {
    *out += ToString(array, 17);
  });
}

std::string ReadCsv(std::string_view content, const Fields& fields,
                    CsvOptions options = {}) {
  return Read(CsvFile(File(content), std::move(options)), fields);
}

std::string Inferred(const Dataset& data) {
  const auto fields = ColumnsOf(data);
  if (!fields.ok()) return std::string(fields.status().message());
  return absl::StrJoin(*fields, ", ", [](std::string* out, const Field& field) {
    absl::StrAppend(out, field.name, ": ", ToString(field.type));
  });
}

// With one column, "x".
std::shared_ptr<arrow::RecordBatch> Batch(std::shared_ptr<arrow::DataType> type,
                                          const std::string& json) {
  const auto array = arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
  return arrow::RecordBatch::Make(arrow::schema({arrow::field("x", type)}),
                                  array->length(), {array});
}

std::string Parquet(const std::shared_ptr<arrow::RecordBatch>& batch,
                    parquet::WriterProperties::Builder properties = {},
                    int64_t group_rows = 2500) {
  const std::string path = Folder() + "in.parquet";
  const arrow::Status status = parquet::arrow::WriteTable(
      *arrow::Table::FromRecordBatches({batch}).ValueOrDie(),
      arrow::default_memory_pool(),
      arrow::io::FileOutputStream::Open(path).ValueOrDie(), group_rows,
      properties.build(),
      parquet::ArrowWriterProperties::Builder().store_schema()->build());
  EXPECT_TRUE(status.ok()) << status.ToString();
  return path;
}

std::shared_ptr<arrow::Table> ReadWithArrow(const std::string& path) {
  // Reading ahead uses Arrow's threads, which ThreadSanitizer cannot follow.
  parquet::ArrowReaderProperties properties;
  properties.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  EXPECT_TRUE(builder.OpenFile(path).ok());
  return builder.properties(properties)
      ->Build()
      .ValueOrDie()
      ->ReadTable()
      .ValueOrDie();
}

// Stretches of nulls, of repeats and of a mix.
std::string RandomJson(int rows, std::string_view quote) {
  std::mt19937 random(7);
  std::vector<std::string> values;
  for (int row = 0; row < rows; ++row) {
    const int stretch = row / 1100 % 4;
    const bool null = stretch == 0 ? random() % 5 == 0 : stretch == 2;
    const auto value = stretch == 1 ? row / 50 : random() % 3000;
    values.push_back(null ? "null" : absl::StrCat(quote, value, quote));
  }
  return absl::StrCat("[", absl::StrJoin(values, ", "), "]");
}

TEST(ArrowDataTest, ConvertsWhatIsExactInMemoryAndInParquet) {
  const struct {
    std::shared_ptr<arrow::DataType> stored;
    std::string json;
    Type wanted;
    std::string expected;
  } cases[] = {
      {arrow::int8(), "[-128, null]", kNumber, "[-128, null]"},
      {arrow::uint32(), "[4294967295]", kInteger, "[4294967295]"},
      {arrow::int64(), "[-7, null]", kText, R"(["-7", null])"},
      {arrow::int32(), "[1, 0]", kBoolean, "[true, false]"},
      {arrow::int32(), "[1, 2]", kBoolean,
       "row 2, column 'x': 2 is none of true, false, yes, no, 1 and 0"},
      {arrow::int64(), "[null, 9007199254740993]", kNumber,
       "row 2, column 'x': 9007199254740993 has no exact float64; read the "
       "column as integer or text"},
      {arrow::uint64(), "[9223372036854775808]", kInteger,
       "row 1, column 'x': 9223372036854775808 is not an integer of 64 bits"},
      {arrow::float16(), "[1.5]", kNumber, "[1.5]"},
      {arrow::float32(), "[3, null]", kInteger, "[3, null]"},
      {arrow::float64(), "[3, null, 2.5]", kInteger,
       "row 3, column 'x': 2.5 is not an integer of 64 bits"},
      {arrow::decimal128(20, 2), R"(["9007199254740993.00", "0.00"])", kInteger,
       "[9007199254740993, 0]"},
      {arrow::decimal32(5, 2), R"(["-1.25", null])", kNumber, "[-1.25, null]"},
      {arrow::boolean(), "[true, null, false]", kNumber, "[1, null, 0]"},
      {arrow::large_utf8(), R"(["a", null, ""])", kText, R"(["a", null, ""])"},
      {arrow::utf8_view(), R"(["a", "longer than twelve"])", kText,
       R"(["a", "longer than twelve"])"},
      {arrow::fixed_size_binary(2), R"(["ab", null])", kText,
       R"(["ab", null])"},
      {arrow::utf8(), R"(["1.5", "x"])", kNumber,
       "row 2, column 'x': 'x' is not a number"},
      {arrow::dictionary(arrow::int8(), arrow::utf8()),
       R"(["a", null, "b", "a"])", kText, R"(["a", null, "b", "a"])"},
      {arrow::dictionary(arrow::int32(), arrow::int64()), "[5, null, 5]",
       kNumber, "[5, null, 5]"},
      {arrow::null(), "[null, null]", kNumber, "[null, null]"},
      {arrow::null(), "[null]", kTexts, "[null]"},
      {arrow::list(arrow::float32()), "[[1, null], null, [], [2]]", kNumbers,
       "[[1, null], null, [], [2]]"},
      {arrow::large_list(arrow::utf8()), R"([["a"], []])", kTexts,
       R"([["a"], []])"},
      {arrow::fixed_size_list(arrow::int16(), 2), "[[1, 2], [3, 4]]", kIntegers,
       "[[1, 2], [3, 4]]"},
      {arrow::list(arrow::float64()), "[[1, 2], [], [0.5]]", kIntegers,
       "row 3, column 'x': 0.5 is not an integer of 64 bits"},
      {arrow::date32(), "[1]", kInteger,
       "column 'x' is of type date32[day], which cannot be read as integer"},
      {arrow::int64(), "[1]", kIntegers,
       "column 'x' is of type int64, which cannot be read as list of integers"},
  };
  for (const auto& [stored, json, wanted, expected] : cases) {
    SCOPED_TRACE(stored->ToString());
    const auto batch = Batch(stored, json);
    EXPECT_EQ(Read(ArrowData({batch}), {{"x", wanted}}), expected);
    EXPECT_EQ(Read(ParquetFile(Parquet(batch)), {{"x", wanted}}), expected);
  }
}

TEST(ArrowDataTest, ReadsSlicesAndCountsRowsThroughBatches) {
  const auto lists = Batch(arrow::fixed_size_list(arrow::boolean(), 1),
                           "[[true], null, [false], [true]]");
  EXPECT_EQ(Read(ArrowData({lists->Slice(1)}), {{"x", kIntegers}}),
            "[null, [0], [1]]");
  const auto numbers = Batch(arrow::float64(), "[0.5, 1, 2]");
  EXPECT_THAT(Read(ArrowData({numbers->Slice(1), numbers}), {{"x", kInteger}}),
              HasSubstr("row 3,"));
  EXPECT_EQ(Read(ArrowData({numbers, lists}), {{"x", kNumber}}),
            "batch 2: its schema is not that of the first");
  EXPECT_EQ(Read(ArrowData(arrow::RecordBatchVector()), {{"x", kNumber}}),
            "[]");
}

TEST(ParquetFileTest, ReadsEveryLayoutOfPages) {
  using Builder = parquet::WriterProperties::Builder;
  for (const auto& [stored, wanted] : {std::pair(arrow::float32(), kNumber),
                                       std::pair(arrow::int64(), kInteger),
                                       std::pair(arrow::uint16(), kInteger),
                                       std::pair(arrow::utf8(), kText)}) {
    const std::string json = RandomJson(6000, wanted == kText ? "\"" : "");
    const auto batch = Batch(stored, json);
    const auto other_encoding =
        wanted == kText      ? parquet::Encoding::DELTA_BYTE_ARRAY
        : wanted == kInteger ? parquet::Encoding::DELTA_BINARY_PACKED
                             : parquet::Encoding::BYTE_STREAM_SPLIT;
    std::vector<Builder> layouts(5);
    layouts[1].dictionary_pagesize_limit(1000)->write_batch_size(100);
    layouts[2].disable_dictionary();
    layouts[3].data_page_version(parquet::ParquetDataPageVersion::V2);
    layouts[4].disable_dictionary()->encoding(other_encoding);
    for (Builder& layout : layouts) {
      layout.max_rows_per_page(333)->compression(arrow::Compression::SNAPPY);
      EXPECT_TRUE(Read(ParquetFile(Parquet(batch, layout, 5000)),
                       {{"x", wanted}}) == json)
          << stored->ToString() << ", layout " << &layout - layouts.data();
    }
  }
}

TEST(HybridDecoderTest, GivesOnlyTheValuesThatAShortGroupHolds) {
  // One group of eight 4-bit codes is announced, and half of it follows.
  const uint8_t bytes[] = {0x03, 0x21, 0x43};
  internal::HybridDecoder<uint32_t> decoder(bytes, 4);
  std::vector<uint32_t> codes(4);
  ASSERT_TRUE(decoder.Read(codes.data(), 1));
  ASSERT_TRUE(decoder.Read(codes.data() + 1, 3));
  EXPECT_EQ(codes, (std::vector<uint32_t>{1, 2, 3, 4}));
  EXPECT_FALSE(decoder.Read(codes.data(), 1));
}

TEST(ParquetFileTest, SurvivesDamageAndFindsItWhereThereAreChecksums) {
  const auto batch = Batch(arrow::utf8(), RandomJson(60, "\""));
  const FittedTransform copier = Copier({{"x", kText}});
  const std::string plain = Content(Parquet(batch));
  int refused = 0;
  for (size_t i = 0; i < plain.size(); ++i) {
    std::string damaged = plain;
    damaged[i] ^= 0x55;
    refused +=
        !testing::Apply(copier, ParquetFile(File(damaged, "d.parquet"))).ok();
  }
  EXPECT_GT(refused, 100);

  std::string summed = Content(Parquet(
      batch, *parquet::WriterProperties::Builder().enable_page_checksum()));
  summed[100] ^= 1;
  EXPECT_THAT(Read(ParquetFile(File(summed, "d.parquet")), {{"x", kText}}),
              HasSubstr("column 'x' is damaged"));
  EXPECT_THAT(Read(ParquetFile(File(plain.substr(0, 200))), {{"x", kText}}),
              HasSubstr("cannot read it as Parquet"));
}

const Fields& CityAndSize() {
  static const auto& fields = *new Fields{{"city", kText}, {"size", kNumber}};
  return fields;
}

TEST(CsvFileTest, ReadsFilesAsPeopleSaveThem) {
  using std::string_view_literals::operator""sv;
  const struct {
    std::string_view content;
    CsvOptions options;
  } cases[] = {
      {"city,size\né,1.5\n, \n"},
      {"\xEF\xBB\xBF"
       "city,size\r\né,1.5\r\n,NA"},
      {"\ncity,size\ré, +1.5 \r\r  \r,N/A\r\r"},
      {",Size ,CITY\n0,15e-1,é\n1,,\n"},
      {"\"city\",\"size\"\n\"é\",\"1.5\"\n\"\",\"NA\"\n"},
      {"A \"title\r\n\r\ncity;size\n\xE9;1,5\n;NA\n",
       {.separator = ';',
        .decimal_mark = ',',
        .encoding = "windows-1252",
        .skip_rows = 2}},
      {"\xFF\xFE"
       "c\0i\0t\0y\0,\0s\0i\0z\0e\0\n\0\xE9\0,\0"
       "1\0.\0"
       "5\0\n\0,\0 \0"sv,
       {.encoding = "UTF-16"}},
      {"city,size\né,1.5\n?,?\n", {.nulls = {"?"}}},
  };
  for (const auto& [content, options] : cases)
    EXPECT_EQ(ReadCsv(content, CityAndSize(), options),
              R"(["é", null] [1.5, null])")
        << content;
  EXPECT_EQ(Read(DataFile("file://" + File("city\tsize\na,b\t1\n", "in.TSV")),
                 CityAndSize()),
            R"(["a,b"] [1])");
}

TEST(CsvFileTest, ReadsEachColumnAsDeclared) {
  EXPECT_EQ(ReadCsv("x,y,z\n007,7.0,TRUE\n\"NA\",-1,0\n",
                    {{"x", kText}, {"y", kInteger}, {"z", kBoolean}}),
            R"(["007", "NA"] [7, -1] [true, false])");
  EXPECT_EQ(ReadCsv("x,y\n\"[1, null, \"\"nan\"\"]\",1\n[],1\n,1\n",
                    {{"x", kNumbers}}),
            "[[1, null, nan], [], null]");
  EXPECT_THAT(ReadCsv("x\n[[1]]\n", {{"x", kNumbers}}),
              HasSubstr("line 2, column 'x': '[[1]]' is not a flat list"));
}

TEST(CsvFileTest, NamesTheCause) {
  using std::string_view_literals::operator""sv;
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "it has no header"},
      {"city,sise\n", "it has no column 'size'; did you mean 'sise'?"},
      {"city,size,size\n", "columns 2 and 3 are both named 'size'"},
      {"city,size\n\"a\nb\",1.5\n\nc,\"1,5\"\n",
       "line 5, column 'size': '1,5' is not a number, unless the decimal mark "
       "is ','"},
      {"city,size\r\na,1\r\nb\r\n",
       "line 3 has 1 cell, but the header on line 1 has 2"},
      {"size,city\n1,a\n2,\"b\n3,c\n",
       "line 3 has a quote that is never closed"},
      {"city,size\n\xE9,1\n",
       "line 2 is not UTF-8 text; set the file's encoding"},
      {"c\0i\0"sv, "encoding, such as UTF-16"},
      {"PAR1\x15", "it is Parquet"},
  };
  for (const auto& [content, message] : cases)
    EXPECT_THAT(ReadCsv(content, CityAndSize()), HasSubstr(message));
  EXPECT_THAT(ReadCsv("", CityAndSize(), {.encoding = "x"}),
              HasSubstr("there is no encoding 'x'"));
  EXPECT_THAT(Read(CsvFile("/dev/null"), CityAndSize()),
              HasSubstr("not a file"));
  EXPECT_THAT(Read(CsvFile(Folder() + "none"), CityAndSize()),
              HasSubstr("No such file"));
}

TEST(CsvFileTest, KeepsRowsAndLinesAcrossBlocks) {
  std::string content = "x,note\r\n";
  std::string copy = "x\n";
  for (int row = 0; row < 90'000; ++row) {
    absl::StrAppend(&content, row, ",\"", std::string(100, ','), "\r\n\"\r\n");
    absl::StrAppend(&copy, row, "\n");
  }
  const Dataset data = CsvFile(File(content + "0.5,\r\n"));
  EXPECT_EQ(Inferred(data), "x: number, note: text");
  const std::string output = Folder() + "out.csv";
  EXPECT_EQ(
      TransformFile(Copier({{"x", kNumber}}), data, output, {.threads = 3})
          .value(),
      90'001);
  EXPECT_TRUE(Content(output) == copy + "0.5\n");
  EXPECT_THAT(Read(data, {{"x", kInteger}}),
              HasSubstr("line 180002, column 'x'"));
}

TEST(ColumnsOfTest, InfersTypesOrSaysWhyNot) {
  EXPECT_EQ(Inferred(CsvFile(File(
                ",a,b,c,d,e,f\n0,1,1,true,1,[1],\n1,NA,2.5,0,x,[0.5],\n"))),
            "a: integer, b: number, c: Boolean, d: text, e: list of numbers, "
            "f: number");
  EXPECT_THAT(Inferred(CsvFile(File("Title,,\n1,2,3\n"))),
              HasSubstr("rows to skip"));
  EXPECT_EQ(
      Inferred(DataFile(Parquet(Batch(arrow::list(arrow::uint8()), "[]")))),
      "x: list of integers");
}

TEST(FingerprintTest, CoversContentAndOptionsButNotTheName) {
  const auto of = [](const Dataset& data) {
    return data.internal_source().Fingerprint().value();
  };
  const std::string path = File("x\n1\n");
  const std::string original = of(CsvFile(path));
  EXPECT_EQ(of(CsvFile(File("x\n1\n", "other.csv"))), original);
  EXPECT_NE(of(CsvFile(File("x\n2\n", "other.csv"))), original);
  const auto stamp = [&](const CsvOptions& options) {
    return CsvFile(path, options).internal_source().TakeStamp().value().value;
  };
  for (const CsvOptions& options :
       std::vector<CsvOptions>{{.separator = ';'},
                               {.decimal_mark = ','},
                               {.encoding = "latin1"},
                               {.skip_rows = 1},
                               {.skip_rows = 0},
                               {.separator = ','},
                               {.decimal_mark = '.'},
                               {.quote = '"'},
                               {.escape = '\\'},
                               {.nulls = {}}}) {
    EXPECT_NE(of(CsvFile(path, options)), original);
    EXPECT_NE(stamp(options), stamp({}));
  }
  // Its modification time does not settle a file that is still being written.
  std::filesystem::last_write_time(
      path,
      std::filesystem::file_time_type::clock::now() + std::chrono::hours(1));
  EXPECT_FALSE(CsvFile(path).internal_source().TakeStamp()->settled);

  const auto coded = [&](const std::string& json) {
    return of(ArrowData(
        {Batch(arrow::dictionary(arrow::int8(), arrow::utf8()), json)}));
  };
  EXPECT_EQ(coded(R"(["a"])"), coded(R"(["a"])"));
  EXPECT_NE(coded(R"(["a"])"), coded(R"(["b"])"));
}

TEST(TransformTest, GivesTheSameInABatchAStreamAndEachFormat) {
  const std::pair<std::shared_ptr<arrow::DataType>, std::string> cases[] = {
      {arrow::float64(), "[0.1, null, -1e300, Inf, 5e-324]"},
      {arrow::int64(), RandomJson(6000, "")},
      {arrow::boolean(), "[true, null, false]"},
      {arrow::utf8(), R"(["", "NA", null, " ", "a,\"b\"\r\n\t", "é"])"},
      {arrow::list(arrow::float64()), "[[1, null, -Inf], null, []]"},
      {arrow::list(arrow::boolean()), "[[], [true, null]]"},
      {arrow::list(arrow::utf8()), R"([["a\"\\\n", "", null, "null"], null])"},
      {arrow::list(arrow::int64()), "[]"},
  };
  for (const auto& [type, json] : cases) {
    SCOPED_TRACE(type->ToString());
    const auto batch = Batch(type, json);
    const Fields fields = ColumnsOf(ArrowData({batch})).value();
    const FittedTransform copier = Copier(fields);
    EXPECT_TRUE(Transform(copier, *batch).value()->Equals(*batch));

    const auto table = arrow::Table::FromRecordBatches({batch}).ValueOrDie();
    const auto stream = arrow::RecordBatchReader::Make(
        {batch->Slice(0, 1),
         batch->Slice(std::min<int64_t>(1, batch->num_rows()))});
    EXPECT_TRUE(
        Transform(copier, *stream)->ToTable().ValueOrDie()->Equals(*table));

    const Dataset input = ParquetFile(Parquet(batch, {}, 700));
    for (const std::string name : {"out.csv", "out.tsv", "new/out.parquet"}) {
      ASSERT_EQ(
          TransformFile(copier, input, Folder() + name, {.threads = 3}).value(),
          batch->num_rows());
      EXPECT_EQ(Read(DataFile(Folder() + name), fields),
                Read(ArrowData(*table), fields));
    }
    EXPECT_TRUE(ReadWithArrow(Folder() + "new/out.parquet")->Equals(*table));
  }
}

TEST(TransformFileTest, WritesShapesAndSplitsWideRowGroups) {
  const FittedTransform fitted =
      Fit(
          [](Inputs& in, Outputs& out) {
            out.Add("id", HashBucket(in.Text("x"), 2000));
            out.Add("hot", OneHot(HashBucket(in.Text("x"), 2000)));
          },
          {})
          .value();
  const auto batch = Batch(arrow::utf8(), RandomJson(8000, "\""));
  const std::string output = Folder() + "out.parquet";
  std::vector<int64_t> progress;
  ASSERT_TRUE(
      TransformFile(fitted, ArrowData({batch}), output,
                    {.progress =
                         [&](int64_t rows, std::optional<int64_t> total) {
                           EXPECT_EQ(total, 8000);
                           progress.push_back(rows);
                         }})
          .ok());
  ASSERT_EQ(progress.size(), 2);
  EXPECT_EQ(progress.back(), 8000);
  EXPECT_EQ(ColumnsOf(DataFile(output)).value(),
            (Fields{{"id", kInteger, {.min_id = 0, .max_id = 1999}},
                    {"hot", fitted.outputs()[1].type, {.width = 2000}}}));
}

TEST(TransformFileTest, WritesThroughALinkAndKeepsTheMode) {
  namespace fs = std::filesystem;
  const std::string output = File("old", "out.csv");
  fs::permissions(output, fs::perms::owner_all);
  fs::create_symlink(output, Folder() + "link.csv");
  ASSERT_TRUE(TransformFile(Copier({{"x", kNumber}}), CsvFile(File("x\n1.5\n")),
                            Folder() + "link.csv")
                  .ok());
  EXPECT_THAT(Content(output), HasSubstr("1.5"));
  EXPECT_EQ(fs::status(output).permissions(), fs::perms::owner_all);
}

TEST(TransformFileTest, LeavesTheOldFileAfterAFailure) {
  const FittedTransform copier = Copier({{"x", kNumber}});
  const std::string output = File("old", "out.csv");
  const auto error = [&](const std::string& input, const std::string& to,
                         const TransformOptions& options = {}) {
    return std::string(
        TransformFile(copier, CsvFile(input), to, options).status().message());
  };
  EXPECT_THAT(error(File("x\n1\nz\n"), output), HasSubstr("in.csv: line 3"));
  const std::string input = File("x\n1\n");
  EXPECT_THAT(error(input, Folder() + "./in.csv"),
              HasSubstr("would replace the input"));
  EXPECT_THAT(error(input, Folder() + "out.txt"), HasSubstr("end its name in"));
  EXPECT_THAT(error(input, Folder(), {.format = FileFormat::kCsv}),
              HasSubstr("not a file"));
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT(error(input, output, {.stop = stop.get_token()}),
              HasSubstr("stopped"));
  EXPECT_THAT(error(input, output,
                    {.progress = [](int64_t, auto) { File("x\n1\n2\n"); }}),
              HasSubstr("changed while it was read"));
  EXPECT_EQ(Content(output), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(Folder()), {}),
            2);
}

}  // namespace
}  // namespace penstock::analysis
