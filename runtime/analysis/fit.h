// Runs a function's analyzers over data.
//
//   auto fitted = Fit(Preprocess, {ParquetFile("monday.parquet"),
//                                  ParquetFile("tuesday.parquet")},
//                     {.cache = "analysis-cache"});

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FIT_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FIT_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/plan.h"

namespace penstock::analysis {

struct Progress {
  // The current phase, counted from 0, and how many there are.
  int phase;
  int phases;
  std::string_view dataset;
  // How many rows of the dataset this phase has read, and of how many.
  int64_t rows;
  std::optional<int64_t> total_rows;
  // Whether all that the phase needs of the dataset came from the cache.
  bool cached;
  // True once for each dataset of each phase.
  bool done;
};

struct FitOptions {
  // 0 uses all cores. The result does not depend on it.
  int threads = 0;
  // A folder for each dataset's partial results, or empty for no cache.
  // Processes can share it.
  //
  // An entry's key covers the dataset's content and options for reading, all
  // that feeds the analyzer, and the analyzer's parameters, but no name of a
  // dataset. A local file is hashed again when its device, inode, size or times
  // change, or if it was under 2 seconds old. Remote files and data in memory
  // are hashed in each fit. A damaged entry is computed again.
  std::string cache;
  // Called on any of the threads, one call at a time.
  std::function<void(const Progress&)> progress;
  // A request ends the fit with a Cancelled error.
  std::stop_token stop;
  // When a fit ends, the cache drops the entries that were used least recently
  // until it takes no more than this. An entry counts in whole blocks of 4 KiB.
  // Other files in the folder are neither counted nor deleted.
  uint64_t max_cache_bytes = uint64_t{4} << 30;
  // Whether the transform keeps a profile of each input, for Validate(). The
  // first scan then also reads the inputs that its analyzers do not need. If
  // one of those is missing or faulty, the fit goes on and keeps no profile of
  // it.
  bool profile = true;
};

absl::StatusOr<FittedTransform> Fit(const Plan& plan,
                                    const std::vector<Dataset>& datasets,
                                    const FitOptions& options = {});
absl::StatusOr<FittedTransform> Fit(const Function& function,
                                    const std::vector<Dataset>& datasets,
                                    const FitOptions& options = {});

// The datasets that Fit() would scan, with a folder or a pattern replaced by
// its files. If a phase is not wholly cached, the keys of the phases after it
// are unknown, and they count as scanning all.
absl::StatusOr<std::vector<Dataset>> DatasetsToRead(
    const Plan& plan, const std::vector<Dataset>& datasets,
    const FitOptions& options);

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FIT_H_
