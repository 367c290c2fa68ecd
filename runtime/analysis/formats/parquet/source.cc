// A Parquet file as a dataset. A chunk is a row group, or a slice of a large
// one.

#include "penstock/runtime/analysis/graph/source.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <future>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "arrow/record_batch.h"
#include "arrow/type_traits.h"
#include "parquet/arrow/reader.h"
#include "parquet/arrow/schema.h"
#include "parquet/column_reader.h"
#include "penstock/runtime/analysis/formats/arrow/column.h"
#include "penstock/runtime/analysis/formats/arrow/schema.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/arrow/stored.h"
#include "penstock/runtime/analysis/formats/files.h"
#include "penstock/runtime/analysis/formats/one_file.h"
#include "penstock/runtime/analysis/formats/parquet/column.h"
#include "penstock/runtime/analysis/formats/parquet/page_index.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {

using ::penstock::internal::At;

namespace internal {
namespace {

using parquet::arrow::FileReader;
using parquet::arrow::SchemaField;

// Any column that FlatColumn() does not take, through Arrow's arrays. It lies
// within `structs` structs, of which `batches` has only the wanted field.
class OtherColumn : public ParquetColumn {
 public:
  OtherColumn(const Field& field, size_t structs,
              std::unique_ptr<arrow::RecordBatchReader> batches)
      : field_(field),
        members_(structs, 0),
        batches_(std::move(batches)),
        column_(field) {}

  absl::Status Read(size_t rows, int64_t rows_before, Cells& cells) override {
    arrow::Status status = batches_->ReadNext(&batch_);
    if (status.ok() && batch_) status = batch_->Validate();
    if (!status.ok())
      return At(Damaged(field_, rows_before).message(), FromArrow(status));
    if (!batch_ || std::cmp_not_equal(batch_->num_rows(), rows))
      return Damaged(field_, rows_before);
    if (field_.internal_as_stored) {
      stored_ = batch_->column(0);
      cells = StoredCells(stored_, rows);
      return absl::OkStatus();
    }
    if (const auto misfit =
            column_.Read(*batch_->column_data(0), members_, 0, rows))
      return RowError(field_, rows_before, *misfit);
    cells = column_.cells();
    return absl::OkStatus();
  }

 private:
  const Field& field_;
  std::vector<int> members_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  ArrowColumn column_;
  std::shared_ptr<arrow::Array> stored_;
};

bool IsFlat(const SchemaField& stored) {
  const arrow::Type::type id = Stored(*stored.field->type()).id();
  return stored.is_leaf() &&
         (arrow::is_signed_integer(id) || id == arrow::Type::FLOAT ||
          id == arrow::Type::DOUBLE);
}

bool IsFlatText(const SchemaField& stored) {
  const arrow::Type::type id = Stored(*stored.field->type()).id();
  return stored.is_leaf() &&
         (arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id));
}

void AddLeaves(const SchemaField& stored, std::vector<int>& leaves) {
  if (stored.is_leaf()) leaves.push_back(stored.column_index);
  for (const SchemaField& child : stored.children) AddLeaves(child, leaves);
}

// A row group with more rows than this is cut into slices of equal size.
constexpr int64_t kMaxSliceRows = 256 * kBatchRows;

// What the chunks of a scan share.
struct Wanted {
  const SchemaField& Top(size_t column) const {
    return file->manifest().schema_fields[places[column].front()];
  }
  bool IsFlatColumn(size_t column) const {
    if (fields[column].internal_as_stored) return false;
    return (IsFlat(Top(column)) && fields[column].type.kind != Kind::kTime) ||
           (IsFlatText(Top(column)) && fields[column].type.kind == Kind::kText);
  }

  std::shared_ptr<arrow::io::RandomAccessFile> bytes;
  parquet::ReaderProperties properties = parquet::ReaderProperties();
  std::unique_ptr<FileReader> file;
  std::vector<Field> fields;
  std::vector<ColumnPath> places;
  // Whether flat columns are read through a PageIndex.
  bool indexed = false;
};

using ParquetColumns = std::vector<std::unique_ptr<ParquetColumn>>;

// What the slices of a row group share. Its rows are from `begin` to `end` of
// those of the file.
class RowGroup {
 public:
  RowGroup(const Wanted& wanted, int index, int64_t begin, int64_t end)
      : wanted_(wanted),
        index_(index),
        begin_(begin),
        end_(end),
        pages_(wanted.fields.size()) {}

  const std::vector<Field>& fields() const { return wanted_.fields; }
  int64_t end() const { return end_; }

  // Opens a column at `row` of the file. Unless that is the first row of the
  // group, the column must be flat and indexed.
  absl::StatusOr<std::unique_ptr<ParquetColumn>> OpenAt(size_t column,
                                                        int64_t row) {
    if (!wanted_.indexed || !wanted_.IsFlatColumn(column)) return Open(column);
    const int leaf = wanted_.Top(column).column_index;
    PageIndex& index = IndexOf(column, leaf);
    PageIndex::Pages found = index.From(row - begin_);
    ColumnPages pages = {std::move(found.reader)};
    if (found.first_row > 0)
      pages.from_start = [&index] { return index.From(0).reader; };
    std::unique_ptr<ParquetColumn> opened = FlatColumn(
        wanted_.fields[column], *wanted_.file->manifest().descr->Column(leaf),
        std::move(pages));
    Cells skipped;
    for (int64_t at = begin_ + found.first_row; at < row; at += kBatchRows) {
      PENSTOCK_RETURN_IF_ERROR(
          opened->Read(std::min<size_t>(kBatchRows, row - at), at, skipped));
    }
    return opened;
  }

