// Applies a fitted transform to Arrow's record batches.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/array/builder_binary.h"
#include "arrow/array/builder_nested.h"
#include "arrow/array/builder_primitive.h"
#include "arrow/array/concatenate.h"
#include "arrow/array/util.h"
#include "arrow/record_batch.h"
#include "penstock/runtime/analysis/evaluation/narrowing.h"
#include "penstock/runtime/analysis/floats.h"
#include "penstock/runtime/analysis/formats/arrow/column.h"
#include "penstock/runtime/analysis/formats/arrow/schema.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/arrow/stored.h"
#include "penstock/runtime/analysis/formats/output_table.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis {
namespace internal {
namespace {

template <typename Builder, typename T>
arrow::Status AppendAll(const Cells& cells, arrow::ArrayBuilder& builder) {
  return static_cast<Builder&>(builder).AppendValues(cells.values<T>(),
                                                     cells.size, cells.present);
}

arrow::Status AppendItems(const Cells& cells, Kind kind,
                          arrow::ArrayBuilder& builder) {
  if (cells.size == 0) return arrow::Status::OK();
  if (builder.type()->id() == arrow::Type::FLOAT) {
    const double* numbers = cells.values<double>();
    const std::vector<float> floats(numbers, numbers + cells.size);
    return static_cast<arrow::FloatBuilder&>(builder).AppendValues(
        floats.data(), std::ssize(floats), cells.present);
  }
  if (kind == Kind::kNumber)
    return AppendAll<arrow::DoubleBuilder, double>(cells, builder);
  if (kind == Kind::kInteger)
    return AppendAll<arrow::Int64Builder, int64_t>(cells, builder);
  if (kind == Kind::kTime)
    return AppendAll<arrow::TimestampBuilder, int64_t>(cells, builder);
  if (kind == Kind::kBoolean)
    return AppendAll<arrow::BooleanBuilder, uint8_t>(cells, builder);
  auto& texts = static_cast<arrow::StringBuilder&>(builder);
  for (size_t i = 0; i < cells.size; ++i)
    ARROW_RETURN_NOT_OK(cells.Has(i) ? texts.Append(cells.Text(i))
                                     : texts.AppendNull());
  return arrow::Status::OK();
}

arrow::Status AppendRows(const Cells& cells, Type type,
                         arrow::ArrayBuilder& builder) {
  if (!type.list) return AppendItems(cells, type.kind, builder);
  auto& lists = static_cast<arrow::ListBuilder&>(builder);
  ARROW_RETURN_NOT_OK(lists.ValidateOverflow(cells.size));
  std::vector<int32_t> starts(cells.offsets, cells.offsets + cells.rows);
  for (int32_t& start : starts)
    start += static_cast<int32_t>(lists.value_builder()->length());
  ARROW_RETURN_NOT_OK(
      lists.AppendValues(starts.data(), cells.rows, cells.list_present));
  return AppendItems(cells, type.kind, *lists.value_builder());
}

// Has `consume` read the table's inputs from `batch`.
absl::Status ReadInputs(const OutputTable& table,
                        const arrow::RecordBatch& batch, int64_t rows_before,
                        absl::FunctionRef<absl::Status(const Batch&)> consume) {
  PENSTOCK_RETURN_IF_ERROR(FromArrow(batch.Validate()));
  const auto places = Bind(*batch.schema(), table.inputs);
  PENSTOCK_RETURN_IF_ERROR(table.Explain(places.status()));
  return BatchReader(table.inputs, *places).Read(batch, rows_before, consume);
}

// Keeps its memory from batch to batch, and counts rows through them.
class BatchTransform {
 public:
  explicit BatchTransform(OutputTable table)
      : table_(std::move(table)), output_(table_) {}

  const std::shared_ptr<arrow::Schema>& schema() const { return table_.schema; }

  absl::StatusOr<std::shared_ptr<arrow::RecordBatch>> Apply(
      const arrow::RecordBatch& batch) {
    PENSTOCK_ASSIGN_OR_RETURN(BatchBuilder builder, BatchBuilder::Of(table_));
    const auto append = [&](const Batch& rows) {
      PENSTOCK_ASSIGN_OR_RETURN(const size_t left, output_.Run(rows));
      return left == 0 ? absl::OkStatus() : builder.Add(output_.columns());
    };
    PENSTOCK_RETURN_IF_ERROR(ReadInputs(table_, batch, rows_, append));
    rows_ += batch.num_rows();
    return builder.Finish();
  }

