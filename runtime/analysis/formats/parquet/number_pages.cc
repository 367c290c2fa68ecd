#include "penstock/runtime/analysis/formats/parquet/number_pages.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "arrow/buffer.h"
#include "parquet/column_page.h"
#include "parquet/column_writer.h"
#include "parquet/metadata.h"
#include "parquet/platform.h"
#include "parquet/schema.h"
#include "parquet/statistics.h"
#include "penstock/runtime/analysis/formats/parquet/delta_encoder.h"

namespace penstock::analysis::internal {
namespace {

// A page is encoded while its values are still in the CPU's cache.
constexpr size_t kPageRows = 16 * kBatchRows;
constexpr size_t kMaxFlagBytes = kPageRows / 8 + 16;

// Writes null flags as one run: a repeat if they are all alike, and otherwise
// groups of 8 bits. `flags` has room up to the end of the last group.
uint8_t* PutFlags(uint8_t* flags, size_t rows, size_t values, uint8_t* out) {
  uint8_t* const begin = out + sizeof(uint32_t);
  uint8_t* end = begin;
  if (values == rows || values == 0) {
    end = PutVarint(rows << 1, end);
    *end++ = values > 0;
  } else {
    const size_t groups = (rows + 7) / 8;
    std::fill(flags + rows, flags + 8 * groups, 0);
    end = PutVarint(groups << 1 | 1, end);
    for (size_t group = 0; group < groups; ++group) {
      uint64_t eight = 0;
      std::memcpy(&eight, flags + 8 * group, sizeof eight);
      // The product has the low bit of each byte in its highest byte.
      *end++ = (eight * 0x0102'0408'1020'4080) >> 56;
    }
  }
  const auto length = static_cast<uint32_t>(end - begin);
  std::memcpy(out, &length, sizeof length);
  return end;
}

// The least and the greatest value, which let a reader skip a row group.
template <typename T>
class ValueBounds {
 public:
  ValueBounds() {
    constexpr T kHighest = std::numeric_limits<T>::has_infinity
                               ? std::numeric_limits<T>::infinity()
                               : std::numeric_limits<T>::max();
    lows_.fill(kHighest);
    highs_.fill(std::is_integral_v<T> ? -kHighest - 1 : -kHighest);
  }

  // NaN is left out, since no comparison with it is true.
  void Add(std::span<const T> values) {
    Lanes lows = lows_;
    Lanes highs = highs_;
    const auto add = [&](size_t lane, T value) {
      lows[lane] = value < lows[lane] ? value : lows[lane];
      highs[lane] = value > highs[lane] ? value : highs[lane];
    };
    size_t i = 0;
    for (; i + lows.size() <= values.size(); i += lows.size()) {
      for (size_t lane = 0; lane < lows.size(); ++lane)
        add(lane, values[i + lane]);
    }
    for (; i < values.size(); ++i) add(0, values[i]);
    lows_ = lows;
    highs_ = highs;
  }

  void Describe(parquet::EncodedStatistics& statistics) const {
    T low = std::ranges::min(lows_);
    T high = std::ranges::max(highs_);
    if (low > high) return;
    // The format wants bounds that hold for both zeros.
    if (low == 0) low = -T{0};
    if (high == 0) high = 0;
    const auto plain = [](const T& value) {
      return std::string(reinterpret_cast<const char*>(&value), sizeof value);
    };
    statistics.set_min(plain(low)).set_max(plain(high));
    statistics.is_min_value_exact = statistics.is_max_value_exact = true;
  }

 private:
  using Lanes = std::array<T, 4>;

  Lanes lows_;
  Lanes highs_;
};

template <typename T>
class TypedNumberPages final : public NumberPages {
 public:
  TypedNumberPages(parquet::ColumnChunkMetaDataBuilder& metadata,
                   std::unique_ptr<parquet::PageWriter> writer)
      : metadata_(metadata), writer_(std::move(writer)) {}

  void Add(const Cells& cells) override {
    const size_t rows = cells.size;
    if (rows_ + rows > kPageRows) EndPage();
    MakeRoom(rows_ + rows);
    const T* const from = cells.values<T>();
    T* const to = values() + count_;
    size_t count = 0;
    if (const uint8_t* const present = cells.present) {
      std::copy_n(present, rows, &flags_[rows_]);
#pragma GCC unroll 4
      for (size_t row = 0; row < rows; ++row) {
        to[count] = from[row];
        count += present[row];
      }
    } else {
      std::fill_n(&flags_[rows_], rows, 1);
      count = std::copy_n(from, rows, to) - to;
    }
    bounds_.Add({to, count});
    rows_ += rows;
    count_ += count;
  }

  int64_t Close() override {
    if (rows_ > 0) EndPage();
    int64_t bytes = 0;
    for (const parquet::DataPageV1& page : pages_)
      bytes += writer_->WriteDataPage(page);
    parquet::EncodedStatistics statistics;
    statistics.set_null_count(nulls_).set_is_signed(true);
    bounds_.Describe(statistics);
    metadata_.SetStatistics(statistics);
    writer_->Close(/*has_dictionary=*/false, /*fallback=*/false);
    return bytes;
  }

 private:
  // The flags of a plain page go just before its values, which need no copy.
  T* values() {
    return reinterpret_cast<T*>(plain_->mutable_data() + kMaxFlagBytes);
  }

  // A wide table has few rows in a row group, and needs no whole pages.
  void MakeRoom(size_t rows) {
    if (rows + 8 <= flags_.size()) return;
    flags_.resize(std::min(4 * rows, kPageRows) + 8);
    PARQUET_THROW_NOT_OK(
        plain_->Resize(kMaxFlagBytes + flags_.size() * sizeof(T)));
  }

  void EndPage() {
    thread_local Block scratch;
    auto* begin = scratch.Get<uint8_t>(kMaxFlagBytes + MaxDeltaBytes(count_));
    uint8_t* end = PutFlags(flags_.data(), rows_, count_, begin);
    auto encoding = parquet::Encoding::PLAIN;
    if constexpr (std::is_integral_v<T>) {
      encoding = parquet::Encoding::DELTA_BINARY_PACKED;
      end = PutDeltas({values(), count_}, end);
    } else {
      begin =
          std::copy_backward(begin, end, reinterpret_cast<uint8_t*>(values()));
      end = reinterpret_cast<uint8_t*>(values() + count_);
    }
    const arrow::Buffer encoded(begin, end - begin);
    const auto stored = parquet::AllocateBuffer();
    if (writer_->has_compressor()) {
      writer_->Compress(encoded, stored.get());
    } else {
      PARQUET_THROW_NOT_OK(stored->Resize(encoded.size()));
      std::copy(begin, end, stored->mutable_data());
    }
    pages_.emplace_back(stored, static_cast<int32_t>(rows_), encoding,
                        parquet::Encoding::RLE, parquet::Encoding::RLE,
                        encoded.size());
    nulls_ += static_cast<int64_t>(rows_ - count_);
    rows_ = count_ = 0;
  }

  parquet::ColumnChunkMetaDataBuilder& metadata_;
  std::unique_ptr<parquet::PageWriter> writer_;
  std::vector<parquet::DataPageV1> pages_;
  ValueBounds<T> bounds_;
  int64_t nulls_ = 0;

  // The open page has `rows_` flags, and `count_` values that are not null.
  size_t rows_ = 0;
  size_t count_ = 0;
  std::vector<uint8_t> flags_;
  std::shared_ptr<arrow::ResizableBuffer> plain_ = parquet::AllocateBuffer();
};

}  // namespace

bool NumberPages::Takes(const parquet::ColumnDescriptor& column) {
  return column.max_definition_level() == 1 &&
         column.max_repetition_level() == 0 &&
         (column.physical_type() == parquet::Type::DOUBLE ||
          column.physical_type() == parquet::Type::INT64);
}

std::unique_ptr<NumberPages> NumberPages::Make(
    parquet::ColumnChunkMetaDataBuilder& metadata,
    std::unique_ptr<parquet::PageWriter> writer) {
  if (metadata.descr()->physical_type() == parquet::Type::DOUBLE)
    return std::make_unique<TypedNumberPages<double>>(metadata,
                                                      std::move(writer));
  return std::make_unique<TypedNumberPages<int64_t>>(metadata,
                                                     std::move(writer));
}

}  // namespace penstock::analysis::internal
