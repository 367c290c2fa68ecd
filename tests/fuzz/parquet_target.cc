// Parquet's pages, which Penstock decodes itself.
//
// The first byte of an input chooses one of the sample files below, each with
// one uncompressed column. The rest replaces that column's pages. The footer,
// which only Arrow parses, stays whole, so every input reaches the pages.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "arrow/buffer.h"
#include "arrow/io/memory.h"
#include "arrow/json/from_string.h"
#include "arrow/table.h"
#include "parquet/arrow/reader.h"
#include "parquet/arrow/writer.h"
#include "parquet/file_reader.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/read_frame.h"
#include "tests/fuzz/targets.h"

namespace penstock::fuzz {
namespace {

using analysis::Kind;
using parquet::Encoding;
using parquet::ParquetDataPageVersion;

struct ColumnLayout {
  std::shared_ptr<arrow::DataType> stored;
  analysis::Type wanted;
  Encoding::type encoding = Encoding::RLE_DICTIONARY;
  bool nullable = true;
  size_t rows = 60;
  size_t distinct = 7;
  // Past this many bytes of dictionary, the writer turns to plain pages.
  int64_t dictionary_limit = 1000;
};

struct SampleFile {
  analysis::Field field;
  std::string bytes;
  // Where the pages lie in `bytes`.
  size_t begin = 0;
  size_t size = 0;
};

// Has stretches of nulls and of one value, which are stored as runs, between
// mixed stretches, which are bit-packed.
std::string RowsAsJson(const ColumnLayout& layout) {
  std::vector<std::string> rows;
  for (size_t row = 0; row < layout.rows; ++row) {
    const size_t stretch = row / 20 % 4;
    const size_t value = stretch == 1 ? 1 : row * 5 % layout.distinct;
    std::string cell = layout.wanted.kind == Kind::kText
                           ? absl::StrCat("\"t", value, "\"")
                           : absl::StrCat(value);
    if (layout.wanted.list) {
      cell =
          row % 4 == 0 ? "[]" : absl::StrCat("[", cell, ", null, ", cell, "]");
    }
    const bool null = stretch == 3 || (stretch != 1 && row % 3 == 0);
    rows.push_back(layout.nullable && null ? "null" : cell);
  }
  return absl::StrCat("[", absl::StrJoin(rows, ", "), "]");
}

SampleFile WriteSample(const ColumnLayout& layout,
                       ParquetDataPageVersion version) {
  const auto table = arrow::Table::Make(
      arrow::schema({arrow::field("x", layout.stored, layout.nullable)}),
      {arrow::json::ArrayFromJSONString(layout.stored, RowsAsJson(layout))
           .ValueOrDie()});
  parquet::WriterProperties::Builder properties;
  // Each third of the rows gets a page. Statistics would only soak up
  // mutations.
  properties.data_page_version(version)
      ->disable_statistics()
      ->write_batch_size(static_cast<int64_t>(layout.rows / 3))
      ->data_pagesize(1)
      ->dictionary_pagesize_limit(layout.dictionary_limit);
  if (layout.encoding != Encoding::RLE_DICTIONARY) {
    properties.disable_dictionary()->encoding(layout.encoding);
  }
  const auto out = arrow::io::BufferOutputStream::Create().ValueOrDie();
  const arrow::Status written =
      parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), out,
                                 table->num_rows(), properties.build());
  Require(written.ok(), written.message());
  const auto file = out->Finish().ValueOrDie();
  const auto footer =
      parquet::ReadMetaData(std::make_shared<arrow::io::BufferReader>(file));
  return {.field = {.name = "x", .type = layout.wanted},
          .bytes = file->ToString(),
          .begin = std::string_view("PAR1").size(),
          .size = static_cast<size_t>(
              footer->RowGroup(0)->ColumnChunk(0)->total_compressed_size())};
}

