// What the analyzers that cut values into equal shares have in common.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_QUANTILES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_QUANTILES_H_

#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"

namespace penstock::analysis::internal::analyzers {

// Checks a user's arguments, and returns `epsilon` or else its default.
absl::StatusOr<double> EpsilonFor(int64_t buckets,
                                  std::optional<double> epsilon);

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_QUANTILES_H_
