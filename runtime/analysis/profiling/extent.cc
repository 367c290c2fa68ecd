#include "penstock/runtime/analysis/profiling/extent.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/types.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace penstock::analysis::internal {
namespace {

// Each flag is 0 or 1, so a sum of words adds eight at once.
int64_t CountFlags(const uint8_t* flags, size_t size) {
  if (!flags) return static_cast<int64_t>(size);
  constexpr size_t kStep = 128;
  uint64_t count = 0;
  size_t i = 0;
  for (; i + kStep <= size; i += kStep) {
    uint64_t sums = 0;
    for (size_t j = 0; j < kStep; j += sizeof sums) {
      uint64_t word;
      std::memcpy(&word, flags + i + j, sizeof word);
      sums += word;
    }
    count += sums * 0x0101010101010101 >> 56;
  }
  for (; i < size; ++i) count += flags[i];
  return static_cast<int64_t>(count);
}

#ifdef __x86_64__

// The next two take the values of a batch up to the last few, and return how
// many they took.
template <bool kHasNulls>
[[gnu::target("avx2")]] size_t TakeNumbers(const Cells& cells, Extent& extent) {
  constexpr size_t kLanes = 4;
  // With several vectors, each step need not wait for the one before.
  constexpr size_t kVectors = 4;
  __m256d min[kVectors];
  __m256d max[kVectors];
  for (size_t v = 0; v < kVectors; ++v) {
    min[v] = _mm256_set1_pd(extent.min);
    max[v] = _mm256_set1_pd(extent.max);
  }
  __m256i counts = _mm256_setzero_si256();
  size_t i = 0;
  while (i + kLanes * kVectors <= cells.size) {
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v, i += kLanes) {
      __m256d x = _mm256_loadu_pd(cells.values<double>() + i);
      if constexpr (kHasNulls) {
        // A flag of 0, less 1, has all bits set, which makes the value NaN.
        const __m256i flags =
            _mm256_cvtepu8_epi64(_mm_loadu_si32(cells.present + i));
        x = _mm256_or_pd(x, _mm256_castsi256_pd(flags - 1));
      }
      // These give their second operand if the first is NaN.
      min[v] = _mm256_min_pd(x, min[v]);
      max[v] = _mm256_max_pd(x, max[v]);
      counts -= _mm256_castpd_si256(_mm256_cmp_pd(x, x, _CMP_ORD_Q));
    }
  }
  for (size_t v = 1; v < kVectors; ++v) {
    min[0] = _mm256_min_pd(min[0], min[v]);
    max[0] = _mm256_max_pd(max[0], max[v]);
  }
  for (size_t lane = 0; lane < kLanes; ++lane)
    extent.Merge({0, 0, counts[lane], min[0][lane], max[0][lane]});
  return i;
}

// The compiler vectorizes this one by itself.
template <bool kHasNulls>
[[gnu::target("avx2")]] size_t TakeIntegers(const Cells& cells,
                                            Extent& extent) {
  constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
  constexpr int64_t kLeast = std::numeric_limits<int64_t>::min();
  int64_t min = kMost;
  int64_t max = kLeast;
  for (size_t i = 0; i < cells.size; ++i) {
    const int64_t x = cells.values<int64_t>()[i];
    const bool present = !kHasNulls || cells.present[i] != 0;
    const int64_t for_min = present ? x : kMost;
    const int64_t for_max = present ? x : kLeast;
    min = for_min < min ? for_min : min;
    max = for_max > max ? for_max : max;
  }
  if (min <= max) {
    extent.Merge({0, 0, CountFlags(cells.present, cells.size),
                  static_cast<double>(min), static_cast<double>(max)});
  }
  return cells.size;
}

size_t TakeInVectors(const Cells& cells, Kind kind, Extent& extent) {
  if (kind == Kind::kBoolean || !__builtin_cpu_supports("avx2")) return 0;
  if (kind == Kind::kNumber) {
    return cells.present ? TakeNumbers<true>(cells, extent)
                         : TakeNumbers<false>(cells, extent);
  }
  return cells.present ? TakeIntegers<true>(cells, extent)
                       : TakeIntegers<false>(cells, extent);
}

#else

size_t TakeInVectors(const Cells&, Kind, Extent&) { return 0; }

#endif

}  // namespace

void Extent::Add(const Cells& cells, Kind kind) {
  Extent batch = {.rows = static_cast<int64_t>(cells.rows)};
  if (kind == Kind::kText) {
    batch.values = CountFlags(cells.present, cells.size);
  } else {
    for (size_t i = TakeInVectors(cells, kind, batch); i < cells.size; ++i) {
      const double x = MeasureOf(cells, kind, i);
      if (!std::isnan(x)) batch.Merge({0, 0, 1, x, x});
    }
  }
  batch.null_rows =
      batch.rows - (cells.offsets ? CountFlags(cells.list_present, cells.rows)
                                  : batch.values);
  // Adding 0 turns -0 into 0: which of the two was kept depends on the order.
  batch.min += 0.0;
  batch.max += 0.0;
  Merge(batch);
}

void Extent::Merge(const Extent& other) {
  rows += other.rows;
  null_rows += other.null_rows;
  values += other.values;
  min = std::min(min, other.min);
  max = std::max(max, other.max);
}

}  // namespace penstock::analysis::internal
