// A CSV file as a dataset. A chunk is a block of rows, which its thread parses.

#include "penstock/runtime/analysis/graph/source.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iostream>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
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
#include "penstock/runtime/analysis/formats/csv/blocks.h"
#include "penstock/runtime/analysis/formats/csv/column.h"
#include "penstock/runtime/analysis/formats/csv/layout.h"
#include "penstock/runtime/analysis/formats/csv/numbers.h"
#include "penstock/runtime/analysis/formats/csv/rows.h"
#include "penstock/runtime/analysis/formats/csv/tidying.h"
#include "penstock/runtime/analysis/formats/files.h"
#include "penstock/runtime/analysis/formats/one_file.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

// Says each thing about a file once, however often the file is read.
class CsvNotes {
 public:
  CsvNotes(std::string path, std::function<void(const std::string&)> report)
      : path_(std::move(path)), report_(std::move(report)) {}

  void Say(std::string_view severity, std::string_view text) {
    const std::string line = absl::StrCat(severity, ": ", path_, ": ", text);
    const std::lock_guard lock(mutex_);
    if (!said_.insert(line).second) return;
    if (report_) {
      report_(line);
    } else {
      std::cerr << line + '\n';
    }
  }

 private:
  std::string path_;
  std::function<void(const std::string&)> report_;
  std::mutex mutex_;
  std::set<std::string> said_;
};

// A file whose header was read.
struct CsvTable {
  absl::StatusOr<CsvBlock> NextBlock() {
    if (first.text.empty()) return blocks.Next(options);
    return std::exchange(first, {});
  }

  absl::Status Tidy(CsvBlock& block) const {
    if (header.version_1) {
      // The block is checked, but keeps its rows of only separators.
      CsvBlock copy = block;
      return TidyBlock(copy, options, header.names.size()).status();
    }
    PENSTOCK_ASSIGN_OR_RETURN(const bool emptied,
                              TidyBlock(block, options, header.names.size()));
    if (emptied && header.names.size() > 1)
      notes->Say("note", "rows of only separators are skipped");
    return absl::OkStatus();
  }

  CsvBlocks blocks;
  // The separator is set.
  CsvOptions options;
  std::shared_ptr<CsvNotes> notes;
  NumberStyle style;
  CsvHeader header;
  CsvBlock first;
  std::vector<Field> fields;
  std::vector<size_t> places;
};

class CsvChunk : public Chunk {
 public:
  CsvChunk(const CsvTable& table, CsvBlock block)
      : table_(table), block_(std::move(block)) {}

  absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    PENSTOCK_RETURN_IF_ERROR(table_.Tidy(block_));
    CsvRows rows(block_, table_.header, table_.options);
    std::vector<CsvColumn> columns(table_.fields.size());
    std::vector<Cells> cells(columns.size());
    while (true) {
      PENSTOCK_ASSIGN_OR_RETURN(const size_t count, rows.Next());
      if (count == 0) return absl::OkStatus();
      for (size_t i = 0; i < columns.size(); ++i) {
        const Field& field = table_.fields[i];
        if (const auto misfit =
                columns[i].Read(rows, table_.places[i], field, table_.style)) {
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

absl::Status Check(const CsvOptions& options) {
  std::string taken = "\r\n";
  for (const std::optional<char> c :
       {std::optional(options.quote.value_or('"')), options.separator,
        options.escape}) {
    if (!c) continue;
    if (absl::StrContains(taken, *c) || !absl::ascii_isascii(*c)) {
      return absl::InvalidArgumentError(
          "the separator, the quote and the escape must be different ASCII "
          "characters, and no line breaks");
    }
    taken += *c;
  }
  if (!absl::StrContains(".,", options.decimal_mark.value_or('.')))
    return absl::InvalidArgumentError("the decimal mark must be '.' or ','");
  if (options.skip_rows.value_or(0) < 0)
    return absl::InvalidArgumentError("the rows to skip must not be negative");
  return absl::OkStatus();
}

char UsualSeparator(std::string_view path) {
  return IsTsvName(path) ? '\t' : ',';
}

// Encodes all that decides a reading, apart from the file's content.
std::string Describe(const CsvOptions& options, char usual_separator) {
  // Raise this when the rules change, so that no cache gives an old reading.
  constexpr int kRules = 2;
  std::string reading =
      Encode(std::string_view("csv"), kRules, options.encoding,
             options.separator.value_or(usual_separator),
             options.skip_rows.value_or(-1));
  for (const std::optional<char> c : {options.separator, options.decimal_mark,
                                      options.quote, options.escape}) {
    reading += Encode(c ? std::string(1, *c) : std::string());
  }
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

// Whether the `wanted` numbers in `sample` can all be read in `style`. Other
// faults are left to the scan.
bool NumbersFit(std::span<const Field> wanted, const CsvBlock& sample,
                const CsvTable& table, NumberStyle style) {
  const auto places = FindColumns(table.header.names, wanted, Spelling::kTyped);
  CsvRows rows(sample, table.header, table.options);
  CsvColumn column;
  while (places.ok() && rows.Next().value_or(0) > 0) {
    for (size_t i = 0; i < wanted.size(); ++i) {
      const Type type = wanted[i].type;
      if (type != Type{Kind::kNumber} && type != Type{Kind::kInteger}) continue;
      if (column.Read(rows, (*places)[i], type, style)) return false;
    }
  }
  return true;
}

// Takes the decimal mark of the training data, unless the file shows another
// and cannot be read with that of the fit. Version 1 took a point by default.
void FollowDecimalMark(std::span<const Field> wanted, const CsvBlock& sample,
                       CsvTable& table) {
  const Conventions& fit = ConventionsOf(wanted[0]);
  const NumberStyle trained = {fit.DecimalMark()};
  if (!trained.mark && fit.version > 1) return;
  if (table.style.mark == trained.mark.value_or('.')) return;
  if (!table.style.mark || NumbersFit(wanted, sample, table, trained))
    table.style = trained;
}

class CsvSource : public FileSource {
 public:
  CsvSource(const std::string& path, CsvOptions options)
      : FileSource(path, Describe(options, UsualSeparator(path))),
        options_(std::move(options)),
        usual_separator_(UsualSeparator(path)),
        notes_(std::make_shared<CsvNotes>(path, options_.report)) {}

  absl::StatusOr<std::unique_ptr<Scan>> Open(
      std::span<const Field> columns) const override {
    PENSTOCK_ASSIGN_OR_RETURN(CsvTable table, OpenTable(columns, notes_));
    PENSTOCK_ASSIGN_OR_RETURN(
        table.places,
        FindColumns(table.header.names, columns, Spelling::kTyped));
    // A function that spells a name with its space also expects it in cells.
    for (const Field& field : columns)
      table.header.spaced &= !field.name.starts_with(' ');
    table.fields.assign(columns.begin(), columns.end());
    return std::make_unique<CsvScan>(std::move(table));
  }

  absl::StatusOr<std::vector<Field>> Columns() const override {
    PENSTOCK_ASSIGN_OR_RETURN(CsvTable table, OpenTable({}, notes_));
    PENSTOCK_RETURN_IF_ERROR(NameAllColumns(table));
    std::vector<TypeGuess> guesses(table.fields.size());
    while (true) {
      PENSTOCK_ASSIGN_OR_RETURN(CsvBlock block, table.NextBlock());
      if (block.text.empty()) break;
      PENSTOCK_RETURN_IF_ERROR(See(table, block, guesses));
    }
    for (size_t i = 0; i < guesses.size(); ++i) {
      PENSTOCK_ASSIGN_OR_RETURN(table.fields[i].type, guesses[i].type());
      table.fields[i].blank = guesses[i].blank();
      table.fields[i].holds_times = guesses[i].holds_times();
      if (const auto warning = guesses[i].Warning(table.fields[i].name))
        notes_->Say("warning", *warning);
    }
    return std::move(table.fields);
  }

  absl::StatusOr<Conventions> TakeConventions() const override {
    Conventions conventions = {.csv = true};
    if (!options_.nulls.IsDefault())
      conventions.nulls.emplace(options_.nulls.begin(), options_.nulls.end());
    std::optional<char> mark = options_.decimal_mark;
    if (!mark) {
      // Notes and faults are left to a scan, which knows the wanted columns.
      const auto table = OpenTable(
          {}, std::make_shared<CsvNotes>("", [](const std::string&) {}));
      if (table.ok()) mark = table->style.mark;
    }
    if (mark) conventions.decimal_marks.insert(*mark);
    return conventions;
  }

 private:
  absl::StatusOr<CsvTable> OpenTable(std::span<const Field> wanted,
                                     std::shared_ptr<CsvNotes> notes) const {
    PENSTOCK_RETURN_IF_ERROR(Check(options_));
    PENSTOCK_ASSIGN_OR_RETURN(auto stream, OpenStream());
    PENSTOCK_ASSIGN_OR_RETURN(
        CsvBlocks blocks,
        CsvBlocks::Open(std::move(stream), options_.encoding));
    CsvTable table = {std::move(blocks), options_, std::move(notes)};
    if (!wanted.empty()) Follow(ConventionsOf(wanted[0]), table.options);
    PENSTOCK_ASSIGN_OR_RETURN(const CsvLayout layout,
                              GoToHeader(table, wanted));
    PENSTOCK_RETURN_IF_ERROR(ReadHeader(table, layout.extra_cells));
    table.header.version_1 =
        !wanted.empty() && ConventionsOf(wanted[0]).version == 1;
    table.style = {options_.decimal_mark};
    if (table.style.mark) return table;

    CsvBlock sample = table.first;
    PENSTOCK_RETURN_IF_ERROR(table.Tidy(sample));
    CsvRows rows(sample, table.header, table.options);
    table.style =
        FindNumberStyle(rows, table.header.names.size(), layout.separator,
                        options_.separator.has_value());
    if (!wanted.empty()) FollowDecimalMark(wanted, sample, table);
    if (table.style.mark == ',')
      table.notes->Say("note", "read with the decimal mark ','");
    return table;
  }

  // Also sets the table's separator.
  absl::StatusOr<CsvLayout> GoToHeader(CsvTable& table,
                                       std::span<const Field> wanted) const {
    std::optional<char>& separator = table.options.separator;
    PENSTOCK_ASSIGN_OR_RETURN(std::string_view sample, table.blocks.Peek());
    const std::optional<char> declared = DeclaredSeparator(sample);
    if (!separator) separator = declared;
    const int above =
        std::max(options_.skip_rows.value_or(0), declared ? 1 : 0);
    PENSTOCK_RETURN_IF_ERROR(table.blocks.SkipLines(above));
    PENSTOCK_ASSIGN_OR_RETURN(sample, table.blocks.Peek());
    PENSTOCK_ASSIGN_OR_RETURN(
        const CsvLayout layout,
        FindLayout(sample, above, table.options, usual_separator_, wanted));
    if (layout.titled ||
        layout.separator != separator.value_or(usual_separator_))
      table.notes->Say("note", "read with " + DescribeLayout(layout));
    separator = layout.separator;
    PENSTOCK_RETURN_IF_ERROR(Check(table.options));
    PENSTOCK_RETURN_IF_ERROR(table.blocks.SkipLines(layout.skip_rows));
    return layout;
  }

  static absl::Status ReadHeader(CsvTable& table, int extra_cells) {
    PENSTOCK_ASSIGN_OR_RETURN(table.first, table.NextBlock());
    PENSTOCK_RETURN_IF_ERROR(table.first.CheckEncoding());
    PENSTOCK_ASSIGN_OR_RETURN(table.header,
                              ConsumeHeader(table.first, table.options));
    std::vector<std::string>& names = table.header.names;
    table.header.padded = extra_cells > 0;
    if (table.header.padded) names.emplace_back();
    if (extra_cells < 0 && names.size() > 1 && names.back().empty())
      names.pop_back();
    return absl::OkStatus();
  }

  // Columns with no name, such as a data frame's index, are left out.
  static absl::Status NameAllColumns(CsvTable& table) {
    const CsvHeader& header = table.header;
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

  static absl::Status See(const CsvTable& table, CsvBlock& block,
                          std::span<TypeGuess> guesses) {
    PENSTOCK_RETURN_IF_ERROR(table.Tidy(block));
    CsvRows rows(block, table.header, table.options);
    CsvColumn column;
    while (true) {
      PENSTOCK_ASSIGN_OR_RETURN(const size_t count, rows.Next());
      if (count == 0) return absl::OkStatus();
      for (size_t i = 0; i < guesses.size(); ++i) {
        guesses[i].See(rows, table.places[i], table.fields[i].name, table.style,
                       column);
      }
    }
  }

  CsvOptions options_;
  char usual_separator_;
  std::shared_ptr<CsvNotes> notes_;
};

}  // namespace
}  // namespace internal

Dataset internal::OneCsvFile(std::string path, CsvOptions options) {
  auto source = std::make_shared<internal::CsvSource>(path, std::move(options));
  return Dataset(std::move(path), std::move(source));
}

}  // namespace penstock::analysis
