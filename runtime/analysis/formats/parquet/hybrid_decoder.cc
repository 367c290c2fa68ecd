#include "penstock/runtime/analysis/formats/parquet/hybrid_decoder.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace penstock::analysis::internal {
namespace {

constexpr size_t kMaxWidth = 32;
// Unpacking reads this far past its last group.
constexpr size_t kSlack = sizeof(uint64_t);

template <size_t kWidth>
void UnpackCodes(const uint8_t* bytes, size_t groups, uint32_t* codes) {
  constexpr uint64_t kMask = (uint64_t{1} << kWidth) - 1;
  for (; groups > 0; --groups, bytes += kWidth, codes += 8) {
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; ++i) {
      uint64_t word;
      std::memcpy(&word, bytes + i * kWidth / 8, sizeof word);
      codes[i] = (word >> (i * kWidth % 8)) & kMask;
    }
  }
}

void Unpack(const uint8_t* bytes, size_t width, size_t groups,
            uint32_t* codes) {
  static constexpr auto kByWidth =
      []<size_t... kWidths>(std::index_sequence<kWidths...>) {
        return std::array{&UnpackCodes<kWidths>...};
      }(std::make_index_sequence<kMaxWidth + 1>());
  kByWidth[width](bytes, groups, codes);
}

void Unpack(const uint8_t* bytes, size_t /*width*/, size_t groups,
            uint8_t* flags) {
  static constexpr auto kBits = [] {
    std::array<std::array<uint8_t, 8>, 256> bits = {};
    for (size_t byte = 0; byte < bits.size(); ++byte) {
      for (size_t i = 0; i < 8; ++i) bits[byte][i] = (byte >> i) & 1;
    }
    return bits;
  }();
  for (size_t i = 0; i < groups; ++i)
    std::memcpy(flags + 8 * i, kBits[bytes[i]].data(), 8);
}

// Scattered nulls make many short runs, of either kind. This decodes those at
// the start of `bytes`, and returns how many flags they have, which is less
// than `count`. To save branches on a run's length it writes a fixed number of
// flags for each, and the next run overwrites the excess.
size_t ReadShortRuns(std::span<const uint8_t>& bytes, uint8_t* flags,
                     size_t count) {
  constexpr size_t kMaxGroups = 8;
  constexpr size_t kMaxFlags = 8 * kMaxGroups;
  const uint8_t* next = bytes.data();
  const uint8_t* const end = next + bytes.size();
  size_t done = 0;
  while (count - done > kMaxFlags && std::cmp_greater(end - next, kMaxGroups)) {
    const size_t length = next[0] >> 1;
    if (next[0] & 1) {
      if (length > kMaxGroups) break;
      Unpack(next + 1, 1, kMaxGroups, flags + done);
      next += 1 + length;
      done += 8 * length;
    } else {
      // A header from 128 on has more bytes.
      if (length >= kMaxFlags || next[1] > 1) break;
      std::memset(flags + done, next[1], kMaxFlags);
      next += 2;
      done += length;
    }
  }
  bytes = {next, end};
  return done;
}

}  // namespace

template <typename T>
bool HybridDecoder<T>::BeginRun() {
  uint64_t header = 0;
  for (size_t shift = 0, more = 1; more; shift += 7) {
    if (rest_.empty() || shift > kMaxWidth) return false;
    header |= uint64_t{rest_[0] & 0x7Fu} << shift;
    more = rest_[0] >> 7;
    rest_ = rest_.subspan(1);
  }
  if (header & 1) {
    groups_ = header >> 1;
    return true;
  }
  const size_t bytes = (width_ + 7) / 8;
  if (rest_.size() < bytes) return false;
  uint64_t value = 0;
  for (size_t i = 0; i < bytes; ++i) value |= uint64_t{rest_[i]} << (8 * i);
  rest_ = rest_.subspan(bytes);
  repeats_ = header >> 1;
  repeated_ = value;
  return value >> width_ == 0;
}

// Some writers cut the last group short. Only the values whose bits are all
// there are held, so that asking for more is an error and does not give zeros.
template <typename T>
bool HybridDecoder<T>::HoldGroup() {
  std::array<uint8_t, kMaxWidth + kSlack> padded = {};
  const size_t bytes = std::min(width_, rest_.size());
  std::copy_n(rest_.data(), bytes, padded.data());
  rest_ = rest_.subspan(bytes);
  Unpack(padded.data(), width_, 1, group_.data());
  held_ = width_ == 0 ? kGroup : bytes * 8 / width_;
  std::shift_right(group_.begin(), group_.end(), kGroup - held_);
  --groups_;
  return held_ > 0;
}

template <typename T>
bool HybridDecoder<T>::Read(T* values, size_t count) {
  if (width_ > kMaxWidth) return count == 0;
  while (count > 0) {
    if constexpr (sizeof(T) == 1) {
      if (held_ + repeats_ + groups_ == 0) {
        const size_t done = ReadShortRuns(rest_, values, count);
        values += done;
        count -= done;
      }
    }
    if (held_ + repeats_ + groups_ == 0 && !BeginRun()) return false;
    size_t done = 0;
    if (held_ > 0) {
      done = std::min(count, held_);
      std::copy_n(group_.end() - held_, done, values);
      held_ -= done;
    } else if (repeats_ > 0) {
      done = std::min(count, repeats_);
      std::fill_n(values, done, repeated_);
      repeats_ -= done;
    } else if (const size_t groups = std::min(groups_, count / kGroup);
               groups > 0 && groups * width_ + kSlack <= rest_.size()) {
      Unpack(rest_.data(), width_, groups, values);
      rest_ = rest_.subspan(groups * width_);
      groups_ -= groups;
      done = groups * kGroup;
    } else if (groups_ > 0 && !HoldGroup()) {
      return false;
    }
    values += done;
    count -= done;
  }
  return true;
}

template class HybridDecoder<uint8_t>;
template class HybridDecoder<uint32_t>;

}  // namespace penstock::analysis::internal
