#include "penstock/runtime/analysis/formats/csv/blocks.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "arrow/buffer.h"
#include "arrow/csv/chunker.h"
#include "arrow/io/interfaces.h"
#include "arrow/util/utf8.h"
#include "penstock/runtime/analysis/formats/arrow/status.h"
#include "penstock/runtime/analysis/formats/csv/splitting.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

constexpr size_t kBlockBytes = 4 << 20;
constexpr size_t kMaxRowBytes = 64 << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

absl::Status WrongEncoding(int64_t line, std::string_view encoding,
                           std::string_view example) {
  return absl::InvalidArgumentError(
      absl::StrCat("line ", line, " is not ", encoding,
                   " text; set the file's encoding, such as ", example));
}

absl::Status TooLong(int64_t line) {
  return absl::ResourceExhaustedError(absl::StrCat(
      "the row on line ", line, " is longer than the limit of ",
      kMaxRowBytes >> 20, " MiB, or has a quote that is never closed"));
}

// Returns the encoding whose byte-order mark begins `bytes`, or else UTF-8.
std::string DeclaredEncoding(std::string_view bytes) {
  using std::string_view_literals::operator""sv;
  if (bytes.starts_with("\xFF\xFE\0\0"sv) ||
      bytes.starts_with("\0\0\xFE\xFF"sv))
    return "UTF-32";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return "UTF-16";
  return "UTF-8";
}

}  // namespace

arrow::csv::ParseOptions Dialect(const CsvOptions& options) {
  return {.delimiter = *options.separator,
          .quoting = options.quote != CsvOptions::kNoQuote,
          .quote_char = options.quote.value_or('"'),
          .escaping = options.escape.has_value(),
          .escape_char = options.escape.value_or('\\'),
          .newlines_in_values = true};
}

int64_t CsvBlock::Line(size_t offset) const {
  const char* bytes = text.c_str();
  uint32_t breaks = 0;
  for (size_t i = 0; i < offset; ++i)
    breaks +=
        (bytes[i] == '\n') | ((bytes[i] == '\r') & (bytes[i + 1] != '\n'));
  return first_line + breaks;
}

absl::Status CsvBlock::CheckEncoding() const {
  arrow::util::InitializeUTF8();
  if (arrow::util::ValidateUTF8(text)) return absl::OkStatus();
  std::string_view rest = text;
  while (true) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    if (!arrow::util::ValidateUTF8(line)) break;
    rest.remove_prefix(line.size() + 1);
  }
  return WrongEncoding(Line(text.size() - rest.size()), "UTF-8",
                       "windows-1252");
}

absl::StatusOr<CsvBlocks> CsvBlocks::Open(
    std::shared_ptr<arrow::io::InputStream> stream, std::string encoding) {
  CsvBlocks blocks;
  PENSTOCK_ASSIGN_OR_RETURN(const auto bytes,
                            FromArrow(stream->Read(kBlockBytes)));
  if (absl::EqualsIgnoreCase(encoding, "UTF-8"))
    encoding = DeclaredEncoding(std::string_view(*bytes));
  blocks.stream_ = std::move(stream);
  blocks.encoding_ = encoding;
  if (!absl::EqualsIgnoreCase(encoding, "UTF-8")) {
    iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<intptr_t>(decoder) == -1) {
      return absl::InvalidArgumentError(
          absl::StrCat("there is no encoding ", Quoted(encoding),
                       "; `iconv --list` names them"));
    }
    blocks.decoder_.reset(decoder);
  }
  PENSTOCK_RETURN_IF_ERROR(blocks.Append(std::string_view(*bytes)));
  std::string& text = blocks.pending_.text;
  const std::string_view start = std::string_view(text).substr(0, 256);
  if (start.starts_with("PAR1\x15")) {
    return absl::InvalidArgumentError(
        "it is Parquet, not CSV; its name should end in .parquet");
  }
  if (absl::StrContains(start.substr(0, start.find('\n')), '\0'))
    return WrongEncoding(1, encoding, "UTF-16");
  if (start.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return blocks;
}

absl::Status CsvBlocks::Decode(std::string_view bytes) {
  undecoded_ += bytes;
  char* in = undecoded_.data();
  size_t in_left = undecoded_.size();
  int error = E2BIG;
  while (error == E2BIG) {
    std::array<char, 1 << 16> text;
    char* out = text.data();
    size_t out_left = text.size();
    error = iconv(decoder_.get(), &in, &in_left, &out, &out_left) ==
                    static_cast<size_t>(-1)
                ? errno
                : 0;
    pending_.text.append(text.data(), out);
  }
  undecoded_.erase(0, undecoded_.size() - in_left);
  // EINVAL is for a character that goes on in the next bytes.
  if (error == 0 || (error == EINVAL && !ended_)) return absl::OkStatus();
  return WrongEncoding(pending_.Line(pending_.text.size()), encoding_, "UTF-8");
}

