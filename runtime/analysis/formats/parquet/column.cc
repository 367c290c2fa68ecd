#include "penstock/runtime/analysis/formats/parquet/column.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "parquet/column_page.h"
#include "parquet/column_reader.h"
#include "parquet/encoding.h"
#include "parquet/schema.h"
#include "parquet/types.h"
#include "penstock/runtime/analysis/formats/arrow/column.h"
#include "penstock/runtime/analysis/formats/conversion.h"
#include "penstock/runtime/analysis/formats/parquet/hybrid_decoder.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::analysis::internal {
namespace {

using Bytes = std::span<const uint8_t>;
using Encoding = parquet::Encoding;

// Room for the values of a batch that are not null, and one to spare.
template <typename T>
using Dense = std::array<T, kBatchRows + 1>;

// Moves values to their rows. A null gets the value after it.
template <typename T>
void Spread(const T* __restrict dense, const uint8_t* __restrict present,
            size_t rows, T* __restrict spread) {
#pragma GCC unroll 8
  for (size_t row = 0; row < rows; ++row) {
    spread[row] = *dense;
    dense += present[row];
  }
}

// `limit` is below 2^31, so a high bit shows a code that is too large. That
// takes fewer vector instructions than finding the highest code.
bool AllBelow(const uint32_t* codes, size_t count, uint32_t limit) {
  uint32_t bits = 0;
  for (size_t i = 0; i < count; ++i) bits |= codes[i] | (limit - 1 - codes[i]);
  return bits >> 31 == 0;
}

// Walks the pages and reads the null flags. A subclass takes the values. Each
// function that returns a Boolean gives false for damage.
template <typename Physical>
class PagedColumn : public ParquetColumn {
 public:
  PagedColumn(const Field& field, const parquet::ColumnDescriptor& column,
              ColumnPages pages)
      : field_(field), column_(column), pages_(std::move(pages)) {}

  absl::Status Read(size_t rows, int64_t rows_before, Cells& cells) final {
    size_t values = 0;
    for (size_t done = 0; done < rows;) {
      while (left_ == 0) {
        LeavePage(values);
        if (!NextPage()) return Damaged(field_, rows_before + done);
      }
      const size_t count = std::min(left_, rows - done);
      uint16_t found = count;
      if (column_.max_definition_level() > 0) {
        if (!flags_.Read(&present_[done], count))
          return Damaged(field_, rows_before + done);
        found = 0;
        for (size_t i = 0; i < count; ++i) found += present_[done + i];
      }
      if (found > 0 && !Take(values, found))
        return Damaged(field_, rows_before + done);
      values += found;
      done += count;
      left_ -= count;
    }
    cells = {.rows = rows,
             .size = rows,
             .present = values < rows ? present_.data() : nullptr};
    if (const std::optional<Misfit> misfit = Finish(field_.type.kind, cells))
      return RowError(field_, rows_before, *misfit);
    return absl::OkStatus();
  }

 protected:
  using T = Physical::c_type;

  // `bytes` do not outlive the call.
  virtual bool SetDictionary(Bytes bytes, size_t size) = 0;
  // Decodes `count` values of the page to place `first` of the batch.
  virtual bool Take(size_t first, size_t count) = 0;
  // The page's bytes are about to go, and the batch has this many values.
  virtual void LeavePage(size_t /*values*/) {}
  // Adds the values to `cells`.
  virtual std::optional<Misfit> Finish(Kind kind, Cells& cells) = 0;
  uint32_t version() const { return ConventionsOf(field_).version; }

  bool PageIsCoded() const { return !decoder_; }
  // Returns the values that are left of the page, or null unless they are
  // plain. A subclass that takes them from here must not use ReadValues().
  Bytes* PlainValues() {
    return decoder_->encoding() == Encoding::PLAIN ? &values_ : nullptr;
  }
  bool ReadCodes(uint32_t* codes, size_t count) {
    return codes_.Read(codes, count) &&
           AllBelow(codes, count, dictionary_size_);
  }
  bool ReadValues(T* values, size_t count) {
    return std::cmp_equal(decoder_->Decode(values, count), count);
  }

 private:
  bool ReadDictionary(const parquet::Page& any) {
    if (std::exchange(has_dictionary_, true)) return false;
    const auto& page = static_cast<const parquet::DictionaryPage&>(any);
    // The format has two names for the one encoding of a dictionary.
    if (page.encoding() != Encoding::PLAIN &&
        page.encoding() != Encoding::PLAIN_DICTIONARY) {
      return false;
    }
    const Bytes bytes(page.data(), page.size());
    dictionary_size_ = page.num_values();
    // No entry is shorter than this.
    return dictionary_size_ <= bytes.size() / sizeof(uint32_t) &&
           SetDictionary(bytes, dictionary_size_);
  }

