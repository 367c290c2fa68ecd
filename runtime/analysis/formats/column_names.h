// Finds the columns that a function asks for among those of the data.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_COLUMN_NAMES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_COLUMN_NAMES_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

enum class Spelling {
  kExact,
  // Failing an exact match, letter case and spaces at the ends are ignored.
  kTyped
};

// Returns the words with which FindColumns() reports a missing column.
std::string NoColumnText(std::string_view name);

// Returns the index in `names` of each of `wanted`. A missing column is a
// NotFound error.
absl::StatusOr<std::vector<size_t>> FindColumns(
    const std::vector<std::string>& names, std::span<const Field> wanted,
    Spelling spelling);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_COLUMN_NAMES_H_
