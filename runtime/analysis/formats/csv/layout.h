// Works out the separator and the header's line from the start of a CSV file.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_LAYOUT_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_LAYOUT_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/io.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

struct CsvLayout {
  char separator = ',';
  // The number of lines above the header.
  int skip_rows = 0;
  // How many more cells the rows have than the header: 1 if only the rows end
  // in a separator, and -1 if only the header does.
  int extra_cells = 0;
  // Whether a title was skipped that no option asked to skip.
  bool titled = false;
};

// Returns the separator that a first line such as `sep=;` gives to Excel.
std::optional<char> DeclaredSeparator(std::string_view text);

// Returns the one layout that fits `sample`, which follows line `above` of a
// file, or an error that names several. What `options` sets is taken as it is.
// If nothing fits, the result has the `usual` separator and the first line, so
// that reading fails at the row that is at fault.
//
// The `wanted` columns only choose among headers that fit. A column that two
// of them name is never read from one in one scan and the other in the next.
absl::StatusOr<CsvLayout> FindLayout(std::string_view sample, int above,
                                     const CsvOptions& options, char usual,
                                     std::span<const Field> wanted);

// Returns words such as "the separator ';' and the header on line 3".
std::string DescribeLayout(const CsvLayout& layout);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_LAYOUT_H_