std::vector<SampleFile> WriteSamples() {
  constexpr size_t kTwoBatches = analysis::internal::kBatchRows + 100;
  const ColumnLayout layouts[] = {
      {arrow::float64(), {Kind::kNumber}},
      {arrow::float64(), {Kind::kNumber}, Encoding::PLAIN},
      {arrow::float32(), {Kind::kNumber}, Encoding::BYTE_STREAM_SPLIT},
      {arrow::int64(), {Kind::kInteger}, Encoding::DELTA_BINARY_PACKED},
      {.stored = arrow::int32(), .wanted = {Kind::kInteger}, .nullable = false},
      {.stored = arrow::int32(),
       .wanted = {Kind::kInteger},
       .rows = kTwoBatches,
       .distinct = 67},
      // Text is stored as binary, in which Arrow too allows any bytes.
      {arrow::binary(), {Kind::kText}},
      {arrow::binary(), {Kind::kText}, Encoding::PLAIN},
      {arrow::binary(), {Kind::kText}, Encoding::DELTA_BYTE_ARRAY},
      {arrow::binary(), {Kind::kText}, Encoding::DELTA_LENGTH_BYTE_ARRAY},
      {.stored = arrow::binary(), .wanted = {Kind::kText}, .rows = kTwoBatches},
      {.stored = arrow::binary(),
       .wanted = {Kind::kText},
       .rows = kTwoBatches,
       .dictionary_limit = 1},
      {arrow::list(arrow::int64()), {Kind::kInteger, true}},
      {arrow::list(arrow::binary()), {Kind::kText, true}, Encoding::PLAIN},
  };
  std::vector<SampleFile> samples;
  for (const ColumnLayout& layout : layouts) {
    samples.push_back(WriteSample(layout, ParquetDataPageVersion::V1));
    samples.push_back(WriteSample(layout, ParquetDataPageVersion::V2));
  }
  return samples;
}

const std::vector<SampleFile>& Samples() {
  static const auto samples = WriteSamples();
  return samples;
}

// Doubles are printed with all their digits, so equal text means equal values.
absl::StatusOr<std::string> ValuesOf(const analysis::Dataset& data,
                                     const analysis::Field& field) {
  const auto frame = analysis::ReadFrame(data, {&field, 1});
  if (!frame.ok()) return frame.status();
  return ToString(frame->front(), /*digits=*/17);
}

absl::StatusOr<std::string> ReadWithPenstock(const std::string& file,
                                             const analysis::Field& field) {
  const std::string path = Scratch() + "/pages.parquet";
  std::filesystem::remove(path);
  std::ofstream(path) << file;
  return ValuesOf(analysis::ParquetFile(path), field);
}

absl::StatusOr<std::string> ReadWithArrow(const std::string& file,
                                          const analysis::Field& field) try {
  const auto reader =
      parquet::arrow::OpenFile(std::make_shared<arrow::io::BufferReader>(
                                   arrow::Buffer::FromString(file)),
                               arrow::default_memory_pool())
          .ValueOrDie();
  std::shared_ptr<arrow::ChunkedArray> column;
  // Like Penstock, this asks for as many rows as the footer states.
  const int64_t rows = reader->parquet_reader()->metadata()->num_rows();
  std::unique_ptr<parquet::arrow::ColumnReader> pages;
  arrow::Status status = reader->GetColumn(0, &pages);
  if (status.ok()) status = pages->NextBatch(rows, &column);
  if (status.ok()) status = column->ValidateFull();
  if (!status.ok()) return absl::DataLossError(status.message());
  const auto table = arrow::Table::Make(
      arrow::schema({arrow::field(field.name, column->type())}), {column});
  return ValuesOf(analysis::ArrowData(*table), field);
} catch (const std::exception& error) {
  return absl::DataLossError(error.what());
}

std::vector<std::string> PageSeeds() {
  std::vector<std::string> seeds;
  for (const SampleFile& sample : Samples()) {
    const auto ours = ReadWithPenstock(sample.bytes, sample.field);
    Require(ours.ok(), ours.status().message());
    Require(ours == ReadWithArrow(sample.bytes, sample.field), *ours);
    seeds.push_back(static_cast<char>(seeds.size()) +
                    sample.bytes.substr(sample.begin, sample.size));
  }
  return seeds;
}

// If both readers accept the pages, they give the same values. Arrow alone may
// refuse them, since it also checks bytes that no wanted value is in.
void FeedPages(std::string_view input) {
  if (input.empty()) return;
  const SampleFile& sample =
      Samples()[static_cast<uint8_t>(input[0]) % Samples().size()];
  std::string pages(input.substr(1));
  pages.resize(sample.size);
  const std::string file =
      std::string(sample.bytes).replace(sample.begin, sample.size, pages);

  const auto ours = ReadWithPenstock(file, sample.field);
  if (!ours.ok()) return;
  const auto theirs = ReadWithArrow(file, sample.field);
  if (!theirs.ok()) return;
  Require(*ours == *theirs,
          absl::StrCat("Penstock read ", *ours, "\nand Arrow ", *theirs));
}

}  // namespace

Target ParquetTarget() { return {"parquet", PageSeeds, FeedPages}; }

}  // namespace penstock::fuzz
