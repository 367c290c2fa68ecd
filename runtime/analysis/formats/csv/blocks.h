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

// `options.separator` must be set.
arrow::csv::ParseOptions Dialect(const CsvOptions& options);

struct CsvBlock {
  // The rows. The text ends with a line break, and is empty only after the last
  // block.
  std::string text;
  int64_t first_line = 1;
  // Whether the text is known to be regular, as splitting.h defines it.
  bool regular = false;
  bool has_doubled_quotes = false;

  // The line of the file that `text[offset]` is on.
  int64_t Line(size_t offset) const;
  // Fails on bytes that are not UTF-8.
  absl::Status CheckEncoding() const;
};

class CsvBlocks {
 public:
  static absl::StatusOr<CsvBlocks> Open(
      std::shared_ptr<arrow::io::InputStream> stream, std::string encoding);

  // Returns the next whole lines, up to 1 MiB of them, and does not take them.
  // They are valid until the next call.
  absl::StatusOr<std::string_view> Peek();
  // Moves on to the line after line `count` of the file.
  absl::Status SkipLines(int count);
  absl::StatusOr<CsvBlock> Next(const CsvOptions& options);

 private:
  struct Closer {
    void operator()(iconv_t decoder) const { iconv_close(decoder); }
  };

  CsvBlocks() = default;

  absl::Status ReadMore();
  absl::Status Append(std::string_view bytes);
  void EndLastLine();
  absl::StatusOr<CsvBlock> TakeWholeRows(const CsvOptions& options);
  absl::Status Decode(std::string_view bytes);

  std::shared_ptr<arrow::io::InputStream> stream_;
  std::string encoding_;
  // Converts the file's encoding to UTF-8. It is null if that is not needed.
  std::unique_ptr<void, Closer> decoder_;
  std::string undecoded_;
  CsvBlock pending_;
  bool ended_ = false;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_BLOCKS_H_
