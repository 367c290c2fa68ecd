// The exact part of a profile. It looks at every value of a fit, so it must be
// far cheaper than reading one.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_PROFILING_EXTENT_H_
#define PENSTOCK_RUNTIME_ANALYSIS_PROFILING_EXTENT_H_

#include <cstddef>
#include <cstdint>
#include <limits>

#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

struct Extent {
  void Add(const Cells& cells, Kind kind);
  void Merge(const Extent& other);

  // These mean what they do in InputProfile.
  int64_t rows = 0;
  int64_t null_rows = 0;
  int64_t values = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
};

// Returns what a profile puts in bins: a value as a number, or the length of a
// text in bytes. A null gives NaN.
inline double MeasureOf(const Cells& cells, Kind kind, size_t index) {
  if (!cells.Has(index)) return std::numeric_limits<double>::quiet_NaN();
  if (kind == Kind::kNumber) return cells.values<double>()[index];
  if (kind == Kind::kText) return static_cast<double>(cells.Text(index).size());
  if (kind == Kind::kBoolean) return cells.values<uint8_t>()[index];
  return static_cast<double>(cells.values<int64_t>()[index]);
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_PROFILING_EXTENT_H_
