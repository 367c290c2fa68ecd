// Shows what a fitted transform holds: its inputs with their profiles, and its
// outputs, statistics and vocabularies. Link //runtime/analysis:validate.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_INSPECT_H_
#define PENSTOCK_RUNTIME_ANALYSIS_INSPECT_H_

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/fitted_transform.h"

namespace penstock::analysis {

struct InspectOptions {
  // The most rows to show of a vocabulary or another table.
  size_t top = 10;
};

// These fail only if the profile is malformed. The JSON has every row.
absl::StatusOr<std::string> InspectAsText(const FittedTransform& fitted,
                                          const InspectOptions& options = {});
absl::StatusOr<std::string> InspectAsJson(const FittedTransform& fitted);

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_INSPECT_H_
