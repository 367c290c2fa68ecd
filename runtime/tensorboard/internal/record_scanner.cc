#include "penstock/runtime/tensorboard/internal/record_scanner.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/internal/problems.h"
#include "penstock/runtime/tensorboard/records/record.h"

namespace penstock::tensorboard::internal {
namespace {

constexpr size_t kChunk = size_t{128} << 10;
// A bookmark keeps this many bytes, which is enough to include the wall time of
// the file's first event.
constexpr uint64_t kMarkBytes = 64;
// Damage may be lasting, so only this much of a file is searched again.
constexpr uint64_t kMostGapBytes = uint64_t{4} << 20;
constexpr size_t kMostGaps = 256;

// Whether two views of the same range can be of one file. A zero matches any
// byte, since it may stand for one that had not arrived. `now` may be shorter,
// as while the file is being copied anew.
bool Agree(std::string_view before, std::string_view now) {
  return std::ranges::equal(
      before.substr(0, now.size()), now,
      [](char a, char b) { return a == b || a == '\0' || b == '\0'; });
}

}  // namespace

RecordScanner::RecordScanner(const std::string& path, const Bookmark& from,
                             const ScanOptions& options, Problems& problems)
    : path_(path),
      options_(options),
      problems_(problems),
      // Without O_NONBLOCK, opening a named pipe would wait for a writer.
      descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
      from_(from) {
  struct stat info = {};
  if (descriptor_ < 0 || fstat(descriptor_, &info) != 0) {
    if (errno != ENOENT) problems_.CannotRead(errno, path_);
  } else if (!S_ISREG(info.st_mode)) {
    problems_.CannotRead(ESPIPE, path_);
  } else {
    end_ = std::min<uint64_t>(info.st_size, options.end);
    if (!Agree(from.head, ReadAt(0, from.head.size())) ||
        !Agree(from.tail,
               ReadAt(from.offset - from.tail.size(), from.tail.size()))) {
      from_ = {};
    }
  }
  EnterRange();
}

RecordScanner::~RecordScanner() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool RecordScanner::NextOfAnyKind(ScannedRecord& record) {
  hot_end_ = 0;
  while (!NextInRange(record)) {
    if (range_ == from_.gaps.size()) return false;
    if (!gap_begin_) gap_begin_ = offset_;
    CloseGap(from_.gaps[range_++].end);
    EnterRange();
  }
  hot_end_ = std::min(buffer_offset_ + buffered_, range_end_);
  return true;
}

void RecordScanner::EnterRange() {
  const bool is_gap = range_ < from_.gaps.size();
  offset_ = is_gap ? from_.gaps[range_].begin : from_.offset;
  range_end_ = is_gap ? std::min(from_.gaps[range_].end, end_) : end_;
}

bool RecordScanner::NextInRange(ScannedRecord& record) {
  while (const char* bytes = Peek(kHeader)) {
    if (!IsHeader(bytes)) {
      if (offset_ + kHeader > ZerosFrom()) return false;
      SkipDamage(offset_ == 0
                     ? "the checksum of the first record's length is wrong; "
                       "is this an event file?"
                     : "the checksum of the record's length is wrong",
                 1);
      continue;
    }
    searching_ = false;
    const auto length = Load<uint64_t>(bytes);
    const uint64_t left = range_end_ - offset_ - kHeader;
    const bool whole = left >= kFooter && length <= left - kFooter;
    if (length > options_.max_record_bytes) {
      SkipDamage(
          absl::StrCat("the record claims ", length,
                       " bytes, and the limit is ", options_.max_record_bytes),
          whole ? kHeader + length + kFooter : kHeader);
      continue;
    }
    if (!whole) return false;

    const size_t size = kHeader + length + kFooter;
    const bool has_room = range_end_ - offset_ >= size + kHeader;
    bytes = Peek(has_room ? size + kHeader : size);
    if (bytes == nullptr) return false;
    record = RecordAt(bytes, length);
    const bool followed = has_room && IsHeader(bytes + size);
    if ((followed && options_.verify == Verify::kLengths) || record.Intact()) {
      CloseGap(offset_);
      offset_ += size;
      return true;
    }
    if (IsUnfinished(record)) return false;
    // If no header follows, the record may have been cut short by a crash, with
    // new records where its rest should be.
    SkipDamage("the record's checksum is wrong", followed ? size : kHeader);
  }
  return false;
}

uint64_t RecordScanner::ZerosFrom() {
  if (zeros_from_) return *zeros_from_;
  for (uint64_t end = end_; end > 0;) {
    const uint64_t begin = end - std::min<uint64_t>(end, kChunk);
    const size_t last = ReadAt(begin, end - begin).find_last_not_of('\0');
    if (last != std::string::npos) return zeros_from_.emplace(begin + last + 1);
    end = begin;
  }
  return zeros_from_.emplace(0);
}

bool RecordScanner::IsUnfinished(const ScannedRecord& record) {
  const uint64_t footer = record.offset + kHeader + record.payload.size();
  if (ZerosFrom() <= footer) return true;
  const uint64_t arrived = ZerosFrom() - footer;
  return arrived < kFooter &&
         record.checksum == MaskedCrc(record.payload) % (1u << 8 * arrived);
}

void RecordScanner::SkipDamage(std::string_view what, uint64_t bytes) {
  if (!searching_ && offset_ >= from_.reported) {
    problems_.Damage(path_, offset_, what);
  }
  searching_ = true;
  if (!gap_begin_) gap_begin_ = offset_;
  offset_ += bytes;
}

void RecordScanner::CloseGap(uint64_t end) {
  searching_ = false;
  const uint64_t begin = std::exchange(gap_begin_, std::nullopt).value_or(end);
  const uint64_t size = end - begin;
  if (size > 0 && gap_bytes_ + size <= kMostGapBytes &&
      gaps_.size() < kMostGaps) {
    gaps_.push_back({begin, end});
    gap_bytes_ += size;
  }
}

Bookmark RecordScanner::Mark() const {
  Bookmark mark = from_;
  mark.gaps = gaps_;
  // Damage with no good record after it is searched again from its beginning.
  const bool goes_back = gap_begin_ && offset_ - *gap_begin_ <= kMostGapBytes;
  mark.offset = goes_back ? *gap_begin_ : offset_;
  // If the next scan takes up a search, it must not report that again.
  const bool takes_up_search = searching_ && !goes_back;
  mark.reported = std::max(mark.reported, offset_ + (takes_up_search ? 1 : 0));
  if (mark.offset != from_.offset) {
    const uint64_t size = std::min(mark.offset, kMarkBytes);
    mark.head = ReadAt(0, size);
    mark.tail = ReadAt(mark.offset - size, size);
  }
  return mark;
}

const char* RecordScanner::Peek(size_t size) {
  if (offset_ + size > range_end_) return nullptr;
  if (offset_ + size > buffer_offset_ + buffered_ && !Fill(size))
    return nullptr;
  return buffer_.data() + (offset_ - buffer_offset_);
}

bool RecordScanner::Fill(size_t size) {
  const size_t wanted =
      std::min<uint64_t>(std::max(size, kChunk), range_end_ - offset_);
  if (buffer_.size() < wanted) buffer_ = std::string(wanted, '\0');
  buffer_offset_ = offset_;
  for (buffered_ = 0; buffered_ < size;) {
    const ssize_t count =
        pread(descriptor_, &buffer_[buffered_], wanted - buffered_,
              static_cast<off_t>(buffer_offset_ + buffered_));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) problems_.CannotRead(errno, path_);
    if (count <= 0) return false;
    buffered_ += count;
  }
  return true;
}

std::string RecordScanner::ReadAt(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t count =
      pread(descriptor_, bytes.data(), size, static_cast<off_t>(offset));
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

}  // namespace penstock::tensorboard::internal
