// Reads a CSV file as text. Only this file's implementation includes Arrow.

#ifndef PENSTOCK_EXAMPLES_QUICKSTART_ML_CSV_H_
#define PENSTOCK_EXAMPLES_QUICKSTART_ML_CSV_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace quickstart {

struct Column {
  std::string name;
  // Without spaces around them. Words such as NA and NULL become empty.
  std::vector<std::string> cells;
};

// The way out, for a message about a file that may have another form.
inline constexpr char kCsvForm[] =
    "\n  note: the file must be UTF-8 and comma-separated, with the names of "
    "the columns in its first line";

// A message does not name the file; the caller does.
absl::StatusOr<std::vector<Column>> ReadCsv(const std::string& path);

}  // namespace quickstart

#endif  // PENSTOCK_EXAMPLES_QUICKSTART_ML_CSV_H_