 private:
  OutputTable table_;
  OutputRows output_;
  int64_t rows_ = 0;
};

class TransformedStream : public arrow::RecordBatchReader {
 public:
  TransformedStream(const FittedTransform& fitted,
                    std::shared_ptr<arrow::RecordBatchReader> batches,
                    const OutputOptions& options)
      : schema_(OutputSchema(fitted)), batches_(std::move(batches)) {
    absl::StatusOr<OutputTable> table =
        OutputTable::Of(fitted, options, Medium::kTyped,
                        batches_ ? batches_->schema().get() : nullptr);
    status_ = table.status();
    if (table.ok()) schema_ = transform_.emplace(*std::move(table)).schema();
  }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* next) override {
    *next = nullptr;
    if (!batches_)
      return arrow::Status::Invalid("the stream is a null pointer");
    if (!status_.ok()) return arrow::Status::Invalid(status_.message());
    ARROW_ASSIGN_OR_RAISE(const auto batch, batches_->Next());
    if (!batch) return arrow::Status::OK();
    auto result = transform_->Apply(*batch);
    if (!result.ok()) return arrow::Status::Invalid(result.status().message());
    *next = *std::move(result);
    return arrow::Status::OK();
  }

  arrow::Status Close() override {
    return batches_ ? batches_->Close() : arrow::Status::OK();
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  // If the options do not fit, there is no transform, and this says why.
  absl::Status status_;
  std::optional<BatchTransform> transform_;
};

}  // namespace

absl::StatusOr<BatchBuilder> BatchBuilder::Of(const OutputTable& table) {
  BatchBuilder builder(table);
  builder.builders_.resize(table.fields.size());
  builder.arrays_.resize(table.fields.size());
  for (size_t i = 0; i < table.fields.size(); ++i) {
    if (table.fields[i].internal_as_stored) continue;
    PENSTOCK_ASSIGN_OR_RETURN(
        builder.builders_[i],
        FromArrow(arrow::MakeBuilder(table.schema->fields()[i]->type())));
  }
  return builder;
}

absl::Status BatchBuilder::Add(std::span<const Cells* const> columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (builders_[i]) {
      PENSTOCK_RETURN_IF_ERROR(FromArrow(
          AppendRows(*columns[i], table_->fields[i].type, *builders_[i])));
    } else {
      arrays_[i].push_back(StoredArray(*columns[i]));
    }
  }
  if (!columns.empty()) rows_ += columns[0]->rows;
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<arrow::RecordBatch>> BatchBuilder::Finish() {
  const auto finish = [&](size_t i) {
    if (builders_[i]) return builders_[i]->Finish();
    if (arrays_[i].empty())
      return arrow::MakeEmptyArray(table_->schema->fields()[i]->type());
    return arrow::Concatenate(arrays_[i]);
  };
  arrow::ArrayVector columns(builders_.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    PENSTOCK_ASSIGN_OR_RETURN(columns[i], FromArrow(finish(i)));
  }
  return arrow::RecordBatch::Make(table_->schema, static_cast<int64_t>(rows_),
                                  std::move(columns));
}

}  // namespace internal

absl::StatusOr<std::shared_ptr<arrow::RecordBatch>> Transform(
    const FittedTransform& fitted, const arrow::RecordBatch& batch,
    const OutputOptions& options) {
  PENSTOCK_ASSIGN_OR_RETURN(
      internal::OutputTable table,
      internal::OutputTable::Of(fitted, options, internal::Medium::kTyped,
                                batch.schema().get()));
  return internal::BatchTransform(std::move(table)).Apply(batch);
}

std::shared_ptr<arrow::RecordBatchReader> Transform(
    FittedTransform fitted, std::shared_ptr<arrow::RecordBatchReader> batches,
    const OutputOptions& options) {
  return std::make_shared<internal::TransformedStream>(
      fitted, std::move(batches), options);
}

absl::StatusOr<std::vector<float>> TransformToFloats(
    const FittedTransform& fitted, const arrow::RecordBatch& batch) {
  PENSTOCK_ASSIGN_OR_RETURN(const auto columns, FloatColumns::Of(fitted));
  PENSTOCK_ASSIGN_OR_RETURN(
      const auto table,
      internal::OutputTable::Of(fitted, {}, internal::Medium::kTyped, nullptr));
  const size_t width = columns.names().size();
  internal::OutputRows output(table);
  std::vector<float> floats;
  const auto append = [&](const internal::Batch& rows) {
    PENSTOCK_ASSIGN_OR_RETURN(const size_t left, output.Run(rows));
    size_t place = floats.size();
    floats.resize(place + left * width);
    for (size_t i = 0; left > 0 && i < table.fields.size(); ++i) {
      PENSTOCK_RETURN_IF_ERROR(Narrow(table.fields[i], *output.columns()[i],
                                      floats.data() + place, width));
      place += internal::FloatsIn(table.fields[i]);
    }
    return absl::OkStatus();
  };
  PENSTOCK_RETURN_IF_ERROR(internal::ReadInputs(table, batch, 0, append));
  return floats;
}

}  // namespace penstock::analysis
