#include "penstock/examples/quickstart/ml/csv.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "arrow/array/array_binary.h"
#include "arrow/buffer.h"
#include "arrow/chunked_array.h"
#include "arrow/csv/options.h"
#include "arrow/csv/reader.h"
#include "arrow/io/file.h"
#include "arrow/io/memory.h"
#include "arrow/result.h"
#include "arrow/table.h"
#include "arrow/util/utf8.h"

namespace quickstart {
namespace {

// The steps hold the whole table in memory.
constexpr int64_t kMaxBytes = int64_t{1} << 30;

arrow::Result<std::shared_ptr<arrow::Buffer>> ReadText(
    const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(auto file, arrow::io::ReadableFile::Open(path));
  ARROW_ASSIGN_OR_RAISE(const int64_t size, file->GetSize());
  if (size > kMaxBytes) return arrow::Status::CapacityError("it is over 1 GiB");
  ARROW_ASSIGN_OR_RAISE(auto bytes, file->Read(size));
  const std::string_view text(*bytes);
  arrow::util::InitializeUTF8();
  if (!arrow::util::ValidateUTF8(text) || text.find('\0') != text.npos) {
    return arrow::Status::Invalid("it is not UTF-8 text");
  }
  return bytes;
}

arrow::Result<std::vector<Column>> ReadColumns(const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(auto text, ReadText(path));
  auto read = arrow::csv::ReadOptions::Defaults();
  auto parse = arrow::csv::ParseOptions::Defaults();
  auto convert = arrow::csv::ConvertOptions::Defaults();
  // Only on one thread do Arrow's errors give the row.
  read.use_threads = false;
  parse.newlines_in_values = true;
  parse.invalid_row_handler = [](const arrow::csv::InvalidRow& row) {
    return absl::StripAsciiWhitespace(row.text).empty()
               ? arrow::csv::InvalidRowResult::Skip
               : arrow::csv::InvalidRowResult::Error;
  };
  const auto& io = arrow::io::default_io_context();

  // Arrow takes types by name, so the header is read first.
  ARROW_ASSIGN_OR_RAISE(auto header,
                        arrow::csv::StreamingReader::Make(
                            io, std::make_shared<arrow::io::BufferReader>(text),
                            read, parse, convert));
  for (const std::string& name : header->schema()->field_names()) {
    convert.column_types[name] = arrow::utf8();
  }
  ARROW_ASSIGN_OR_RAISE(auto reader,
                        arrow::csv::TableReader::Make(
                            io, std::make_shared<arrow::io::BufferReader>(text),
                            read, parse, convert));
  ARROW_ASSIGN_OR_RAISE(auto table, reader->Read());

  std::vector<Column> columns(table->num_columns());
  for (int i = 0; i < table->num_columns(); ++i) {
    columns[i].name = absl::StripAsciiWhitespace(table->field(i)->name());
    for (const auto& chunk : table->column(i)->chunks()) {
      const auto& cells = static_cast<const arrow::StringArray&>(*chunk);
      for (int64_t row = 0; row < cells.length(); ++row) {
        const auto cell = absl::StripAsciiWhitespace(cells.GetView(row));
        const bool missing = std::ranges::count(convert.null_values, cell) > 0;
        columns[i].cells.emplace_back(missing ? "" : cell);
      }
    }
  }
  return columns;
}

}  // namespace

absl::StatusOr<std::vector<Column>> ReadCsv(const std::string& path) {
  arrow::Result<std::vector<Column>> columns = ReadColumns(path);
  if (columns.ok()) return *std::move(columns);
  return absl::InvalidArgumentError(
      absl::StrCat(columns.status().message(),
                   columns.status().IsInvalid() ? kCsvForm : ""));
}

}  // namespace quickstart
