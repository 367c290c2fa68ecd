// Writes Parquet through Arrow's own writer, which knows every type. It serves
// tables with float32 or passed columns, and encodes one row group at a time.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/io/interfaces.h"
#include "arrow/record_batch.h"
#include "arrow/util/byte_size.h"
#include "parquet/arrow/writer.h"
#include "parquet/properties.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/arrow/stored.h"
#include "penstock/runtime/analysis/formats/output_table.h"
#include "penstock/runtime/analysis/formats/sink.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// Lends a stream to a writer that would close it. Once the loan has ended,
// writing fails, so that a writer which is destroyed after an error cannot make
// a partial file look whole.
class LentStream : public arrow::io::OutputStream {
 public:
  explicit LentStream(arrow::io::OutputStream& file) : file_(file) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    if (ended_) return arrow::Status::Cancelled("the output was given up");
    return file_.Write(data, size);
  }
  arrow::Result<int64_t> Tell() const override { return file_.Tell(); }
  arrow::Status Close() override {
    ended_ = true;
    return arrow::Status::OK();
  }
  bool closed() const override { return ended_; }

 private:
  arrow::io::OutputStream& file_;
  bool ended_ = false;
};

class BatchPiece : public Piece {
 public:
  BatchPiece(const OutputTable& table, BatchBuilder builder,
             parquet::arrow::FileWriter& writer)
      : table_(table), builder_(std::move(builder)), writer_(writer) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    for (size_t i = 0; i < columns.size(); ++i) {
      const Cells& cells = *columns[i];
      bytes_ += (cells.rows + cells.size) * sizeof(int32_t);
      if (const auto array = StoredArray(cells)) {
        bytes_ += arrow::util::ReferencedBufferSize(*array).ValueOr(0);
      } else if (table_.fields[i].type.kind == Kind::kText) {
        for (size_t item = 0; item < cells.size; ++item)
          bytes_ += cells.Text(item).size();
      }
    }
    return builder_.Add(columns);
  }

  size_t bytes() const override { return bytes_; }

  absl::Status Write() override {
    PENSTOCK_ASSIGN_OR_RETURN(const auto batch, builder_.Finish());
    return Catching([&] {
      PENSTOCK_RETURN_IF_ERROR(FromArrow(writer_.NewBufferedRowGroup()));
      return FromArrow(writer_.WriteRecordBatch(*batch));
    });
  }

 private:
  const OutputTable& table_;
  BatchBuilder builder_;
  parquet::arrow::FileWriter& writer_;
  size_t bytes_ = 0;
};

class BatchWriter : public Sink {
 public:
  BatchWriter(const OutputTable& table, arrow::io::OutputStream& file)
      : table_(table), file_(std::make_shared<LentStream>(file)) {}
  ~BatchWriter() override { FromArrow(file_->Close()).IgnoreError(); }

  absl::Status Begin() override {
    parquet::WriterProperties::Builder properties;
    properties.compression(arrow::Compression::SNAPPY);
    return Catching([&] {
      PENSTOCK_ASSIGN_OR_RETURN(
          writer_, FromArrow(parquet::arrow::FileWriter::Open(
                       *table_.schema, arrow::default_memory_pool(), file_,
                       properties.build(),
                       parquet::ArrowWriterProperties::Builder()
                           .store_schema()
                           ->build())));
      return absl::OkStatus();
    });
  }

  absl::StatusOr<std::unique_ptr<Piece>> NewPiece() override {
    PENSTOCK_ASSIGN_OR_RETURN(BatchBuilder builder, BatchBuilder::Of(table_));
    return std::make_unique<BatchPiece>(table_, std::move(builder), *writer_);
  }

  absl::Status End() override {
    return Catching([&] { return FromArrow(writer_->Close()); });
  }

 private:
  const OutputTable& table_;
  std::shared_ptr<LentStream> file_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

}  // namespace

std::unique_ptr<Sink> ArrowParquetSink(const OutputTable& table,
                                       arrow::io::OutputStream& file) {
  return std::make_unique<BatchWriter>(table, file);
}

}  // namespace penstock::analysis::internal
