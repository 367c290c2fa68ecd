// Parquet's mix of repeats and bit-packed groups, which holds a column's null
// flags and dictionary codes. Arrow's decoder is private to its column readers,
// which widen flags to 16 bits and keep codes to themselves.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_HYBRID_DECODER_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_HYBRID_DECODER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace penstock::analysis::internal {

// T is uint8_t for flags, of width 1, or uint32_t for a width up to 32.
template <typename T>
class HybridDecoder {
 public:
  HybridDecoder() = default;
  HybridDecoder(std::span<const uint8_t> bytes, size_t width)
      : rest_(bytes), width_(width) {}

  // Decodes the next `count` values. Returns false if the bytes are damaged or
  // end first.
  [[nodiscard]] bool Read(T* values, size_t count);

 private:
  static constexpr size_t kGroup = 8;

  bool BeginRun();
  bool HoldGroup();

  std::span<const uint8_t> rest_;
  size_t width_ = 0;
  // What is left of the run.
  size_t repeats_ = 0;
  T repeated_ = 0;
  size_t groups_ = 0;
  // The last `held_` of these are next.
  std::array<T, kGroup> group_ = {};
  size_t held_ = 0;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_PARQUET_HYBRID_DECODER_H_