  // If the column has no dictionary, each code is found to be out of range.
  bool FetchDictionary() {
    if (has_dictionary_ || !pages_.from_start) return true;
    const auto reader = std::exchange(pages_.from_start, nullptr)();
    const std::shared_ptr<parquet::Page> first = reader->NextPage();
    return !first || first->type() != parquet::PageType::DICTIONARY_PAGE ||
           ReadDictionary(*first);
  }

  bool NextPage() {
    page_ = pages_.reader->NextPage();
    if (!page_) return false;
    if (page_->type() == parquet::PageType::DICTIONARY_PAGE)
      return !pages_.from_start && ReadDictionary(*page_);
    Bytes bytes(page_->data(), page_->size());
    if (!ConsumeFlags(bytes)) return false;
    const auto& page = static_cast<const parquet::DataPage&>(*page_);
    left_ = page.num_values();
    if (page.encoding() == Encoding::RLE_DICTIONARY ||
        page.encoding() == Encoding::PLAIN_DICTIONARY) {
      if (!FetchDictionary()) return false;
      decoder_.reset();
      codes_ = bytes.empty()
                   ? HybridDecoder<uint32_t>()
                   : HybridDecoder<uint32_t>(bytes.subspan(1), bytes[0]);
    } else {
      decoder_ = parquet::MakeTypedDecoder<Physical>(page.encoding(), &column_);
      decoder_->SetData(page.num_values(), bytes.data(), bytes.size());
      values_ = bytes;
    }
    return true;
  }

  bool ConsumeFlags(Bytes& bytes) {
    size_t skipped = 0;
    uint32_t length = 0;
    if (page_->type() == parquet::PageType::DATA_PAGE_V2) {
      const auto& page = static_cast<const parquet::DataPageV2&>(*page_);
      skipped = static_cast<uint32_t>(page.repetition_levels_byte_length());
      length = page.definition_levels_byte_length();
    } else if (column_.max_definition_level() > 0) {
      const auto& page = static_cast<const parquet::DataPageV1&>(*page_);
      skipped = sizeof length;
      if (page.definition_level_encoding() != Encoding::RLE ||
          bytes.size() < skipped) {
        return false;
      }
      std::memcpy(&length, bytes.data(), sizeof length);
    }
    if (skipped + length > bytes.size()) return false;
    flags_ = HybridDecoder<uint8_t>(bytes.subspan(skipped, length), 1);
    bytes = bytes.subspan(skipped + length);
    return true;
  }

  const Field& field_;
  const parquet::ColumnDescriptor& column_;
  ColumnPages pages_;
  bool has_dictionary_ = false;
  size_t dictionary_size_ = 0;

  std::shared_ptr<parquet::Page> page_;
  size_t left_ = 0;
  HybridDecoder<uint8_t> flags_;
  HybridDecoder<uint32_t> codes_;
  std::unique_ptr<parquet::TypedDecoder<Physical>> decoder_;
  Bytes values_;
  std::array<uint8_t, kBatchRows> present_;
};

template <typename Physical>
class NumberColumn final : public PagedColumn<Physical> {
 public:
  using PagedColumn<Physical>::PagedColumn;

 private:
  using T = Physical::c_type;

  bool SetDictionary(Bytes bytes, size_t size) override {
    if (bytes.size() / sizeof(T) < size) return false;
    std::copy_n(bytes.data(), size * sizeof(T),
                dictionary_.Get<uint8_t>(size * sizeof(T)));
    return true;
  }

  bool Take(size_t first, size_t count) override {
    T* __restrict values = &dense_[first];
    if (!this->PageIsCoded()) return this->ReadValues(values, count);
    Dense<uint32_t> codes;
    if (!this->ReadCodes(codes.data(), count)) return false;
    const T* dictionary = dictionary_.Get<T>(0);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i) values[i] = dictionary[codes[i]];
    return true;
  }

  std::optional<Misfit> Finish(Kind kind, Cells& cells) override {
    cells.data = dense_.data();
    if (cells.present) {
      Spread(dense_.data(), cells.present, cells.rows, spread_.data());
      cells.data = spread_.data();
    }
    std::optional<Misfit> misfit =
        CastNumbers<T>(cells, kind, this->version(), result_);
    cells = result_.cells;
    return misfit;
  }

  Block dictionary_;
  Dense<T> dense_ = {};
  Dense<T> spread_;
  Buffer result_;
};

class TextColumn final : public PagedColumn<parquet::ByteArrayType> {
 public:
  using PagedColumn::PagedColumn;

