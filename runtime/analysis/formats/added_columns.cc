#include "penstock/runtime/analysis/formats/added_columns.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "arrow/util/uri.h"
#include "penstock/runtime/analysis/formats/conversion.h"
#include "penstock/runtime/analysis/formats/place.h"
#include "penstock/runtime/analysis/formats/time_cells.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/runtime/analysis/times/spelling.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// Returns one row of `field`: the value of a partition, or null.
absl::StatusOr<Array> ConstantRow(const Field& field,
                                  const std::optional<std::string>& value) {
  Array row(field.name, field.type);
  if (!value) {
    field.type.list ? row.AddNullList() : row.AddNull();
    return row;
  }
  const std::string_view text = *value;
  Buffer converted;
  const Cells cell = {.rows = 1, .size = 1, .data = &text};
  const std::optional<Misfit> misfit =
      field.type.list ? Misfit{0, Quoted(text) + " is not a list"}
      : field.type.kind == Kind::kTime
          ? CastToTimes(cell, TimeReader(field), converted)
          : CastText(cell, field.type.kind, '.', converted);
  if (misfit) {
    return absl::InvalidArgumentError(
        absl::StrCat("column ", Quoted(field.name),
                     ", from the name of its folder: ", misfit->why));
  }
  Append(converted.cells, row);
  return row;
}

// For each wanted column, its value in every row, or nothing if the file has
// it.
using ConstantRows = std::vector<std::optional<Array>>;

class ExtendedChunk : public Chunk {
 public:
  ExtendedChunk(std::unique_ptr<Chunk> stored, const ConstantRows& constants)
      : stored_(std::move(stored)), constants_(constants) {}

  absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    std::vector<Buffer> repeated(constants_.size());
    std::vector<Cells> cells(constants_.size());
    return stored_->Read([&](const Batch& batch) {
      size_t next_stored = 0;
      for (size_t i = 0; i < cells.size(); ++i) {
        const std::optional<Array>& constant = constants_[i];
        if (constant) View(*constant, 0, batch.rows, /*stride=*/0, repeated[i]);
        cells[i] = constant ? repeated[i].cells : batch.columns[next_stored++];
      }
      Batch extended = batch;
      extended.columns = cells;
      return consume(extended);
    });
  }

 private:
  std::unique_ptr<Chunk> stored_;
  const ConstantRows& constants_;
};

class ExtendedScan : public Scan {
 public:
  ExtendedScan(std::unique_ptr<Scan> stored, ConstantRows constants)
      : stored_(std::move(stored)), constants_(std::move(constants)) {}

  absl::StatusOr<std::unique_ptr<Chunk>> Next() override {
    PENSTOCK_ASSIGN_OR_RETURN(std::unique_ptr<Chunk> chunk, stored_->Next());
    if (!chunk) return nullptr;
    return std::make_unique<ExtendedChunk>(std::move(chunk), constants_);
  }
  std::optional<int64_t> rows() const override { return stored_->rows(); }

 private:
  std::unique_ptr<Scan> stored_;
  ConstantRows constants_;
};

class ExtendedSource : public DataSource {
 public:
  ExtendedSource(Dataset file, std::vector<Partition> partitions,
                 FileOptions options)
      : file_(std::move(file)),
        partitions_(std::move(partitions)),
        options_(options) {}

  absl::StatusOr<std::unique_ptr<Scan>> Open(
      std::span<const Field> columns) const override {
    // One try settles the usual case, in which the file has all that is wanted.
    if (auto scan = source().Open(columns); !absl::IsNotFound(scan.status()))
      return scan;
    std::vector<Field> stored;
    ConstantRows constants;
    for (const Field& column : columns) {
      const auto partition =
          std::ranges::find(partitions_, column.name, &Partition::key);
      const bool in_folder = partition != partitions_.end();
      if ((in_folder || options_.missing_as_null) && Lacks(column)) {
        PENSTOCK_ASSIGN_OR_RETURN(
            Array row,
            ConstantRow(column, in_folder ? partition->value : std::nullopt));
        constants.emplace_back(std::move(row));
      } else {
        constants.emplace_back();
        stored.push_back(column);
      }
    }
    PENSTOCK_ASSIGN_OR_RETURN(std::unique_ptr<Scan> scan,
                              source().Open(stored));
    return std::make_unique<ExtendedScan>(std::move(scan),
                                          std::move(constants));
  }

