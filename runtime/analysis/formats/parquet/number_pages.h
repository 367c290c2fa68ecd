// Encodes one column of single numbers or integers of one row group.
//
// Arrow compresses the pages and writes their headers. Its own column writer
// widens each null flag to 16 bits and encodes it alone, and copies each value
// several times, which would be most of the time of a transform.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_NUMBER_PAGES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_NUMBER_PAGES_H_

#include <cstdint>
#include <memory>

#include "penstock/runtime/analysis/graph/cells.h"

namespace parquet {
class ColumnChunkMetaDataBuilder;
class ColumnDescriptor;
class PageWriter;
}  // namespace parquet

namespace penstock::analysis::internal {

// Like Parquet's library, it may throw.
class NumberPages {
 public:
  // Whether `column` is optional and not nested, and holds doubles or 64-bit
  // integers.
  static bool Takes(const parquet::ColumnDescriptor& column);
  // `metadata` is that of such a column, and must outlive the result.
  static std::unique_ptr<NumberPages> Make(
      parquet::ColumnChunkMetaDataBuilder& metadata,
      std::unique_ptr<parquet::PageWriter> writer);

  virtual ~NumberPages() = default;

  virtual void Add(const Cells& cells) = 0;
  // Gives the writer all pages, which were in memory until now, and fills in
  // the metadata. Returns their size before compression.
  virtual int64_t Close() = 0;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_NUMBER_PAGES_H_
