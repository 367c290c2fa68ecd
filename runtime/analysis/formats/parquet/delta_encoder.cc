#include "penstock/runtime/analysis/formats/parquet/delta_encoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace penstock::analysis::internal {
namespace {

// A block holds its least delta, and the amounts by which the deltas exceed it.
// Those of a miniblock share a width, and so fill that many words of 64 bits.
constexpr size_t kMiniblocks = 4;
constexpr size_t kMiniblockValues = 64;
constexpr size_t kBlockValues = kMiniblocks * kMiniblockValues;
constexpr size_t kMaxVarintBytes = 10;

uint8_t* PutZigzag(int64_t value, uint8_t* out) {
  return PutVarint(
      (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63),
      out);
}

uint8_t* PackMiniblock(const uint64_t* values, size_t width, uint8_t* out) {
  uint64_t word = 0;
  size_t used = 0;
  for (size_t i = 0; i < kMiniblockValues; ++i) {
    word |= values[i] << used;
    used += width;
    if (used < 64) continue;
    std::memcpy(out, &word, sizeof word);
    out += sizeof word;
    used -= 64;
    word = used == 0 ? 0 : values[i] >> (width - used);
  }
  return out;
}

// Does the same for a width that lets four values share a word.
uint8_t* PackNarrowMiniblock(const uint64_t* values, size_t width,
                             uint8_t* out) {
  for (size_t i = 0; i < kMiniblockValues; i += 8, out += width) {
    const auto four = [width](const uint64_t* x) {
      return (x[0] | x[1] << width) | (x[2] | x[3] << width) << (2 * width);
    };
    const unsigned __int128 eight =
        four(values + i) | static_cast<unsigned __int128>(four(values + i + 4))
                               << (4 * width);
    std::memcpy(out, &eight, sizeof eight);
  }
  return out;
}

// Encodes the deltas between the neighbours in `values`. They wrap around.
uint8_t* PutBlock(std::span<const int64_t> values, uint8_t* out) {
  const size_t count = values.size() - 1;
  std::array<uint64_t, kBlockValues> deltas;
  int64_t least = INT64_MAX;
  for (size_t i = 0; i < count; ++i) {
    deltas[i] = static_cast<uint64_t>(values[i + 1]) - values[i];
    least = std::min(least, static_cast<int64_t>(deltas[i]));
  }
  std::fill(deltas.begin() + count, deltas.end(), least);
  uint8_t* const widths = PutZigzag(least, out);
  out = std::fill_n(widths, kMiniblocks, 0);
  for (size_t mini = 0; mini * kMiniblockValues < count; ++mini) {
    uint64_t* const excess = &deltas[mini * kMiniblockValues];
    uint64_t bits = 0;
    for (size_t i = 0; i < kMiniblockValues; ++i) bits |= excess[i] -= least;
    const size_t width = widths[mini] = std::bit_width(bits);
    out = width <= 16 ? PackNarrowMiniblock(excess, width, out)
                      : PackMiniblock(excess, width, out);
  }
  return out;
}

}  // namespace

uint8_t* PutVarint(uint64_t value, uint8_t* out) {
  for (; value >= 0x80; value >>= 7) *out++ = value | 0x80;
  *out++ = value;
  return out;
}

uint8_t* PutDeltas(std::span<const int64_t> values, uint8_t* out) {
  out = PutVarint(kBlockValues, out);
  out = PutVarint(kMiniblocks, out);
  out = PutVarint(values.size(), out);
  out = PutZigzag(values.empty() ? 0 : values[0], out);
  for (size_t first = 0; first + 1 < values.size(); first += kBlockValues) {
    out = PutBlock(values.subspan(first, std::min(kBlockValues + 1,
                                                  values.size() - first)),
                   out);
  }
  return out;
}

size_t MaxDeltaBytes(size_t count) {
  constexpr size_t kMaxBlockBytes =
      kMaxVarintBytes + kMiniblocks + kBlockValues * sizeof(int64_t);
  return 4 * kMaxVarintBytes + (count / kBlockValues + 1) * kMaxBlockBytes;
}

}  // namespace penstock::analysis::internal
