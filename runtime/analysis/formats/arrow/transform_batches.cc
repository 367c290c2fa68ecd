// Applies a fitted transform to Arrow's record batches.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/array/builder_binary.h"
#include "arrow/array/builder_nested.h"
#include "arrow/array/builder_primitive.h"
#include "arrow/record_batch.h"
#include "penstock/runtime/analysis/evaluation/cross_fitting.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/formats/arrow/column.h"
#include "penstock/runtime/analysis/formats/arrow/schema.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/sink.h"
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

// Keeps its memory from batch to batch, and counts rows through them.
class BatchTransform {
 public:
  explicit BatchTransform(FittedTransform fitted)
      : fitted_(std::move(fitted)),
        schema_(OutputSchema(fitted_)),
        workspace_(fitted_.internal_fitted().program) {}

  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }

  absl::StatusOr<std::shared_ptr<arrow::RecordBatch>> Apply(
      const arrow::RecordBatch& batch) {
    PENSTOCK_RETURN_IF_ERROR(CheckOriginIsTold(fitted_));
    PENSTOCK_RETURN_IF_ERROR(FromArrow(batch.Validate()));
    PENSTOCK_ASSIGN_OR_RETURN(const std::vector<ColumnPath> places,
                              Bind(*batch.schema(), fitted_.inputs()));
    std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders;
    for (const auto& field : schema_->fields()) {
      PENSTOCK_ASSIGN_OR_RETURN(builders.emplace_back(),
                                FromArrow(arrow::MakeBuilder(field->type())));
      PENSTOCK_RETURN_IF_ERROR(
          FromArrow(builders.back()->Reserve(batch.num_rows())));
    }
    const auto append = [&](const Batch& rows) {
      PENSTOCK_RETURN_IF_ERROR(workspace_.Run(rows));
      PENSTOCK_RETURN_IF_ERROR(
          CheckText(fitted_.outputs(), workspace_.results()));
      for (size_t i = 0; i < builders.size(); ++i) {
        PENSTOCK_RETURN_IF_ERROR(
            FromArrow(AppendRows(*workspace_.results()[i],
                                 fitted_.outputs()[i].type, *builders[i])));
      }
      return absl::OkStatus();
    };
    PENSTOCK_RETURN_IF_ERROR(
        BatchReader(fitted_.inputs(), places).Read(batch, rows_, append));
    rows_ += batch.num_rows();

    arrow::ArrayVector arrays;
    for (const auto& builder : builders) {
      PENSTOCK_ASSIGN_OR_RETURN(arrays.emplace_back(),
                                FromArrow(builder->Finish()));
    }
    return arrow::RecordBatch::Make(schema_, batch.num_rows(),
                                    std::move(arrays));
  }

 private:
  FittedTransform fitted_;
  std::shared_ptr<arrow::Schema> schema_;
  Workspace workspace_;
  int64_t rows_ = 0;
};

class TransformedStream : public arrow::RecordBatchReader {
 public:
  TransformedStream(FittedTransform fitted,
                    std::shared_ptr<arrow::RecordBatchReader> batches)
      : transform_(std::move(fitted)), batches_(std::move(batches)) {}

  std::shared_ptr<arrow::Schema> schema() const override {
    return transform_.schema();
  }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* next) override {
    *next = nullptr;
    if (!batches_)
      return arrow::Status::Invalid("the stream is a null pointer");
    ARROW_ASSIGN_OR_RAISE(const auto batch, batches_->Next());
    if (!batch) return arrow::Status::OK();
    auto result = transform_.Apply(*batch);
    if (!result.ok()) return arrow::Status::Invalid(result.status().message());
    *next = *std::move(result);
    return arrow::Status::OK();
  }

  arrow::Status Close() override {
    return batches_ ? batches_->Close() : arrow::Status::OK();
  }

 private:
  BatchTransform transform_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
};

}  // namespace
}  // namespace internal

absl::StatusOr<std::shared_ptr<arrow::RecordBatch>> Transform(
    const FittedTransform& fitted, const arrow::RecordBatch& batch) {
  return internal::BatchTransform(fitted).Apply(batch);
}

std::shared_ptr<arrow::RecordBatchReader> Transform(
    FittedTransform fitted, std::shared_ptr<arrow::RecordBatchReader> batches) {
  return std::make_shared<internal::TransformedStream>(std::move(fitted),
                                                       std::move(batches));
}

}  // namespace penstock::analysis
