// Arrow's errors and Parquet's exceptions, as absl::Status.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_STATUS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_STATUS_H_

#include <exception>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "arrow/result.h"
#include "arrow/status.h"

namespace penstock::analysis::internal {

inline absl::Status FromArrow(const arrow::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return absl::Status(status.IsIOError() ? absl::StatusCode::kUnavailable
                                         : absl::StatusCode::kInvalidArgument,
                      status.message());
}

template <typename T>
absl::StatusOr<T> FromArrow(arrow::Result<T> result) {
  if (!result.ok()) return FromArrow(result.status());
  return std::move(result).ValueUnsafe();
}

// Calls `work`, which returns an absl::Status or an absl::StatusOr, and turns
// an exception into an error.
template <typename Work>
auto Catching(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    return absl::DataLossError(error.what());
  }
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_ARROW_STATUS_H_
