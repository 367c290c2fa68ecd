// Parquet's encoding DELTA_BINARY_PACKED. Arrow's encoder writes one value at a
// time through a general writer of bits, which takes several times as long.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_DELTA_ENCODER_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_DELTA_ENCODER_H_

#include <cstddef>
#include <cstdint>
#include <span>

namespace penstock::analysis::internal {

// These write at `out`, and return the end of what they wrote.
uint8_t* PutVarint(uint64_t value, uint8_t* out);
uint8_t* PutDeltas(std::span<const int64_t> values, uint8_t* out);

// The room that PutDeltas() needs for `count` values.
size_t MaxDeltaBytes(size_t count);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_DELTA_ENCODER_H_