 private:
  PageIndex& IndexOf(size_t column, int leaf) {
    const std::lock_guard lock(mutex_);
    if (!pages_[column]) {
      const auto metadata = wanted_.file->parquet_reader()->metadata();
      pages_[column] = std::make_unique<PageIndex>(
          *wanted_.bytes, wanted_.properties,
          *metadata->RowGroup(index_)->ColumnChunk(leaf));
    }
    return *pages_[column];
  }

  absl::StatusOr<std::unique_ptr<ParquetColumn>> Open(size_t column) const {
    FileReader& file = *wanted_.file;
    const Field& field = wanted_.fields[column];
    const ColumnPath& path = wanted_.places[column];
    const SchemaField* stored = &wanted_.Top(column);
    if (wanted_.IsFlatColumn(column)) {
      const int leaf = stored->column_index;
      return FlatColumn(
          field, *file.manifest().descr->Column(leaf),
          {file.parquet_reader()->RowGroup(index_)->GetColumnPageReader(leaf)});
    }
    for (const int member : std::span(path).subspan(1)) {
      if (IsList(*stored->field->type())) stored = &stored->children.at(0);
      stored = &stored->children.at(member);
    }
    std::vector<int> leaves;
    AddLeaves(*stored, leaves);
    if (!field.internal_as_stored) leaves.resize(1);
    PENSTOCK_ASSIGN_OR_RETURN(
        auto batches, FromArrow(file.GetRecordBatchReader({index_}, leaves)));
    return std::make_unique<OtherColumn>(field, path.size() - 1,
                                         std::move(batches));
  }

  const Wanted& wanted_;
  int index_;
  int64_t begin_;
  int64_t end_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<PageIndex>> pages_;
};

// Rows of a row group. Only flat columns can be opened in the middle. If there
// are others, a slice waits for the one before it and takes over its columns.
class RowSlice : public Chunk {
 public:
  RowSlice(std::shared_ptr<RowGroup> group, int64_t begin, int64_t end,
           std::span<const size_t> wanted, std::future<ParquetColumns> before)
      : group_(std::move(group)),
        begin_(begin),
        end_(end),
        wanted_(wanted.begin(), wanted.end()),
        before_(std::move(before)) {}
  ~RowSlice() override { HandOver({}); }

  // Gives the columns when this slice has read its rows, or none if it has not.
  std::future<ParquetColumns> After() { return after_.emplace().get_future(); }

  absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    ParquetColumns columns =
        before_.valid() ? before_.get() : ParquetColumns(wanted_.size());
    const absl::Status status =
        columns.size() == wanted_.size()
            ? ReadRows(columns, consume)
            : absl::AbortedError("the rows before these were not read");
    HandOver(status.ok() ? std::move(columns) : ParquetColumns());
    return status;
  }

  std::unique_ptr<Chunk> Only(std::span<const size_t> columns) const override {
    if (before_.valid() || after_) return nullptr;
    return std::make_unique<RowSlice>(group_, begin_, end_, columns,
                                      std::future<ParquetColumns>());
  }

 private:
  void HandOver(ParquetColumns columns) {
    if (after_) after_->set_value(std::move(columns));
    after_.reset();
  }

  absl::Status ReadRows(ParquetColumns& columns,
                        absl::FunctionRef<absl::Status(const Batch&)> consume) {
    std::vector<Cells> cells(columns.size());
    for (int64_t row = begin_; row < end_; row += kBatchRows) {
      const size_t rows = std::min<size_t>(kBatchRows, end_ - row);
      for (size_t i = 0; i < columns.size(); ++i) {
        try {
          if (!columns[i]) {
            PENSTOCK_ASSIGN_OR_RETURN(columns[i],
                                      group_->OpenAt(wanted_[i], row));
          }
          PENSTOCK_RETURN_IF_ERROR(columns[i]->Read(rows, row, cells[i]));
        } catch (const std::exception& error) {
          return At(Damaged(group_->fields()[wanted_[i]], row).message(),
                    absl::DataLossError(error.what()));
        }
      }
      PENSTOCK_RETURN_IF_ERROR(consume({rows, cells}));
    }
    return absl::OkStatus();
  }

  std::shared_ptr<RowGroup> group_;
  int64_t begin_;
  int64_t end_;
  // These are places in the group's fields.
  std::vector<size_t> wanted_;
  std::future<ParquetColumns> before_;
  std::optional<std::promise<ParquetColumns>> after_;
};

