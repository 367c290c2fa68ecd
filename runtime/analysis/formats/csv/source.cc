// A CSV file as a dataset. A chunk is a block of rows, which its thread parses.

#include "penstock/runtime/analysis/graph/source.h"

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/formats/column_names.h"
#include "penstock/runtime/analysis/formats/conversion.h"
#include "penstock/runtime/analysis/formats/csv/blocks.h"
#include "penstock/runtime/analysis/formats/csv/json_lists.h"
#include "penstock/runtime/analysis/formats/csv/rows.h"
#include "penstock/runtime/analysis/formats/files.h"
#include "penstock/runtime/analysis/formats/one_file.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

// One thread's memory for reading a column.
struct CsvColumn {
  // A misfit's index is a row.
  std::optional<Misfit> Read(CsvRows& rows, size_t place, Type type,
                             char decimal_mark) {
    rows.Text(place, type.list ? Kind::kNumber : type.kind, text);
    if (!type.list)
      return CastText(text.cells, type.kind, decimal_mark, result);
    if (auto misfit = SplitJsonLists(text.cells, items)) return misfit;
    return InRow(items.cells, CastText(items.cells, type.kind, '.', result));
  }

  Buffer text;
  Buffer items;
  Buffer result;
};

absl::Status CellError(CsvRows& rows, std::string_view column,
                       const Misfit& misfit) {
  return absl::InvalidArgumentError(
      absl::StrCat("line ", rows.Line(misfit.index), ", column ",
                   Quoted(column), ": ", misfit.why));
}

// A file whose header was read.
struct CsvTable {
  absl::StatusOr<CsvBlock> NextBlock() {
    if (first.text.empty()) return blocks.Next();
    return std::exchange(first, {});
  }

  CsvBlocks blocks;
  CsvOptions options;
  CsvHeader header;
  CsvBlock first;
  // The start of the file, header and all.
  CsvBlock sample;
  std::vector<Field> fields;
  std::vector<size_t> places;
};

class CsvChunk : public Chunk {
 public:
  CsvChunk(const CsvTable& table, CsvBlock block)
      : table_(table), block_(std::move(block)) {}

  absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    PENSTOCK_RETURN_IF_ERROR(block_.CheckEncoding());
    CsvRows rows(block_, table_.header, table_.options);
    std::vector<CsvColumn> columns(table_.fields.size());
    std::vector<Cells> cells(columns.size());
    while (true) {
      PENSTOCK_ASSIGN_OR_RETURN(const size_t count, rows.Next());
      if (count == 0) return absl::OkStatus();
      for (size_t i = 0; i < columns.size(); ++i) {
        const Field& field = table_.fields[i];
        if (const auto misfit =
                columns[i].Read(rows, table_.places[i], field.type,
                                table_.options.decimal_mark)) {
          return CellError(rows, field.name, *misfit);
        }
        cells[i] = columns[i].result.cells;
      }
      PENSTOCK_RETURN_IF_ERROR(
          consume({.rows = count, .columns = cells, .markers_applied = true}));
    }
  }

 private:
  const CsvTable& table_;
  CsvBlock block_;
};

class CsvScan : public Scan {
 public:
  explicit CsvScan(CsvTable table) : table_(std::move(table)) {}

  absl::StatusOr<std::unique_ptr<Chunk>> Next() override {
    PENSTOCK_ASSIGN_OR_RETURN(CsvBlock block, table_.NextBlock());
    if (block.text.empty()) return nullptr;
    return std::make_unique<CsvChunk>(table_, std::move(block));
  }

 private:
  CsvTable table_;
};

// Narrows down the type of one column.
class Guess {
 public:
  void See(CsvRows& rows, size_t place, std::string_view name, char mark,
           CsvColumn& column) {
    std::erase_if(types_, [&](Type type) {
      const auto misfit = column.Read(rows, place, type, mark);
      if (misfit && type == Type{Kind::kNumber})
        no_number_ = CellError(rows, name, *misfit);
      return misfit.has_value();
    });
    other_mark_fits_ =
        other_mark_fits_ &&
        !column.Read(rows, place, {Kind::kNumber}, mark == '.' ? ',' : '.');
  }

  bool blank() const { return types_.size() == kCandidates.size(); }

  // Numbers with the wrong decimal mark must not pass for text.
  absl::StatusOr<Type> type() const {
    if (other_mark_fits_ && !no_number_.ok()) return no_number_;
    if (blank()) return Type{Kind::kNumber};
    return types_.empty() ? Type{Kind::kText} : types_.front();
  }

 private:
  static constexpr std::array<Type, 7> kCandidates = {{{Kind::kInteger},
                                                       {Kind::kNumber},
                                                       {Kind::kBoolean},
                                                       {Kind::kInteger, true},
                                                       {Kind::kNumber, true},
                                                       {Kind::kBoolean, true},
                                                       {Kind::kText, true}}};

  std::vector<Type> types_ = {kCandidates.begin(), kCandidates.end()};
  absl::Status no_number_;
  bool other_mark_fits_ = true;
};

absl::Status Check(const CsvOptions& options) {
  const char separator = *options.separator;
  if (absl::StrContains("\"\r\n", separator) ||
      !absl::ascii_isascii(separator)) {
    return absl::InvalidArgumentError(
        "the separator must be ASCII, and no quote or line break");
  }
  if (options.decimal_mark != '.' && options.decimal_mark != ',')
    return absl::InvalidArgumentError("the decimal mark must be '.' or ','");
  if (options.skip_rows < 0)
    return absl::InvalidArgumentError("the rows to skip must not be negative");
  return absl::OkStatus();
}

