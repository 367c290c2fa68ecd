// Only this file's implementation includes Arrow.

#ifndef PENSTOCK_EXAMPLES_QUICKSTART_ML_PARQUET_H_
#define PENSTOCK_EXAMPLES_QUICKSTART_ML_PARQUET_H_

#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/frame.h"

namespace quickstart {

// `frame` has columns of numbers and of text.
absl::Status WriteParquet(const penstock::analysis::Frame& frame,
                          const std::string& path);

}  // namespace quickstart

#endif  // PENSTOCK_EXAMPLES_QUICKSTART_ML_PARQUET_H_