 private:
  static std::string_view AsText(parquet::ByteArray bytes) {
    return {reinterpret_cast<const char*>(bytes.ptr), bytes.len};
  }

  // Each text comes after its length.
  static bool ConsumePlain(Bytes& bytes, std::span<std::string_view> texts) {
    const char* next = reinterpret_cast<const char*>(bytes.data());
    size_t left = bytes.size();
    for (std::string_view& text : texts) {
      uint32_t length = 0;
      if (left < sizeof length) return false;
      std::memcpy(&length, next, sizeof length);
      const size_t size = sizeof length + length;
      if (left < size) return false;
      text = {next + sizeof length, length};
      next += size;
      left -= size;
    }
    bytes = bytes.last(left);
    return true;
  }

  bool SetDictionary(Bytes bytes, size_t size) override {
    dictionary_bytes_.assign(bytes.begin(), bytes.end());
    dictionary_.resize(size);
    dictionary_id_ = NewDictionaryId();
    Bytes entries = dictionary_bytes_;
    return ConsumePlain(entries, dictionary_);
  }

  // A writer turns to plain pages when its dictionary is full. A batch with
  // any value from those has no codes.
  bool Take(size_t first, size_t count) override {
    if (first == 0) {
      coded_ = true;
      kept_ = 0;
      arena_.Clear();
    }
    values_ = first + count;
    if (PageIsCoded()) {
      if (!ReadCodes(&codes_[first], count)) return false;
      if (!coded_) Decode(first, values_);
      return true;
    }
    if (std::exchange(coded_, false)) Decode(0, first);
    if (Bytes* const plain = PlainValues())
      return ConsumePlain(*plain, {&texts_[first], count});
    Dense<parquet::ByteArray> values;
    if (!ReadValues(values.data(), count)) return false;
    std::transform(values.begin(), values.begin() + count, &texts_[first],
                   AsText);
    return true;
  }

  void Decode(size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) texts_[i] = dictionary_[codes_[i]];
    kept_ = end;
  }

  void LeavePage(size_t values) override {
    for (; !coded_ && kept_ < values; ++kept_)
      texts_[kept_] = arena_.Copy(texts_[kept_]);
  }

  template <typename V>
  static const V* InRows(Dense<V>& dense, size_t values, const Cells& cells,
                         Dense<V>& spread) {
    if (!cells.present) return dense.data();
    dense[values] = V{};
    Spread(dense.data(), cells.present, cells.rows, spread.data());
    return spread.data();
  }

  std::optional<Misfit> Finish(Kind /*kind*/, Cells& cells) override {
    const size_t values = std::exchange(values_, 0);
    if (values == 0 || !coded_) {
      cells.data = InRows(texts_, values, cells, spread_texts_);
      return std::nullopt;
    }
    cells.codes = reinterpret_cast<const int32_t*>(
        InRows(codes_, values, cells, spread_codes_));
    cells.data = dictionary_.data();
    cells.dictionary_size = dictionary_.size();
    cells.dictionary_id = dictionary_id_;
    return std::nullopt;
  }

  std::vector<uint8_t> dictionary_bytes_;
  std::vector<std::string_view> dictionary_;
  uint64_t dictionary_id_ = 0;

  // The batch has `values_` in `codes_` or, unless `coded_`, in `texts_`. The
  // first `kept_` texts do not point into the page.
  size_t values_ = 0;
  bool coded_ = true;
  size_t kept_ = 0;
  Dense<uint32_t> codes_;
  Dense<uint32_t> spread_codes_;
  Dense<std::string_view> texts_;
  Dense<std::string_view> spread_texts_;
  TextArena arena_;
};

}  // namespace

absl::Status Damaged(const Field& field, int64_t rows_before) {
  return absl::DataLossError(absl::StrCat("column ", Quoted(field.name),
                                          " is damaged at or after row ",
                                          rows_before + 1));
}

std::unique_ptr<ParquetColumn> FlatColumn(
    const Field& field, const parquet::ColumnDescriptor& column,
    ColumnPages pages) {
  switch (column.physical_type()) {
    case parquet::Type::FLOAT:
      return std::make_unique<NumberColumn<parquet::FloatType>>(
          field, column, std::move(pages));
    case parquet::Type::DOUBLE:
      return std::make_unique<NumberColumn<parquet::DoubleType>>(
          field, column, std::move(pages));
    case parquet::Type::INT32:
      return std::make_unique<NumberColumn<parquet::Int32Type>>(
          field, column, std::move(pages));
    case parquet::Type::INT64:
      return std::make_unique<NumberColumn<parquet::Int64Type>>(
          field, column, std::move(pages));
    default:
      return std::make_unique<TextColumn>(field, column, std::move(pages));
  }
}

}  // namespace penstock::analysis::internal
