#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_STATUS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_STATUS_H_

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace penstock::analysis::internal {

// `status`, with "place: " before its message if it is an error.
inline absl::Status At(std::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  return absl::Status(status.code(),
                      absl::StrCat(place, ": ", status.message()));
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_STATUS_H_
