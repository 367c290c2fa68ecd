// Record batches in memory as a dataset.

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
#include "absl/strings/str_cat.h"
#include "arrow/io/interfaces.h"
#include "arrow/ipc/writer.h"
#include "arrow/record_batch.h"
#include "arrow/table.h"
#include "penstock/runtime/analysis/formats/arrow/column.h"
#include "penstock/runtime/analysis/formats/arrow/schema.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {

using ::penstock::internal::At;
using ::penstock::internal::Digest;

namespace internal {
namespace {

constexpr int64_t kChunkRows = 128 * kBatchRows;

using Batches = std::span<const std::shared_ptr<arrow::RecordBatch>>;

class BatchesChunk : public Chunk {
 public:
  BatchesChunk(BatchReader reader, Batches batches, int64_t rows_before)
      : reader_(std::move(reader)),
        batches_(batches),
        rows_before_(rows_before) {}

  absl::Status Read(
      absl::FunctionRef<absl::Status(const Batch&)> consume) override {
    for (const auto& batch : batches_) {
      PENSTOCK_RETURN_IF_ERROR(reader_.Read(*batch, rows_before_, consume));
      rows_before_ += batch->num_rows();
    }
    return absl::OkStatus();
  }

 private:
  BatchReader reader_;
  Batches batches_;
  int64_t rows_before_;
};

class BatchesScan : public Scan {
 public:
  BatchesScan(Batches batches, std::span<const Field> fields,
              std::vector<ColumnPath> places)
      : waiting_(batches),
        fields_(fields.begin(), fields.end()),
        places_(std::move(places)) {
    for (const auto& batch : batches) total_rows_ += batch->num_rows();
  }

  absl::StatusOr<std::unique_ptr<Chunk>> Next() override {
    if (waiting_.empty()) return nullptr;
    const int64_t before = rows_;
    size_t count = 0;
    while (count < waiting_.size() && rows_ - before < kChunkRows)
      rows_ += waiting_[count++]->num_rows();
    const Batches taken = waiting_.first(count);
    waiting_ = waiting_.subspan(count);
    return std::make_unique<BatchesChunk>(BatchReader(fields_, places_), taken,
                                          before);
  }
  std::optional<int64_t> rows() const override { return total_rows_; }

 private:
  Batches waiting_;
  std::vector<Field> fields_;
  std::vector<ColumnPath> places_;
  int64_t rows_ = 0;
  int64_t total_rows_ = 0;
};

class DigestStream : public arrow::io::OutputStream {
 public:
  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    digest = Digest(digest + Digest({static_cast<const char*>(data),
                                     static_cast<size_t>(size)}));
    size_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return size_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  std::string digest;

 private:
  int64_t size_ = 0;
};

class BatchesSource : public DataSource {
 public:
  // `schema` is null if there are no batches to tell it.
  BatchesSource(std::shared_ptr<arrow::Schema> schema,
                const absl::StatusOr<arrow::RecordBatchVector>& batches)
      : schema_(std::move(schema)), status_(batches.status()) {
    for (size_t i = 0; status_.ok() && i < batches->size(); ++i)
      status_ = At(absl::StrCat("batch ", i + 1), Add((*batches)[i]));
  }

  absl::StatusOr<std::unique_ptr<Scan>> Open(
      std::span<const Field> columns) const override {
    PENSTOCK_RETURN_IF_ERROR(status_);
    std::vector<ColumnPath> places;
    if (schema_) {
      PENSTOCK_ASSIGN_OR_RETURN(places, Bind(*schema_, columns));
    }
    return std::make_unique<BatchesScan>(batches_, columns, std::move(places));
  }

  absl::StatusOr<std::vector<Field>> Columns() const override {
    PENSTOCK_RETURN_IF_ERROR(status_);
    return schema_ ? FieldsOf(*schema_) : std::vector<Field>();
  }

  absl::StatusOr<std::shared_ptr<arrow::Schema>> StoredSchema() const override {
    return schema_;
  }

  absl::StatusOr<Conventions> TakeConventions() const override {
    return schema_ ? ConventionsOf(*schema_) : Conventions();
  }

  absl::StatusOr<std::string> Fingerprint() const override {
    PENSTOCK_RETURN_IF_ERROR(status_);
    if (!schema_) return Digest("");
    DigestStream stream;
    PENSTOCK_ASSIGN_OR_RETURN(
        const auto writer,
        FromArrow(arrow::ipc::MakeStreamWriter(&stream, schema_)));
    for (const auto& batch : batches_)
      PENSTOCK_RETURN_IF_ERROR(FromArrow(writer->WriteRecordBatch(*batch)));
    PENSTOCK_RETURN_IF_ERROR(FromArrow(writer->Close()));
    return stream.digest;
  }

 private:
  absl::Status Add(const std::shared_ptr<arrow::RecordBatch>& batch) {
    if (!batch) return absl::InvalidArgumentError("it is a null pointer");
    if (!batch->schema()->Equals(*schema_))
      return absl::InvalidArgumentError("its schema is not that of the first");
    PENSTOCK_RETURN_IF_ERROR(FromArrow(batch->Validate()));
    for (int64_t row = 0; row < batch->num_rows(); row += kChunkRows)
      batches_.push_back(batch->Slice(row, kChunkRows));
    return absl::OkStatus();
  }

  std::shared_ptr<arrow::Schema> schema_;
  absl::Status status_;
  arrow::RecordBatchVector batches_;
};

absl::StatusOr<arrow::RecordBatchVector> BatchesOf(const arrow::Table& table) {
  PENSTOCK_RETURN_IF_ERROR(FromArrow(table.Validate()));
  return FromArrow(arrow::TableBatchReader(table).ToRecordBatches());
}

}  // namespace
}  // namespace internal

Dataset ArrowData(const arrow::Table& table, std::string name) {
  return Dataset(std::move(name),
                 std::make_shared<internal::BatchesSource>(
                     table.schema(), internal::BatchesOf(table)));
}

Dataset ArrowData(std::vector<std::shared_ptr<arrow::RecordBatch>> batches,
                  std::string name) {
  auto schema = batches.empty() || !batches[0] ? nullptr : batches[0]->schema();
  return Dataset(std::move(name), std::make_shared<internal::BatchesSource>(
                                      std::move(schema), std::move(batches)));
}

absl::StatusOr<std::vector<Field>> ColumnsOf(const Dataset& dataset) {
  auto columns = dataset.internal_source().Columns();
  PENSTOCK_RETURN_IF_ERROR(At(dataset.name(), columns.status()));
  return columns;
}

}  // namespace penstock::analysis