absl::Status CsvBlocks::ReadMore() {
  if (pending_.text.size() > kMaxRowBytes) return TooLong(pending_.first_line);
  if (decoder_) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto bytes,
                              FromArrow(stream_->Read(kBlockBytes)));
    return Append(std::string_view(*bytes));
  }
  std::string& text = pending_.text;
  const size_t before = text.size();
  text.resize(before + kBlockBytes);
  const auto count = FromArrow(stream_->Read(kBlockBytes, &text[before]));
  text.resize(before + count.value_or(0));
  PENSTOCK_RETURN_IF_ERROR(count.status());
  ended_ = std::cmp_less(*count, kBlockBytes);
  EndLastLine();
  return absl::OkStatus();
}

absl::Status CsvBlocks::Append(std::string_view bytes) {
  std::string& text = pending_.text;
  ended_ = bytes.size() < kBlockBytes;
  if (decoder_) {
    PENSTOCK_RETURN_IF_ERROR(Decode(bytes));
  } else {
    text += bytes;
  }
  EndLastLine();
  return absl::OkStatus();
}

void CsvBlocks::EndLastLine() {
  std::string& text = pending_.text;
  if (ended_ && !text.empty() && !text.ends_with('\n')) text += '\n';
}

absl::StatusOr<std::string_view> CsvBlocks::Peek() {
  constexpr size_t kPeekBytes = 1 << 20;
  if (!ended_ && pending_.text.size() < kPeekBytes)
    PENSTOCK_RETURN_IF_ERROR(ReadMore());
  const std::string_view text =
      std::string_view(pending_.text).substr(0, kPeekBytes);
  return text.substr(0, text.find_last_of("\r\n") + 1);
}

// This counts lines and not rows, since a title may have a stray quote.
absl::Status CsvBlocks::SkipLines(int count) {
  std::string& text = pending_.text;
  size_t begin = 0;
  while (pending_.first_line <= count) {
    const size_t end = text.find_first_of("\r\n", begin);
    if (!ended_ && (end == std::string::npos || end + 1 == text.size())) {
      text.erase(0, std::exchange(begin, 0));
      PENSTOCK_RETURN_IF_ERROR(ReadMore());
      continue;
    }
    if (end == std::string::npos) break;
    begin = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++pending_.first_line;
  }
  text.erase(0, begin);
  return absl::OkStatus();
}

// The block is empty if no row is whole yet.
absl::StatusOr<CsvBlock> CsvBlocks::TakeWholeRows(const CsvOptions& options) {
  // The end of a row that is too long stays out of sight.
  std::string_view text =
      std::string_view(pending_.text).substr(0, kMaxRowBytes + 1);
  // A CR at the end may be half of a line break.
  if (text.ends_with('\r')) text.remove_suffix(1);
  const std::optional<RegularRows> regular = FindRegularRows(text, options);
  size_t size = regular ? regular->bytes : 0;
  if (!regular) {
    std::shared_ptr<arrow::Buffer> whole;
    std::shared_ptr<arrow::Buffer> partial;
    PENSTOCK_RETURN_IF_ERROR(
        FromArrow(arrow::csv::MakeChunker(Dialect(options))
                      ->Process(std::make_shared<arrow::Buffer>(text), &whole,
                                &partial)));
    size = whole->size();
  }
  if (size == 0) return CsvBlock();
  CsvBlock block = {
      pending_.text.substr(size),
      regular ? pending_.first_line + static_cast<int64_t>(regular->lines)
              : pending_.Line(size)};
  std::swap(block, pending_);
  block.text.resize(size);
  block.regular = regular.has_value();
  block.has_doubled_quotes = regular && regular->has_doubled_quotes;
  return block;
}

absl::StatusOr<CsvBlock> CsvBlocks::Next(const CsvOptions& options) {
  while (!ended_ || !pending_.text.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(CsvBlock block, TakeWholeRows(options));
    if (!block.text.empty()) return block;
    if (ended_ && pending_.text.size() <= kMaxRowBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("the row on line ", pending_.first_line,
                       " has a quote that is never closed; set the quote to "
                       "none if quotes are text"));
    }
    PENSTOCK_RETURN_IF_ERROR(ReadMore());
  }
  return CsvBlock();
}

}  // namespace penstock::analysis::internal
