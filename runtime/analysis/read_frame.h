#ifndef PENSTOCK_RUNTIME_ANALYSIS_READ_FRAME_H_
#define PENSTOCK_RUNTIME_ANALYSIS_READ_FRAME_H_

#include <span>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

// All rows of `columns`, for data that fits in memory.
absl::StatusOr<Frame> ReadFrame(const Dataset& dataset,
                                std::span<const Field> columns);

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_READ_FRAME_H_
