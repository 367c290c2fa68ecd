// The table that applying a transform gives: the passed columns and then the
// outputs, perhaps as floats, for the rows that are not dropped.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_OUTPUT_TABLE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_OUTPUT_TABLE_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/type_fwd.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/evaluation/sieve.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Whether a table becomes Arrow arrays or text.
enum class Medium { kTyped, kText };

// Describes the table. Threads share it.
struct OutputTable {
  // `stored` is the schema of the data, or null if that has no types.
  static absl::StatusOr<OutputTable> Of(const FittedTransform& fitted,
                                        const OutputOptions& options,
                                        Medium medium,
                                        const arrow::Schema* stored);

  // If `status` says that the data lacks an input, adds how to do without it.
  absl::Status Explain(const absl::Status& status) const;

  FittedTransform fitted;
  Medium medium;
  bool float32;
  // The columns to read: the transform's inputs, and then the passed ones.
  std::vector<Field> inputs;
  // The table's columns, as cells and as Arrow fields. The cells of a float32
  // column are numbers that float32 holds.
  std::vector<Field> fields;
  std::shared_ptr<arrow::Schema> schema;
};

// One thread's memory for computing a table, which must outlive it.
class OutputRows {
 public:
  explicit OutputRows(const OutputTable& table);

  // Takes a batch of the table's inputs, and returns how many rows are left.
  absl::StatusOr<size_t> Run(const Batch& batch);
  // If any are left, this has a column for each of the table's fields. They are
  // valid until the next Run(), for as long as the batch is.
  std::span<const Cells* const> columns() const { return columns_; }

 private:
  absl::Status AddPassed(size_t index, const Cells& cells, size_t rows);
  absl::Status AddFloats(size_t rows);

  const OutputTable& table_;
  std::optional<Sifter> sifter_;
  Workspace workspace_;
  std::vector<const Cells*> columns_;
  // There is one of these for each of the table's fields.
  std::vector<Buffer> buffers_;
  // There is one of these for each passed column.
  std::vector<std::shared_ptr<arrow::Array>> arrays_;
  Block floats_;
};

// Collects a table's rows as a record batch. The table must outlive it.
class BatchBuilder {
 public:
  static absl::StatusOr<BatchBuilder> Of(const OutputTable& table);

  // Takes what OutputRows::columns() gave.
  absl::Status Add(std::span<const Cells* const> columns);
  absl::StatusOr<std::shared_ptr<arrow::RecordBatch>> Finish();

 private:
  explicit BatchBuilder(const OutputTable& table) : table_(&table) {}

  const OutputTable* table_;
  // A column that is passed as stored has no builder, and collects arrays.
  std::vector<std::shared_ptr<arrow::ArrayBuilder>> builders_;
  std::vector<std::vector<std::shared_ptr<arrow::Array>>> arrays_;
  size_t rows_ = 0;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_OUTPUT_TABLE_H_
