// Reads the pages of a column that Snappy compressed, with DecodeSnappy().

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_SNAPPY_PAGES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_SNAPPY_PAGES_H_

#include <cstdint>
#include <memory>

#include "arrow/io/type_fwd.h"
#include "parquet/column_reader.h"
#include "parquet/properties.h"

namespace penstock::analysis::internal {

// Works like parquet::PageReader::Open(). `at_start` tells whether the stream
// begins with the column's first page. `properties` must outlive the result.
std::unique_ptr<parquet::PageReader> OpenSnappyPages(
    std::shared_ptr<arrow::io::InputStream> stream, int64_t values,
    bool at_start, const parquet::ReaderProperties& properties);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_SNAPPY_PAGES_H_
