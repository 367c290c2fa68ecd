#include "penstock/runtime/analysis/formats/csv/splitting.h"

#include <emmintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "penstock/runtime/analysis/graph/cells.h"

namespace penstock::analysis::internal {
namespace {

constexpr size_t kWindowBytes = 64;

// The 64 bytes of a text from some offset on. Bit i of a mask stands for byte
// i, and is clear past the end of the text.
class ByteWindow {
 public:
  ByteWindow(std::string_view text, size_t offset) {
    const char* bytes = text.data() + offset;
    std::array<char, kWindowBytes> padded;
    if (text.size() - offset < kWindowBytes) [[unlikely]] {
      // No separator or quote is outside ASCII.
      padded.fill('\xFF');
      text.copy(padded.data(), kWindowBytes, offset);
      bytes = padded.data();
    }
    for (size_t i = 0; i < kParts; ++i)
      parts_[i] = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes) + i);
  }

  uint64_t Where(char c) const {
    uint64_t mask = 0;
    for (size_t i = 0; i < kParts; ++i) {
      const auto bits = static_cast<uint32_t>(
          _mm_movemask_epi8(_mm_cmpeq_epi8(parts_[i], _mm_set1_epi8(c))));
      mask |= uint64_t{bits} << (16 * i);
    }
    return mask;
  }

 private:
  static constexpr size_t kParts = kWindowBytes / sizeof(__m128i);

  __m128i parts_[kParts];
};

// Follows the quotes from one window to the next.
class QuoteTracker {
 public:
  explicit QuoteTracker(const CsvOptions& options)
      : quote_(options.quote.value_or('"')),
        quoting_(options.quote != CsvOptions::kNoQuote) {}

  void Advance(const ByteWindow& window) {
    const uint64_t began_inside = -(inside_ >> 63);
    inside_ = quotes_ = quoting_ ? window.Where(quote_) : 0;
    for (int shift = 1; shift < 64; shift *= 2) inside_ ^= inside_ << shift;
    inside_ ^= began_inside;
  }

  uint64_t outside() const { return ~inside_; }
  // A doubled quote counts as one that closes and one that opens.
  uint64_t opening() const { return quotes_ & inside_; }
  uint64_t closing() const { return quotes_ & ~inside_; }

 private:
  char quote_;
  bool quoting_;
  uint64_t quotes_ = 0;
  uint64_t inside_ = 0;
};

// Turns the masks of successive windows into those of the bytes that follow.
struct Following {
  uint64_t operator()(uint64_t mask) {
    const uint64_t after = (mask << 1) | carry;
    carry = mask >> 63;
    return after;
  }

  uint64_t carry = 0;
};

}  // namespace

std::optional<RegularRows> FindRegularRows(std::string_view text,
                                           const CsvOptions& options) {
  if (options.escape) return std::nullopt;
  const char separator = *options.separator;
  QuoteTracker quotes(options);
  Following after_border = {.carry = 1};
  Following after_closing;
  Following after_return;
  RegularRows rows;
  size_t lines = 0;
  for (size_t offset = 0; offset < text.size(); offset += kWindowBytes) {
    const ByteWindow window(text, offset);
    quotes.Advance(window);
    const uint64_t feeds = window.Where('\n');
    const uint64_t returns = window.Where('\r');
    const uint64_t borders = window.Where(separator) | feeds;
    const uint64_t closed = after_closing(quotes.closing());
    uint64_t irregular = quotes.opening() & ~(after_border(borders) | closed);
    irregular |= closed & ~(borders | returns | quotes.opening());
    irregular |= after_return(returns) & ~feeds;
    // What follows the last byte is not yet known.
    const size_t left = text.size() - offset;
    if (left < kWindowBytes) irregular &= (uint64_t{1} << left) - 1;
    if (irregular) return std::nullopt;

    rows.has_doubled_quotes |= (closed & quotes.opening()) != 0;
    lines += std::popcount(feeds);
    const uint64_t row_ends = feeds & quotes.outside();
    const size_t end = offset + std::bit_width(row_ends);
    rows.bytes = row_ends ? end : rows.bytes;
  }
  rows.lines = lines - std::ranges::count(text.substr(rows.bytes), '\n');
  return rows;
}

bool CellBorders::Split(std::string_view text, size_t columns,
                        const CsvOptions& options) {
  const char separator = *options.separator;
  const size_t most = kBatchRows * columns + 1;
  // Each cell takes a byte, and the last window may add 64 cells too many.
  const size_t room = std::min(most, text.size() + 1) + kWindowBytes;
  if (starts_.size() < room) starts_.resize(room);
  uint32_t* const starts = starts_.data();
  starts[0] = 0;
  size_t count = 1;
  size_t lines = 0;
  QuoteTracker quotes(options);
  for (size_t offset = 0; offset < text.size() && count < most;
       offset += kWindowBytes) {
    const ByteWindow window(text, offset);
    quotes.Advance(window);
    const uint64_t feeds = window.Where('\n') & quotes.outside();
    uint64_t borders = feeds | (window.Where(separator) & quotes.outside());
    lines += std::popcount(feeds);
    uint32_t* next = starts + count;
    count += std::popcount(borders);
    // Writing a few too many costs less than a mispredicted end of the loop.
    constexpr size_t kStep = 4;
    for (; borders != 0; next += kStep) {
      for (size_t i = 0; i < kStep; ++i, borders &= borders - 1)
        next[i] = offset + 1 + std::countr_zero(borders | uint64_t{1} << 63);
    }
  }
  // The last window may reach into rows of the next batch.
  for (; count > most; --count) lines -= text[starts[count - 1] - 1] == '\n';
  if (lines * columns + 1 != count) return false;
  for (size_t row = 1; row <= lines; ++row) {
    if (text[starts[row * columns] - 1] != '\n') return false;
  }
  text_ = text.data();
  rows_ = lines;
  columns_ = columns;
  return true;
}

}  // namespace penstock::analysis::internal
