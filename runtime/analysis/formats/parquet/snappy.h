// Decompresses Snappy, which most Parquet files use. The packaged library makes
// two calls for each element, and takes twice as long on text.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_SNAPPY_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_SNAPPY_H_

#include <cstdint>
#include <span>

namespace penstock::analysis::internal {

// Returns false unless `in` is a whole block that fills `out` exactly.
[[nodiscard]] bool DecodeSnappy(std::span<const uint8_t> in,
                                std::span<uint8_t> out);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_SNAPPY_H_