std::string Describe(const CsvOptions& options) {
  std::string reading =
      Encode(std::string_view("csv"), *options.separator, options.decimal_mark,
             options.encoding, options.skip_rows);
  for (const std::string& null : options.nulls) reading += Encode(null);
  if (!options.nulls.IsDefault()) reading += "given";
  return reading;
}

// Fills in what `options` leaves open from how the training data was read.
void Follow(const Conventions& fit, CsvOptions& options) {
  if (!options.nulls.IsDefault()) return;
  if (fit.nulls) {
    options.nulls = std::vector(fit.nulls->begin(), fit.nulls->end());
  } else if (fit.version == 1) {
    // The usual markers count as given, and so apply to text too.
    options.nulls = std::vector(options.nulls.begin(), options.nulls.end());
  }
}

class CsvSource : public FileSource {
 public:
  CsvSource(std::string path, CsvOptions options)
      : FileSource(std::move(path), Describe(options)),
        options_(std::move(options)) {}

  absl::StatusOr<std::unique_ptr<Scan>> Open(
      std::span<const Field> columns) const override {
    PENSTOCK_ASSIGN_OR_RETURN(CsvTable table, OpenTable());
    if (!columns.empty()) Follow(ConventionsOf(columns[0]), table.options);
    auto places = FindColumns(table.header.names, columns, Spelling::kTyped);
    if (absl::IsNotFound(places.status())) {
      PENSTOCK_RETURN_IF_ERROR(CheckForOtherHeader(
          table.sample, table.header, *options_.separator, columns));
    }
    PENSTOCK_ASSIGN_OR_RETURN(table.places, std::move(places));
    table.fields.assign(columns.begin(), columns.end());
    return std::make_unique<CsvScan>(std::move(table));
  }

  absl::StatusOr<std::vector<Field>> Columns() const override {
    PENSTOCK_ASSIGN_OR_RETURN(CsvTable table, OpenTable());
    PENSTOCK_RETURN_IF_ERROR(NameAllColumns(table));
    std::vector<Guess> guesses(table.fields.size());
    while (true) {
      PENSTOCK_ASSIGN_OR_RETURN(const CsvBlock block, table.NextBlock());
      if (block.text.empty()) break;
      PENSTOCK_RETURN_IF_ERROR(See(table, block, guesses));
    }
    for (size_t i = 0; i < guesses.size(); ++i) {
      PENSTOCK_ASSIGN_OR_RETURN(table.fields[i].type, guesses[i].type());
      table.fields[i].blank = guesses[i].blank();
    }
    return std::move(table.fields);
  }

  absl::StatusOr<Conventions> TakeConventions() const override {
    Conventions conventions = {.csv = true};
    if (!options_.nulls.IsDefault())
      conventions.nulls.emplace(options_.nulls.begin(), options_.nulls.end());
    return conventions;
  }

 private:
  absl::StatusOr<CsvTable> OpenTable() const {
    constexpr size_t kSampleBytes = 1 << 20;
    PENSTOCK_RETURN_IF_ERROR(Check(options_));
    PENSTOCK_ASSIGN_OR_RETURN(auto stream, OpenStream());
    PENSTOCK_ASSIGN_OR_RETURN(CsvBlocks blocks,
                              CsvBlocks::Open(std::move(stream), options_));
    CsvTable table = {std::move(blocks), options_};
    PENSTOCK_ASSIGN_OR_RETURN(table.first, table.blocks.Next());
    PENSTOCK_RETURN_IF_ERROR(table.first.CheckEncoding());
    table.sample = {table.first.text.substr(0, kSampleBytes),
                    table.first.first_line};
    PENSTOCK_ASSIGN_OR_RETURN(table.header,
                              ConsumeHeader(table.first, *options_.separator));
    return table;
  }

  // Columns with no name, such as a data frame's index, are left out.
  absl::Status NameAllColumns(CsvTable& table) const {
    const CsvHeader& header = table.header;
    if (header.names.size() == 1 && !header.all_quoted) {
      PENSTOCK_RETURN_IF_ERROR(
          CheckForOtherHeader(table.sample, header, *options_.separator, {}));
    }
    for (const std::string& name : header.names) {
      if (!name.empty()) table.fields.push_back({name});
    }
    if (table.fields.size() <= 1 &&
        (header.names.size() > 2 || table.fields.empty())) {
      return absl::InvalidArgumentError(absl::StrCat(
          "line ", header.line, " names ", table.fields.size(), " of its ",
          header.names.size(),
          " columns; if it is not the header, set the rows to skip"));
    }
    PENSTOCK_ASSIGN_OR_RETURN(
        table.places,
        FindColumns(header.names, table.fields, Spelling::kExact));
    return absl::OkStatus();
  }

  absl::Status See(const CsvTable& table, const CsvBlock& block,
                   std::span<Guess> guesses) const {
    PENSTOCK_RETURN_IF_ERROR(block.CheckEncoding());
    CsvRows rows(block, table.header, options_);
    CsvColumn column;
    while (true) {
      PENSTOCK_ASSIGN_OR_RETURN(const size_t count, rows.Next());
      if (count == 0) return absl::OkStatus();
      for (size_t i = 0; i < guesses.size(); ++i) {
        guesses[i].See(rows, table.places[i], table.fields[i].name,
                       options_.decimal_mark, column);
      }
    }
  }

  CsvOptions options_;
};

}  // namespace
}  // namespace internal

Dataset internal::OneCsvFile(std::string path, CsvOptions options) {
  if (!options.separator)
    options.separator = internal::IsTsvName(path) ? '\t' : ',';
  auto source = std::make_shared<internal::CsvSource>(path, std::move(options));
  return Dataset(std::move(path), std::move(source));
}

}  // namespace penstock::analysis
