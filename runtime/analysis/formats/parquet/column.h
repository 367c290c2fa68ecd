// Decodes one column of one row group, a batch at a time.
//
// Arrow reads and decompresses the pages, but Penstock decodes their null flags
// and dictionary codes itself, straight into Cells. That makes a fit 2.7 times
// cheaper than going through Arrow's arrays. The fuzzer's target `parquet`
// compares the two.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_COLUMN_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_COLUMN_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/types.h"

namespace parquet {
class ColumnDescriptor;
class PageReader;
}  // namespace parquet

namespace penstock::analysis::internal {

class ParquetColumn {
 public:
  virtual ~ParquetColumn() = default;

  // Sets `cells` to the next `rows` rows, which are valid until the next call.
  // `rows_before` is for messages. Like Parquet's library, it may throw.
  virtual absl::Status Read(size_t rows, int64_t rows_before, Cells& cells) = 0;
};

// The error for pages that break the format.
absl::Status Damaged(const Field& field, int64_t rows_before);

// The pages of a column, from any one of them on.
struct ColumnPages {
  std::unique_ptr<parquet::PageReader> reader;
  // If they begin after the first page, this opens the column from its start,
  // where a dictionary would be. It is called only if one is needed.
  std::function<std::unique_ptr<parquet::PageReader>()> from_start;
};

// Goes from pages straight to Cells, with text as dictionary codes for as long
// as the pages have them. The column is not nested, and holds floats, doubles,
// signed integers, or byte arrays that are wanted as text.
std::unique_ptr<ParquetColumn> FlatColumn(
    const Field& field, const parquet::ColumnDescriptor& column,
    ColumnPages pages);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_COLUMN_H_
