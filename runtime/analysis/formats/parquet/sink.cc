// Writes Parquet on many threads.
//
// A Parquet writer has one row group open at a time, so each piece has a writer
// of its own. It keeps its pages in memory until it is closed, and only then
// asks where it is. So in its turn it writes its row group into the real file,
// with the right offsets. The footer lists the row groups of all the writers.

#include "penstock/runtime/analysis/formats/sink.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/buffer.h"
#include "arrow/io/interfaces.h"
#include "arrow/ipc/writer.h"
#include "arrow/util/base64.h"
#include "arrow/util/key_value_metadata.h"
#include "parquet/arrow/schema.h"
#include "parquet/column_writer.h"
#include "parquet/file_writer.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// Passes bytes on while it has a target, and drops them otherwise.
class Valve : public arrow::io::OutputStream {
 public:
  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    return target ? target->Write(data, size) : arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override {
    return target ? target->Tell() : arrow::Result<int64_t>(0);
  }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  arrow::io::OutputStream* target = nullptr;
};

struct ParquetOutput {
  std::span<const Field> fields;
  arrow::io::OutputStream& file;
  std::shared_ptr<parquet::schema::GroupNode> schema;
  std::shared_ptr<parquet::WriterProperties> properties;
  std::shared_ptr<parquet::FileMetaData> footer;
};

class EncodedRowGroup : public Piece {
 public:
  explicit EncodedRowGroup(ParquetOutput& output)
      : output_(output),
        writer_(parquet::ParquetFileWriter::Open(valve_, output.schema,
                                                 output.properties)),
        group_(writer_->AppendBufferedRowGroup()) {}

  absl::Status Add(std::span<const Cells* const> columns) override {
    return Catching([&] {
      for (size_t i = 0; i < columns.size(); ++i) {
        Add(*columns[i], output_.fields[i].type.kind,
            *group_->column(static_cast<int>(i)));
      }
      return absl::OkStatus();
    });
  }

  size_t bytes() const override { return bytes_; }

  absl::Status Write() override {
    valve_->target = &output_.file;
    const absl::Status status = Catching([&] {
      group_->Close();
      valve_->target = nullptr;
      writer_->Close();
      output_.footer->AppendRowGroups(*writer_->metadata());
      return absl::OkStatus();
    });
    valve_->target = nullptr;
    return status;
  }

 private:
  void Add(const Cells& cells, Kind kind, parquet::ColumnWriter& column) {
    SetLevels(cells);
    switch (kind) {
      case Kind::kNumber:
        return Add<parquet::DoubleType, double>(cells, column);
      case Kind::kInteger:
        return Add<parquet::Int64Type, int64_t>(cells, column);
      case Kind::kBoolean:
        return Add<parquet::BooleanType, uint8_t>(cells, column);
      case Kind::kText:
        return Add<parquet::ByteArrayType, std::string_view>(cells, column);
    }
  }

  void SetLevels(const Cells& cells) {
    enum Definition : int16_t { kNullList, kEmptyList, kNullItem, kItem };
    if (!cells.offsets) {
      cells.present
          ? definitions_.assign(cells.present, cells.present + cells.size)
          : definitions_.assign(cells.size, 1);
      return;
    }
    definitions_.clear();
    repetitions_.clear();
    for (size_t row = 0; row < cells.rows; ++row) {
      if (cells.Begin(row) == cells.End(row))
        definitions_.push_back(cells.HasRow(row) ? kEmptyList : kNullList);
      for (size_t i = cells.Begin(row); i < cells.End(row); ++i)
        definitions_.push_back(cells.Has(i) ? kItem : kNullItem);
      repetitions_.push_back(0);
      repetitions_.resize(definitions_.size(), 1);
    }
  }

