// The accumulator behind an input's profile.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_PROFILING_PROFILER_H_
#define PENSTOCK_RUNTIME_ANALYSIS_PROFILING_PROFILER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/graph/accumulator.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/profiling/extent.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Keeps the extent of a column, and a sample in which each value has the same
// chance, 1 in 2^level. When the sample is full, a coin is tossed for each of
// its values and the level goes up. The coins are seeded by counts, so the
// sample depends only on the data and its chunks.
class Profiler : public Accumulator {
 public:
  static constexpr size_t kMaxSample = 8192;

  explicit Profiler(Kind kind) : kind_(kind) {}

  void BeginChunk(size_t index, std::optional<int64_t> rows) override;
  absl::Status Add(std::span<const Cells* const> columns) override;
  absl::Status Merge(Accumulator& later) override;
  void Save(Encoder& out) override;
  void Load(Decoder& in) override;

  const Extent& extent() const { return extent_; }
  // The MeasureOf() of each value in the sample.
  std::vector<double> Measures() const;
  // The TokenHash() of each, if they are text.
  std::vector<uint32_t> Hashes() const;

 private:
  uint64_t Random();
  void Halve();
  void SkipLevels(int64_t dataset_rows);

  Kind kind_;
  Extent extent_;
  // An entry has the bits of a number, or a text's hash and length.
  std::vector<uint64_t> sample_;
  uint8_t level_ = 0;

  // These matter only while a chunk is added.
  size_t capacity_ = kMaxSample;
  std::optional<int64_t> dataset_rows_;
  size_t skip_ = 0;
  uint64_t seed_ = 0;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_PROFILING_PROFILER_H_
