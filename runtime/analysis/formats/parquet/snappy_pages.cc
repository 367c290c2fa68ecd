#include "penstock/runtime/analysis/formats/parquet/snappy_pages.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "arrow/buffer.h"
#include "parquet/column_page.h"
#include "parquet/exception.h"
#include "parquet/platform.h"
#include "penstock/runtime/analysis/formats/parquet/snappy.h"

namespace penstock::analysis::internal {
namespace {

// Arrow parses the headers and verifies the checksums, and is told that nothing
// is compressed. But it does not say how large a dictionary should turn out, so
// it also decompresses the first page, which may be one.
class SnappyPages final : public parquet::PageReader {
 public:
  SnappyPages(std::shared_ptr<arrow::io::InputStream> stream, int64_t values,
              bool at_start, const parquet::ReaderProperties& properties)
      : stream_(std::move(stream)),
        values_(values),
        at_start_(at_start),
        properties_(properties) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    if (std::exchange(at_start_, false)) return FirstPage();
    if (!raw_) raw_ = OpenAs(parquet::Compression::UNCOMPRESSED);
    std::shared_ptr<parquet::Page> page = raw_->NextPage();
    if (!page) return nullptr;
    if (page->type() == parquet::PageType::DICTIONARY_PAGE)
      throw parquet::ParquetException("a dictionary is not the first page");
    if (page->type() == parquet::PageType::DATA_PAGE) {
      const auto& v1 = static_cast<const parquet::DataPageV1&>(*page);
      return std::make_shared<parquet::DataPageV1>(
          Decompress(v1, /*plain=*/0), v1.num_values(), v1.encoding(),
          v1.definition_level_encoding(), v1.repetition_level_encoding(),
          v1.uncompressed_size());
    }
    const auto& v2 = static_cast<const parquet::DataPageV2&>(*page);
    if (!v2.is_compressed()) return page;
    const int32_t definitions = v2.definition_levels_byte_length();
    const int32_t repetitions = v2.repetition_levels_byte_length();
    return std::make_shared<parquet::DataPageV2>(
        Decompress(v2, int64_t{definitions} + repetitions), v2.num_values(),
        v2.num_nulls(), v2.num_rows(), v2.encoding(), definitions, repetitions,
        v2.uncompressed_size());
  }

  void set_max_page_header_size(uint32_t size) override { max_header_ = size; }

 private:
  std::unique_ptr<PageReader> OpenAs(parquet::Compression::type codec) const {
    std::unique_ptr<PageReader> reader =
        Open(stream_, values_, codec, properties_);
    reader->set_max_page_header_size(max_header_);
    return reader;
  }

  std::shared_ptr<parquet::Page> FirstPage() {
    // The page shares the ownership of its bytes, and so outlives its reader.
    std::shared_ptr<parquet::Page> page =
        OpenAs(parquet::Compression::SNAPPY)->NextPage();
    if (page && page->type() != parquet::PageType::DICTIONARY_PAGE)
      values_ -= static_cast<const parquet::DataPage&>(*page).num_values();
    return page;
  }

  // The first `plain` bytes of the page are not compressed.
  std::shared_ptr<arrow::Buffer> Decompress(const parquet::DataPage& page,
                                            int64_t plain) {
    // Three bytes of Snappy stand for 64 at most.
    constexpr int64_t kMaxRatio = 22;
    const int64_t size = page.uncompressed_size();
    if (plain < 0 || plain > std::min<int64_t>(size, page.size()) ||
        size > kMaxRatio * page.size())
      throw parquet::ParquetException("a page's sizes do not agree");
    if (size > bytes_->capacity()) bytes_ = parquet::AllocateBuffer();
    PARQUET_THROW_NOT_OK(bytes_->Resize(size, /*shrink_to_fit=*/false));
    const std::span in(page.data(), page.size());
    const std::span out(bytes_->mutable_data(), size);
    std::ranges::copy(in.first(plain), out.begin());
    // Some writers store nothing for a page of only nulls.
    if (size > plain && !DecodeSnappy(in.subspan(plain), out.subspan(plain)))
      throw parquet::ParquetException("a page is not valid Snappy");
    return bytes_;
  }

  std::shared_ptr<arrow::io::InputStream> stream_;
  int64_t values_;
  bool at_start_;
  const parquet::ReaderProperties& properties_;
  uint32_t max_header_ = parquet::kDefaultMaxPageHeaderSize;
  std::unique_ptr<PageReader> raw_;
  std::shared_ptr<arrow::ResizableBuffer> bytes_ = parquet::AllocateBuffer();
};

}  // namespace

std::unique_ptr<parquet::PageReader> OpenSnappyPages(
    std::shared_ptr<arrow::io::InputStream> stream, int64_t values,
    bool at_start, const parquet::ReaderProperties& properties) {
  return std::make_unique<SnappyPages>(std::move(stream), values, at_start,
                                       properties);
}

}  // namespace penstock::analysis::internal