  template <typename Physical, typename Item>
  void Add(const Cells& cells, parquet::ColumnWriter& column) {
    using T = Physical::c_type;
    T* dense = dense_.Get<T>(cells.size);
    size_t count = 0;
    for (size_t i = 0; i < cells.size; ++i) {
      if constexpr (std::is_same_v<Item, std::string_view>) {
        dense[count] = cells.Text(i);
        bytes_ += cells.Has(i) ? cells.Text(i).size() : 0;
      } else {
        dense[count] = cells.values<Item>()[i];
      }
      count += cells.Has(i);
    }
    bytes_ += definitions_.size() * sizeof(int64_t);
    static_cast<parquet::TypedColumnWriter<Physical>&>(column).WriteBatch(
        definitions_.size(), definitions_.data(),
        cells.offsets ? repetitions_.data() : nullptr, dense);
  }

  ParquetOutput& output_;
  std::shared_ptr<Valve> valve_ = std::make_shared<Valve>();
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  parquet::RowGroupWriter* group_;
  size_t bytes_ = 0;
  std::vector<int16_t> definitions_;
  std::vector<int16_t> repetitions_;
  Block dense_;
};

class ParquetWriter : public Sink {
 public:
  ParquetWriter(const FittedTransform& fitted, arrow::io::OutputStream& file)
      : schema_(OutputSchema(fitted)), output_{fitted.outputs(), file} {}

  absl::Status Begin() override {
    return Catching([&] {
      PENSTOCK_RETURN_IF_ERROR(Describe());
      PENSTOCK_RETURN_IF_ERROR(BeginFooter());
      return FromArrow(output_.file.Write(parquet::kParquetMagic,
                                          sizeof parquet::kParquetMagic));
    });
  }

  absl::StatusOr<std::unique_ptr<Piece>> NewPiece() override {
    return Catching([&]() -> absl::StatusOr<std::unique_ptr<Piece>> {
      return std::make_unique<EncodedRowGroup>(output_);
    });
  }

  absl::Status End() override {
    return Catching([&] {
      parquet::WriteFileMetaData(*output_.footer, &output_.file);
      return absl::OkStatus();
    });
  }

 private:
  absl::Status Describe() {
    std::shared_ptr<parquet::SchemaDescriptor> columns;
    PENSTOCK_RETURN_IF_ERROR(FromArrow(parquet::arrow::ToParquetSchema(
        schema_.get(), *parquet::default_writer_properties(), &columns)));
    output_.schema = std::static_pointer_cast<parquet::schema::GroupNode>(
        columns->schema_root());
    // A page index would be part of a piece's own footer.
    parquet::WriterProperties::Builder properties;
    properties.compression(arrow::Compression::SNAPPY)
        ->disable_write_page_index()
        ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
        ->disable_dictionary();
    for (int i = 0; i < columns->num_columns(); ++i) {
      // For ids, deltas are about as small as a dictionary and much quicker.
      const Kind kind = output_.fields[i].type.kind;
      const auto path = columns->Column(i)->path();
      if (kind == Kind::kText) properties.enable_dictionary(path);
      if (kind == Kind::kInteger) {
        properties.encoding(path, parquet::Encoding::DELTA_BINARY_PACKED)
            ->compression(path, arrow::Compression::UNCOMPRESSED);
      }
    }
    output_.properties = properties.build();
    return absl::OkStatus();
  }

  // Starts from the footer of a file with no rows, in which Arrow finds the
  // fields' metadata.
  absl::Status BeginFooter() {
    PENSTOCK_ASSIGN_OR_RETURN(const auto bytes,
                              FromArrow(arrow::ipc::SerializeSchema(*schema_)));
    const auto empty = parquet::ParquetFileWriter::Open(
        std::make_shared<Valve>(), output_.schema, output_.properties,
        arrow::key_value_metadata(
            {"ARROW:schema"},
            {arrow::util::base64_encode(std::string_view(*bytes))}));
    empty->Close();
    output_.footer = empty->metadata();
    return absl::OkStatus();
  }

  std::shared_ptr<arrow::Schema> schema_;
  ParquetOutput output_;
};

}  // namespace

std::unique_ptr<Sink> ParquetSink(const FittedTransform& fitted,
                                  arrow::io::OutputStream& file) {
  return std::make_unique<ParquetWriter>(fitted, file);
}

}  // namespace penstock::analysis::internal
