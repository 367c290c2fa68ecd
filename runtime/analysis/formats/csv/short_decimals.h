// Parses the numbers that most cells hold, with no branch on their digits.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_SHORT_DECIMALS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_SHORT_DECIMALS_H_

#include <emmintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "penstock/runtime/analysis/graph/cells.h"

namespace penstock::analysis::internal {

// Takes numbers of up to 16 characters, not counting a minus sign, which are
// digits and at most one decimal mark. For example, "-12.5" has the digits 125
// and the scale -10. The work for one number is a long chain of steps, so it is
// done in two loops over a batch, which lets the CPU overlap more of them.
class ShortDecimals {
 public:
  // This many bytes before a cell must be readable, and so must its first byte
  // even if it is empty.
  static constexpr ptrdiff_t kReach = sizeof(__m128i);

  explicit ShortDecimals(char mark) : mark_(_mm_set1_epi8(mark)) {}

  // Keeps `cell` at `index`, which is below kBatchRows. Returns whether it is
  // such a number, and has no mark if T is int64_t. An empty cell gives 0.
  template <typename T>
  bool Parse(size_t index, std::string_view cell) {
    const char* const begin = cell.data();
    const size_t negative = (*begin == '-') & !cell.empty();
    const size_t size = cell.size() - negative;
    const __m128i within = Last(std::min(size, kBytes));
    const __m128i bytes = Load(begin + cell.size() - kBytes);
    const __m128i is_mark = _mm_and_si128(_mm_cmpeq_epi8(bytes, mark_), within);
    const auto marks = static_cast<uint32_t>(_mm_movemask_epi8(is_mark));
    const __m128i digits =
        _mm_and_si128(_mm_sub_epi8(bytes, _mm_set1_epi8('0')),
                      _mm_andnot_si128(is_mark, within));
    // The sum has its high bit set for any byte above 9.
    const int strays =
        _mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(127 - 9)));
    const uint32_t spare_marks =
        std::is_integral_v<T> ? marks : marks & (marks - 1);

    // The digits before the mark move up by one place, to close its gap.
    const size_t after_mark = kBytes + 1 - std::bit_width(2 * marks + 1);
    const __m128i stay = Last(after_mark);
    digits_[index] =
        _mm_or_si128(_mm_and_si128(stay, digits),
                     _mm_andnot_si128(stay, _mm_slli_si128(digits, 1)));
    scales_[index] = after_mark % kBytes + negative * kBytes;
    return ((strays | spare_marks) == 0) & (size <= kBytes) &
           (size > (marks != 0));
  }

  // These give the values from index 0 on.
  //
  // With a mark there are at most 15 digits, so both operands of the division
  // are exact, and its result is the nearest float64.
  void Get(std::span<double> values) const {
    static constexpr auto kScales = [] {
      std::array<double, 2 * kBytes> scales = {};
      double power = 1;
      for (size_t i = 0; i < kBytes; ++i, power *= 10) {
        scales[i] = power;
        scales[kBytes + i] = -power;
      }
      return scales;
    }();
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<double>(Joined(i)) / kScales[scales_[i]];
  }
  void Get(std::span<int64_t> values) const {
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = scales_[i] < kBytes ? Joined(i) : -Joined(i);
  }

 private:
  static constexpr size_t kBytes = sizeof(__m128i);

  static __m128i Load(const void* bytes) {
    return _mm_loadu_si128(static_cast<const __m128i*>(bytes));
  }
  // Returns a mask of the last `count` bytes.
  static __m128i Last(size_t count) {
    static constexpr std::array<int64_t, 4> kEdge = {0, 0, -1, -1};
    return Load(reinterpret_cast<const char*>(kEdge.data()) + count);
  }

  // Neighbours join into numbers of 2, 4, 8 and 16 digits.
  int64_t Joined(size_t index) const {
    const __m128i twos = _mm_srli_epi16(
        _mm_mullo_epi16(digits_[index], _mm_set1_epi16(10 << 8 | 1)), 8);
    const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
    const auto eights = static_cast<uint64_t>(_mm_cvtsi128_si64(_mm_madd_epi16(
        _mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10'000))));
    return static_cast<int64_t>((eights & 0xFFFF'FFFF) * 100'000'000 +
                                (eights >> 32));
  }

  __m128i mark_;
  // A byte for each digit, and the number of decimals plus 16 if negative.
  __m128i digits_[kBatchRows];
  std::array<uint16_t, kBatchRows> scales_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_SHORT_DECIMALS_H_
