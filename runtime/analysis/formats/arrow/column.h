// Arrow's arrays as Cells.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_COLUMN_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_COLUMN_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "arrow/type_fwd.h"
#include "penstock/runtime/analysis/formats/arrow/schema.h"
#include "penstock/runtime/analysis/formats/conversion.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/times/reader.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Makes the error for a value that does not convert. It names the column and
// the row, given that `rows_before` rows come before the misfit's batch.
absl::Status RowError(const Field& field, int64_t rows_before,
                      const Misfit& misfit);

// One thread's memory for reading a column, batch after batch.
class ArrowColumn {
 public:
  explicit ArrowColumn(const Field& wanted)
      : wanted_(wanted.type), version_(ConventionsOf(wanted).version) {
    if (wanted_.kind == Kind::kTime) times_.emplace(wanted);
  }

  // Converts rows of `array`, starting at `first`, into cells(). Bind() must
  // have accepted the array's type. A misfit's index counts rows from `first`.
  // `members` has the field to take of each struct on the way to the values.
  std::optional<Misfit> Read(const arrow::ArrayData& array,
                             std::span<const int> members, int64_t first,
                             size_t rows);
  // The result of the last Read(), which may point into its array.
  const Cells& cells() const {
    return times_ ? time_result_.cells : result_.cells;
  }

 private:
  void DropNulls(const arrow::ArrayData& array);
  const arrow::ArrayData& Unwrap(const arrow::ArrayData& array);
  const arrow::ArrayData& EnterLists(const arrow::ArrayData& lists);
  const arrow::ArrayData& EnterStructs(const arrow::ArrayData& array,
                                       std::span<const int>& members);
  void Flag();
  bool ReadCodes(const arrow::ArrayData& array);
  std::optional<Misfit> ReadTimes(const arrow::ArrayData& array);
  std::optional<Misfit> ReadValues(const arrow::ArrayData& array);
  template <typename T, typename Get>
  const Cells& Gather(Get get);
  template <typename T, typename Wide = T>
  std::optional<Misfit> ReadNumbers(const arrow::ArrayData& array);
  template <typename Decimal>
  std::optional<Misfit> ReadDecimals(const arrow::ArrayData& array);

  Type wanted_;
  uint32_t version_;
  // Where the batch's values are in the array at hand. -1 is a null.
  std::vector<int64_t> picks_;
  std::vector<int64_t> items_;
  Cells form_;
  Buffer stored_;
  Buffer result_;
  // For a column of times, `result_` holds their text, if they are not stored
  // as times.
  std::optional<TimeReader> times_;
  Buffer time_result_;

  std::shared_ptr<arrow::ArrayData> dictionary_;
  std::vector<std::string_view> entries_;
  uint64_t dictionary_id_ = 0;
};

// One thread's memory for reading several columns of record batches.
class BatchReader {
 public:
  // `places` is what Bind() gave for `fields`. Both outlive the reader.
  BatchReader(std::span<const Field> fields,
              std::span<const ColumnPath> places);

  absl::Status Read(const arrow::RecordBatch& batch, int64_t rows_before,
                    absl::FunctionRef<absl::Status(const Batch&)> consume);

 private:
  std::span<const Field> fields_;
  std::span<const ColumnPath> places_;
  std::vector<ArrowColumn> columns_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_COLUMN_H_
