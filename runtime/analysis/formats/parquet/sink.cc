// Writes Parquet on many threads.
//
// A Parquet writer has one row group open at a time, so each piece has writers
// of columns of its own. They keep their pages in memory until they are closed,
// and only then ask where they are. So in its turn a piece writes its row group
// into the file, with the right offsets. The footer lists all the row groups.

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
#include "parquet/metadata.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/parquet/number_pages.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

struct ParquetOutput {
  std::span<const Field> fields;
  // It does not own the file.
  std::shared_ptr<arrow::io::OutputStream> file;
  std::shared_ptr<parquet::SchemaDescriptor> schema;
  std::shared_ptr<parquet::WriterProperties> properties;
  std::shared_ptr<parquet::FileMetaData> footer;
};

// One of the two writers is set.
struct EncodedColumn {
  std::unique_ptr<NumberPages> numbers;
  std::shared_ptr<parquet::ColumnWriter> other;
};

class EncodedRowGroup : public Piece {
 public:
  explicit EncodedRowGroup(ParquetOutput& output)
      : output_(output),
        metadata_(parquet::FileMetaDataBuilder::Make(output.schema.get(),
                                                     output.properties)),
        group_(*metadata_->AppendRowGroup()) {
    for (int i = 0; i < group_.num_columns(); ++i)
      columns_.push_back(Open(*group_.NextColumnChunk()));
  }

  absl::Status Add(std::span<const Cells* const> columns) override {
    return Catching([&] {
      for (size_t i = 0; i < columns.size(); ++i) {
        if (columns_[i].numbers) {
          columns_[i].numbers->Add(*columns[i]);
          bytes_ += columns[i]->size * sizeof(int64_t);
        } else {
          Add(*columns[i], output_.fields[i].type.kind, *columns_[i].other);
        }
      }
      rows_ += static_cast<int64_t>(columns[0]->rows);
      return absl::OkStatus();
    });
  }

  size_t bytes() const override { return bytes_; }

  absl::Status Write() override {
    return Catching([&] {
      int64_t bytes = 0;
      for (const EncodedColumn& column : columns_)
        bytes +=
            column.numbers ? column.numbers->Close() : column.other->Close();
      group_.set_num_rows(rows_);
      group_.Finish(bytes);
      output_.footer->AppendRowGroups(*metadata_->Finish());
      return absl::OkStatus();
    });
  }

 private:
  EncodedColumn Open(parquet::ColumnChunkMetaDataBuilder& metadata) const {
    const parquet::ColumnDescriptor& column = *metadata.descr();
    const bool numbers = NumberPages::Takes(column);
    auto pages = parquet::PageWriter::Open(
        output_.file, output_.properties->compression(column.path()), &metadata,
        /*row_group_ordinal=*/-1, /*column_chunk_ordinal=*/-1,
        arrow::default_memory_pool(), /*buffered_row_group=*/!numbers);
    if (numbers)
      return {.numbers = NumberPages::Make(metadata, std::move(pages))};
    return {.other = parquet::ColumnWriter::Make(&metadata, std::move(pages),
                                                 output_.properties.get())};
  }

  void Add(const Cells& cells, Kind kind, parquet::ColumnWriter& column) {
    SetLevels(cells);
    switch (kind) {
      case Kind::kNumber:
        return Add<parquet::DoubleType, double>(cells, column);
      case Kind::kInteger:
      case Kind::kTime:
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
  std::unique_ptr<parquet::FileMetaDataBuilder> metadata_;
  parquet::RowGroupMetaDataBuilder& group_;
  std::vector<EncodedColumn> columns_;
  int64_t rows_ = 0;
  size_t bytes_ = 0;
  std::vector<int16_t> definitions_;
  std::vector<int16_t> repetitions_;
  Block dense_;
};

class ParquetWriter : public Sink {
 public:
  ParquetWriter(const FittedTransform& fitted, arrow::io::OutputStream& file)
      : schema_(OutputSchema(fitted)),
        output_{fitted.outputs(), {std::shared_ptr<void>(), &file}} {}

  absl::Status Begin() override {
    return Catching([&] {
      PENSTOCK_RETURN_IF_ERROR(Describe());
      PENSTOCK_RETURN_IF_ERROR(BeginFooter());
      return FromArrow(output_.file->Write(parquet::kParquetMagic,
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
      parquet::WriteFileMetaData(*output_.footer, output_.file.get());
      return absl::OkStatus();
    });
  }

 private:
  absl::Status Describe() {
    std::shared_ptr<parquet::SchemaDescriptor> columns;
    PENSTOCK_RETURN_IF_ERROR(FromArrow(parquet::arrow::ToParquetSchema(
        schema_.get(), *parquet::default_writer_properties(), &columns)));
    output_.schema = columns;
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
      if (kind == Kind::kInteger || kind == Kind::kTime) {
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
    output_.footer =
        parquet::FileMetaDataBuilder::Make(output_.schema.get(),
                                           output_.properties)
            ->Finish(arrow::key_value_metadata(
                {"ARROW:schema"},
                {arrow::util::base64_encode(std::string_view(*bytes))}));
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
