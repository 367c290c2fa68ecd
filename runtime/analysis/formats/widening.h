// Finds the types that fit a column in all of several files.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_WIDENING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_WIDENING_H_

#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Gives each of `columns` a type that also fits its namesake in `others`.
absl::Status Widen(std::vector<Field>& columns,
                   const std::vector<Field>& others);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_WIDENING_H_
