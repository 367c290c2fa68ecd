// Cuts a CSV file into blocks of whole rows, in UTF-8.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_BLOCKS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_BLOCKS_H_

#include <iconv.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/csv/options.h"
#include "arrow/io/type_fwd.h"
#include "penstock/runtime/analysis/io.h"

namespace penstock::analysis::internal {

arrow::csv::ParseOptions Dialect(char separator);

struct CsvBlock {
  // The rows. The text ends with a line break, and is empty only after the last
  // block.
  std::string text;
  int64_t first_line = 1;

  // The line of the file that `text[offset]` is on.
  int64_t Line(size_t offset) const;
  // Fails on bytes that are not UTF-8.
  absl::Status CheckEncoding() const;
};

class CsvBlocks {
 public:
  // `options.separator` must be set.
  static absl::StatusOr<CsvBlocks> Open(
      std::shared_ptr<arrow::io::InputStream> stream,
      const CsvOptions& options);

  absl::StatusOr<CsvBlock> Next();

 private:
  struct Closer {
    void operator()(iconv_t decoder) const { iconv_close(decoder); }
  };

  CsvBlocks() = default;

  absl::Status ReadMore();
  absl::Status Decode(std::string_view bytes);
  absl::Status SkipLines(int count);

  std::shared_ptr<arrow::io::InputStream> stream_;
  CsvOptions options_;
  // Converts the file's encoding to UTF-8. It is null if that is not needed.
  std::unique_ptr<void, Closer> decoder_;
  std::string undecoded_;
  CsvBlock pending_;
  bool ended_ = false;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_BLOCKS_H_