  absl::StatusOr<std::vector<Field>> Columns() const override {
    PENSTOCK_ASSIGN_OR_RETURN(std::vector<Field> columns, source().Columns());
    for (const auto& [key, value] : partitions_) {
      if (std::ranges::find(columns, key, &Field::name) != columns.end())
        continue;
      // A code such as "01" would lose its zero as an integer.
      int64_t number = 0;
      const bool integer = value && absl::SimpleAtoi(*value, &number) &&
                           absl::StrCat(number) == *value;
      columns.push_back({.name = key,
                         .type = {integer ? Kind::kInteger : Kind::kText},
                         .blank = !value,
                         .holds_times = value && !integer &&
                                        ParseUsualTime(*value).IsTime()});
    }
    return columns;
  }

  absl::StatusOr<std::shared_ptr<arrow::Schema>> StoredSchema() const override {
    return source().StoredSchema();
  }

  absl::StatusOr<Conventions> TakeConventions() const override {
    return source().TakeConventions();
  }

  absl::StatusOr<std::string> Fingerprint() const override {
    PENSTOCK_ASSIGN_OR_RETURN(const std::string digest, source().Fingerprint());
    return penstock::internal::Digest(digest + Additions());
  }

  absl::StatusOr<Stamp> TakeStamp() const override {
    PENSTOCK_ASSIGN_OR_RETURN(Stamp stamp, source().TakeStamp());
    stamp.value += Additions();
    return stamp;
  }

 private:
  const DataSource& source() const { return file_.internal_source(); }

  bool Lacks(const Field& column) const {
    return absl::IsNotFound(source().Open({&column, 1}).status());
  }

  // Encodes all that this class adds to the file's content.
  std::string Additions() const {
    std::string bytes = Encode(options_.missing_as_null);
    for (const auto& [key, value] : partitions_)
      bytes += Encode(key, value.has_value(), value.value_or(""));
    return bytes;
  }

  Dataset file_;
  std::vector<Partition> partitions_;
  FileOptions options_;
};

// Undoes the %XX escapes of a folder's name. A '+' stands for itself.
std::string Unescaped(std::string_view name) {
  return arrow::util::UriUnescape(absl::StrReplaceAll(name, {{"+", "%2B"}}));
}

}  // namespace

std::vector<Partition> PartitionsOf(const ListedFile& file) {
  const std::vector<std::string> names =
      absl::StrSplit(WithoutQuery(file.path), '/');
  std::vector<Partition> partitions;
  // The innermost folder comes first here, so it wins if a key is repeated.
  const size_t depth = std::min<size_t>(file.depth, names.size() - 1);
  for (size_t up = 1; up <= depth; ++up) {
    const std::string& written = names[names.size() - 1 - up];
    const std::string name = IsUri(file.path) ? Unescaped(written) : written;
    const size_t equals = name.find('=');
    if (equals == std::string::npos || equals == 0) continue;
    Partition partition = {Unescaped(name.substr(0, equals)),
                           Unescaped(name.substr(equals + 1))};
    if (partition.value == "__HIVE_DEFAULT_PARTITION__")
      partition.value.reset();
    if (std::ranges::find(partitions, partition.key, &Partition::key) ==
        partitions.end())
      partitions.insert(partitions.begin(), std::move(partition));
  }
  return partitions;
}

Dataset WithAddedColumns(Dataset file, std::vector<Partition> partitions,
                         FileOptions options) {
  if (partitions.empty() && !options.missing_as_null) return file;
  std::string name = file.name();
  return Dataset(std::move(name),
                 std::make_shared<ExtendedSource>(
                     std::move(file), std::move(partitions), options));
}

}  // namespace penstock::analysis::internal
