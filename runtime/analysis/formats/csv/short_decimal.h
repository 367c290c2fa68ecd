// Parses the numbers that most cells hold, with no branch on their digits.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_SHORT_DECIMAL_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_SHORT_DECIMAL_H_

#include <emmintrin.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace penstock::analysis::internal {

// A number of up to 16 characters, not counting a minus sign, which are digits
// and at most one decimal mark. For example, "-12.5" has the digits 125 and one
// decimal.
class ShortDecimal {
 public:
  static constexpr size_t kBytes = sizeof(__m128i);

  // The kBytes bytes before the end of `cell` must be readable, and so must
  // its first byte even if it is empty.
  ShortDecimal(std::string_view cell, char mark) {
    const char* const begin = cell.data();
    negative_ = (*begin == '-') & !cell.empty();
    const size_t size = cell.size() - negative_;
    if (size > kBytes) return;
    const __m128i within = Last(size);
    const __m128i bytes = Load(begin + cell.size() - kBytes);
    const __m128i is_mark =
        _mm_and_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(mark)), within);
    const auto marks = static_cast<uint32_t>(_mm_movemask_epi8(is_mark));
    has_mark_ = marks != 0;
    __m128i digits = _mm_and_si128(_mm_sub_epi8(bytes, _mm_set1_epi8('0')),
                                   _mm_andnot_si128(is_mark, within));
    // The sum has its high bit set for any byte above 9.
    const int strays =
        _mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(127 - 9)));
    valid_ = ((strays | (marks & (marks - 1))) == 0) &
             (size > static_cast<size_t>(has_mark_));

    // The digits before the mark move up by one place, to close its gap.
    const size_t after_mark = kBytes + 1 - std::bit_width(2 * marks + 1);
    decimals_ = after_mark % kBytes;
    const __m128i stay = Last(after_mark);
    digits = _mm_or_si128(_mm_and_si128(stay, digits),
                          _mm_andnot_si128(stay, _mm_slli_si128(digits, 1)));
    // Neighbours join into numbers of 2, 4, 8 and 16 digits.
    const __m128i twos =
        _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    const __m128i fours = _mm_madd_epi16(twos, _mm_set1_epi32(1 << 16 | 100));
    const auto eights = static_cast<uint64_t>(_mm_cvtsi128_si64(_mm_madd_epi16(
        _mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10'000))));
    digits_ = static_cast<int64_t>((eights & 0xFFFF'FFFF) * 100'000'000 +
                                   (eights >> 32));
  }

  // These return whether the cell is such a number, and always set `value`.
  //
  // With a mark there are at most 15 digits, so both operands of the division
  // are exact, and its result is the nearest float64.
  bool Get(double& value) const {
    static constexpr std::array<double, kBytes> kPowers = {
        1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
        1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const double size = static_cast<double>(digits_) / kPowers[decimals_];
    value = std::bit_cast<double>(std::bit_cast<uint64_t>(size) |
                                  uint64_t{negative_} << 63);
    return valid_;
  }
  bool Get(int64_t& value) const {
    value = negative_ ? -digits_ : digits_;
    return valid_ && !has_mark_;
  }

 private:
  static __m128i Load(const void* bytes) {
    return _mm_loadu_si128(static_cast<const __m128i*>(bytes));
  }
  // Returns a mask of the last `count` bytes.
  static __m128i Last(size_t count) {
    static constexpr std::array<int64_t, 4> kEdge = {0, 0, -1, -1};
    return Load(reinterpret_cast<const char*>(kEdge.data()) + count);
  }

  bool valid_ = false;
  bool negative_ = false;
  bool has_mark_ = false;
  size_t decimals_ = 0;
  int64_t digits_ = 0;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FORMATS_CSV_SHORT_DECIMAL_H_
