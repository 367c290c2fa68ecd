// Lets a thread begin in the middle of a large row group.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_PAGE_INDEX_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_PAGE_INDEX_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "arrow/io/type_fwd.h"
#include "parquet/column_reader.h"
#include "parquet/metadata.h"
#include "parquet/properties.h"

namespace penstock::analysis::internal {

// Finds the pages of one column of one row group by their headers, since few
// files list them. The column must not be repeated. Threads may share an index.
// Like Parquet's library, it may throw.
class PageIndex {
 public:
  struct Pages {
    // The row of the row group with which the first page begins.
    int64_t first_row;
    std::unique_ptr<parquet::PageReader> reader;
  };

  // Whether the file's metadata says truly where its columns end.
  static bool CanIndex(const parquet::FileMetaData& metadata);

  // `file` and `properties` must outlive it.
  PageIndex(arrow::io::RandomAccessFile& file,
            const parquet::ReaderProperties& properties,
            const parquet::ColumnChunkMetaData& column);

  // Returns the pages from the one that has `row` on. If a header before that
  // is damaged they begin earlier, so that their reader meets the damage.
  Pages From(int64_t row);

 private:
  struct Start {
    int64_t row;
    int64_t offset;
  };
  class Stream;

  Start Find(int64_t row);

  arrow::io::RandomAccessFile& file_;
  const parquet::ReaderProperties& properties_;
  parquet::Compression::type codec_;
  int64_t values_;
  int64_t end_ = 0;

  std::mutex mutex_;
  // The start of the column, and those of the later pages found so far.
  std::vector<Start> starts_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_PAGE_INDEX_H_
