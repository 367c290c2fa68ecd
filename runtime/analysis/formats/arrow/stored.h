// Columns that are passed through in the type that stored them.
//
// A reader of Arrow or Parquet data gives a whole Arrow array for a field that
// has `internal_as_stored` set. Other readers give the field's type as usual.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_STORED_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_STORED_H_

#include <cstddef>
#include <memory>

#include "arrow/type_fwd.h"
#include "penstock/runtime/analysis/graph/cells.h"

namespace penstock::analysis::internal {

// Makes cells that stand for `array`, which must stay in its place while they
// are used. They have rows but neither values nor lists, as no other cells do.
inline Cells StoredCells(const std::shared_ptr<arrow::Array>& array,
                         size_t rows) {
  return {.rows = rows, .size = 0, .data = &array};
}

// Returns the array of cells that StoredCells() made, and otherwise null.
inline std::shared_ptr<arrow::Array> StoredArray(const Cells& cells) {
  if (cells.rows == 0 || cells.size > 0 || cells.offsets) return nullptr;
  return *cells.values<std::shared_ptr<arrow::Array>>();
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_STORED_H_
