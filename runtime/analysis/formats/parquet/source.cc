// A Parquet file as a dataset. A chunk is a row group.

#include "penstock/runtime/analysis/graph/source.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <memory>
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
#include "penstock/runtime/analysis/formats/files.h"
#include "penstock/runtime/analysis/formats/one_file.h"
#include "penstock/runtime/analysis/formats/parquet/column.h"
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

// What the chunks of a scan share.
struct Wanted {
  std::unique_ptr<FileReader> file;
  std::vector<Field> fields;
  std::vector<ColumnPath> places;
};

class RowGroup : public Chunk {
 public:
  RowGroup(const Wanted& wanted, int index, int64_t begin, int64_t end)
      : wanted_(wanted), index_(index), begin_(begin), end_(end) {}

  absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    std::vector<std::unique_ptr<ParquetColumn>> columns(wanted_.fields.size());
    std::vector<Cells> cells(columns.size());
    for (int64_t row = begin_; row < end_; row += kBatchRows) {
      const size_t rows = std::min<size_t>(kBatchRows, end_ - row);
      for (size_t i = 0; i < columns.size(); ++i) {
        try {
          if (!columns[i]) {
            PENSTOCK_ASSIGN_OR_RETURN(columns[i], Open(i));
          }
          PENSTOCK_RETURN_IF_ERROR(columns[i]->Read(rows, row, cells[i]));
        } catch (const std::exception& error) {
          return At(Damaged(wanted_.fields[i], row).message(),
                    absl::DataLossError(error.what()));
        }
      }
      PENSTOCK_RETURN_IF_ERROR(consume({rows, cells}));
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::unique_ptr<ParquetColumn>> Open(size_t column) const {
    FileReader& file = *wanted_.file;
    const Field& field = wanted_.fields[column];
    const ColumnPath& path = wanted_.places[column];
    const SchemaField* stored = &file.manifest().schema_fields[path.front()];
    if (IsFlat(*stored) ||
        (IsFlatText(*stored) && field.type.kind == Kind::kText)) {
      const int leaf = stored->column_index;
      return FlatColumn(
          field, *file.manifest().descr->Column(leaf),
          file.parquet_reader()->RowGroup(index_)->GetColumnPageReader(leaf));
    }
    for (const int member : std::span(path).subspan(1)) {
      if (IsList(*stored->field->type())) stored = &stored->children.at(0);
      stored = &stored->children.at(member);
    }
    while (!stored->is_leaf()) stored = &stored->children.at(0);
    PENSTOCK_ASSIGN_OR_RETURN(
        auto batches,
        FromArrow(file.GetRecordBatchReader({index_}, {stored->column_index})));
    return std::make_unique<OtherColumn>(field, path.size() - 1,
                                         std::move(batches));
  }

  const Wanted& wanted_;
  int index_;
  int64_t begin_;
  int64_t end_;
};

class ParquetScan : public Scan {
 public:
  explicit ParquetScan(Wanted wanted)
      : wanted_(std::move(wanted)),
        metadata_(wanted_.file->parquet_reader()->metadata()) {}

  absl::StatusOr<std::unique_ptr<Chunk>> Next() override {
    return Catching([&]() -> absl::StatusOr<std::unique_ptr<Chunk>> {
      const bool done = next_ == metadata_->num_row_groups();
      const int64_t left =
          this->rows().value_or(std::numeric_limits<int64_t>::max()) - rows_;
      const int64_t rows = done ? 0 : metadata_->RowGroup(next_)->num_rows();
      if (rows < 0 || rows > left || (done && left > 0 && this->rows()))
        return absl::DataLossError("its row groups do not add up to its rows");
      if (done) return nullptr;
      rows_ += rows;
      return std::make_unique<RowGroup>(wanted_, next_++, rows_ - rows, rows_);
    });
  }
  // Some old writers leave the file's count at 0, and count only in row groups.
  std::optional<int64_t> rows() const override {
    if (metadata_->num_rows() == 0 && metadata_->num_row_groups() > 0)
      return std::nullopt;
    return metadata_->num_rows();
  }

 private:
  Wanted wanted_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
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
    PENSTOCK_ASSIGN_OR_RETURN(const auto schema, OpenInto(wanted.file));
    PENSTOCK_ASSIGN_OR_RETURN(wanted.places, Bind(*schema, columns));
    return std::make_unique<ParquetScan>(std::move(wanted));
  }

  absl::StatusOr<std::vector<Field>> Columns() const override {
    std::unique_ptr<FileReader> reader;
    PENSTOCK_ASSIGN_OR_RETURN(const auto schema, OpenInto(reader));
    return FieldsOf(*schema);
  }

  absl::StatusOr<Conventions> TakeConventions() const override {
    std::unique_ptr<FileReader> reader;
    PENSTOCK_ASSIGN_OR_RETURN(const auto schema, OpenInto(reader));
    return ConventionsOf(*schema);
  }

 private:
  absl::StatusOr<std::shared_ptr<arrow::Schema>> OpenInto(
      std::unique_ptr<FileReader>& reader) const {
    PENSTOCK_ASSIGN_OR_RETURN(auto file, OpenFile());
    // A page at a time, however large the row group.
    parquet::ReaderProperties pages;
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
      PENSTOCK_RETURN_IF_ERROR(FromArrow(builder.Open(std::move(file), pages)));
      PENSTOCK_ASSIGN_OR_RETURN(reader,
                                FromArrow(builder.properties(arrays)->Build()));
      return FromArrow(reader->GetSchema(&schema));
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
