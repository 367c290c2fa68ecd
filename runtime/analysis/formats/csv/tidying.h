// What a block of CSV needs before Arrow's lenient parser may read it.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_TIDYING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_TIDYING_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/formats/csv/blocks.h"
#include "penstock/runtime/analysis/io.h"

namespace penstock::analysis::internal {

// Fails on bytes that are not UTF-8, and on a quote that seems to belong to a
// cell's text, since the parser would drop it and might join rows. Makes each
// row of only separators a blank line, and returns whether there was one.
// `columns` is the number of cells in a row.
absl::StatusOr<bool> TidyBlock(CsvBlock& block, const CsvOptions& options,
                               size_t columns);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_TIDYING_H_
