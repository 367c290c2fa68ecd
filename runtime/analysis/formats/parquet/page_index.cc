#include "penstock/runtime/analysis/formats/parquet/page_index.h"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "arrow/buffer.h"
#include "arrow/io/interfaces.h"
#include "parquet/column_page.h"
#include "parquet/exception.h"
#include "penstock/runtime/analysis/formats/parquet/snappy_pages.h"

namespace penstock::analysis::internal {

// A range of a file, which unlike Arrow's streams can skip without reading,
// and does not copy a page once it is read.
class PageIndex::Stream final : public arrow::io::InputStream {
 public:
  Stream(arrow::io::RandomAccessFile& file, int64_t begin, int64_t end)
      : file_(file), position_(begin), end_(end) {}

  // Makes the next read, which is that of a page's body, a skip.
  void SkipNextRead() { skip_ = true; }
  // Returns where the last peek was, which is at a page's header.
  int64_t header() const { return header_; }

  arrow::Result<std::string_view> Peek(int64_t size) override {
    header_ = position_;
    ARROW_ASSIGN_OR_RAISE(peeked_, file_.ReadAt(position_, Within(size)));
    return std::string_view(*peeked_);
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    size = Within(size);
    const int64_t begin = std::exchange(position_, position_ + size);
    if (std::exchange(skip_, false))
      return std::make_shared<arrow::Buffer>(std::string_view());
    if (peeked_ && position_ - header_ <= peeked_->size())
      return arrow::SliceBuffer(peeked_, begin - header_, size);
    return file_.ReadAt(begin, size);
  }

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const auto bytes, Read(size));
    std::copy_n(bytes->data(), bytes->size(), static_cast<uint8_t*>(out));
    return bytes->size();
  }

  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  int64_t Within(int64_t size) const {
    return std::clamp<int64_t>(size, 0, end_ - position_);
  }

  arrow::io::RandomAccessFile& file_;
  int64_t position_;
  int64_t end_;
  int64_t header_ = 0;
  std::shared_ptr<arrow::Buffer> peeked_;
  bool skip_ = false;
};

// Arrow's own reader of columns makes up for the faults of these old writers.
bool PageIndex::CanIndex(const parquet::FileMetaData& metadata) {
  using Version = parquet::ApplicationVersion;
  const Version& writer = metadata.writer_version();
  return !metadata.is_encryption_algorithm_set() &&
         !writer.VersionLt(Version::PARQUET_816_FIXED_VERSION()) &&
         !writer.VersionLt(Version::PARQUET_CPP_10353_FIXED_VERSION());
}

PageIndex::PageIndex(arrow::io::RandomAccessFile& file,
                     const parquet::ReaderProperties& properties,
                     const parquet::ColumnChunkMetaData& column)
    : file_(file),
      properties_(properties),
      codec_(column.compression()),
      values_(column.num_values()) {
  int64_t begin = column.data_page_offset();
  if (column.has_dictionary_page() && column.dictionary_page_offset() > 0)
    begin = std::min(begin, column.dictionary_page_offset());
  const int64_t size = column.total_compressed_size();
  PARQUET_ASSIGN_OR_THROW(const int64_t file_size, file.GetSize());
  if (begin < 0 || size < 0 || size > file_size - begin)
    throw parquet::ParquetException("it does not lie within the file");
  end_ = begin + size;
  starts_.push_back({0, begin});
}

PageIndex::Start PageIndex::Find(int64_t row) {
  const std::lock_guard lock(mutex_);
  const Start last = starts_.back();
  if (last.row < row) {
    // A reader that skips every page shows where each begins. It is told of no
    // more rows than are needed, and that a dictionary needs no decompressing.
    const auto stream = std::make_shared<Stream>(file_, last.offset, end_);
    const auto walker = parquet::PageReader::Open(
        stream, std::min(row + 1, values_) - last.row,
        parquet::Compression::UNCOMPRESSED, properties_);
    int64_t rows = last.row;
    walker->set_data_page_filter([&](const parquet::DataPageStats& page) {
      if (rows > starts_.back().row)
        starts_.push_back({rows, stream->header()});
      rows += page.num_values;
      stream->SkipNextRead();
      return true;
    });
    try {
      while (walker->NextPage()) continue;
    } catch (const std::exception&) {
      // The reader of the page before the damage goes on to report it.
    }
  }
  return *(std::ranges::upper_bound(starts_, row, {}, &Start::row) - 1);
}

PageIndex::Pages PageIndex::From(int64_t row) {
  const Start start = Find(row);
  const auto stream = std::make_shared<Stream>(file_, start.offset, end_);
  const int64_t values = values_ - start.row;
  return {start.row,
          codec_ == parquet::Compression::SNAPPY
              ? OpenSnappyPages(stream, values, start.row == 0, properties_)
              : parquet::PageReader::Open(stream, values, codec_, properties_)};
}

}  // namespace penstock::analysis::internal