class ParquetScan : public Scan {
 public:
  explicit ParquetScan(Wanted wanted)
      : wanted_(std::move(wanted)),
        metadata_(wanted_.file->parquet_reader()->metadata()),
        takes_turns_(!wanted_.indexed) {
    for (size_t i = 0; i < wanted_.fields.size(); ++i) {
      all_columns_.push_back(i);
      takes_turns_ |= !wanted_.IsFlatColumn(i);
    }
  }

  absl::StatusOr<std::unique_ptr<Chunk>> Next() override {
    if (!group_)
      PENSTOCK_RETURN_IF_ERROR(Catching([&] { return NextGroup(); }));
    if (!group_) return nullptr;
    const int64_t left = group_->end() - rows_;
    const int64_t slices = (left - 1) / kMaxSliceRows + 1;
    const int64_t rows =
        slices <= 1 ? left : left / slices / kBatchRows * kBatchRows;
    auto slice = std::make_unique<RowSlice>(group_, rows_, rows_ + rows,
                                            all_columns_, std::move(before_));
    rows_ += rows;
    if (rows == left) {
      group_ = nullptr;
    } else if (takes_turns_) {
      before_ = slice->After();
    }
    return slice;
  }
  // Some old writers leave the file's count at 0, and count only in row groups.
  std::optional<int64_t> rows() const override {
    if (metadata_->num_rows() == 0 && metadata_->num_row_groups() > 0)
      return std::nullopt;
    return metadata_->num_rows();
  }

 private:
  // Leaves `group_` null after the last.
  absl::Status NextGroup() {
    const bool done = next_ == metadata_->num_row_groups();
    const int64_t left =
        this->rows().value_or(std::numeric_limits<int64_t>::max()) - rows_;
    const int64_t rows = done ? 0 : metadata_->RowGroup(next_)->num_rows();
    if (rows < 0 || rows > left || (done && left > 0 && this->rows()))
      return absl::DataLossError("its row groups do not add up to its rows");
    if (!done)
      group_ =
          std::make_shared<RowGroup>(wanted_, next_++, rows_, rows_ + rows);
    return absl::OkStatus();
  }

  Wanted wanted_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  bool takes_turns_;
  std::vector<size_t> all_columns_;
  std::shared_ptr<RowGroup> group_;
  std::future<ParquetColumns> before_;
  int next_ = 0;
  int64_t rows_ = 0;
};

class ParquetSource : public FileSource {
 public:
  explicit ParquetSource(std::string path)
      : FileSource(std::move(path), "parquet") {}

  absl::StatusOr<std::unique_ptr<Scan>> Open(
      std::span<const Field> columns) const override {
    Wanted wanted = {.fields = {columns.begin(), columns.end()}};
    PENSTOCK_ASSIGN_OR_RETURN(const auto schema, OpenInto(wanted));
    PENSTOCK_ASSIGN_OR_RETURN(wanted.places, Bind(*schema, columns));
    wanted.indexed =
        PageIndex::CanIndex(*wanted.file->parquet_reader()->metadata());
    return std::make_unique<ParquetScan>(std::move(wanted));
  }

  absl::StatusOr<std::vector<Field>> Columns() const override {
    Wanted none;
    PENSTOCK_ASSIGN_OR_RETURN(const auto schema, OpenInto(none));
    return FieldsOf(*schema);
  }

  absl::StatusOr<std::shared_ptr<arrow::Schema>> StoredSchema() const override {
    Wanted none;
    return OpenInto(none);
  }

  absl::StatusOr<Conventions> TakeConventions() const override {
    Wanted none;
    PENSTOCK_ASSIGN_OR_RETURN(const auto schema, OpenInto(none));
    return ConventionsOf(*schema);
  }

 private:
  absl::StatusOr<std::shared_ptr<arrow::Schema>> OpenInto(
      Wanted& wanted) const {
    PENSTOCK_ASSIGN_OR_RETURN(wanted.bytes, OpenFile());
    // A page at a time, however large the row group.
    parquet::ReaderProperties& pages = wanted.properties;
    pages.enable_buffered_stream();
    pages.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrays(/*use_threads=*/false);
    arrays.set_pre_buffer(false);
    arrays.set_batch_size(kBatchRows);
    // This tells a UUID from any other 16 bytes.
    arrays.set_arrow_extensions_enabled(true);
    // Spark's timestamps of 96 bits would wrap around after the year 2262 if
    // they were read as nanoseconds.
    arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);

    std::shared_ptr<arrow::Schema> schema;
    const absl::Status status = Catching([&] {
      parquet::arrow::FileReaderBuilder builder;
      PENSTOCK_RETURN_IF_ERROR(FromArrow(builder.Open(wanted.bytes, pages)));
      PENSTOCK_ASSIGN_OR_RETURN(wanted.file,
                                FromArrow(builder.properties(arrays)->Build()));
      return FromArrow(wanted.file->GetSchema(&schema));
    });
    PENSTOCK_RETURN_IF_ERROR(At("cannot read it as Parquet", status));
    return schema;
  }
};

}  // namespace

Dataset OneParquetFile(std::string path) {
  auto source = std::make_shared<ParquetSource>(path);
  return Dataset(std::move(path), std::move(source));
}

}  // namespace internal
}  // namespace penstock::analysis
