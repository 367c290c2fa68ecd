#include "penstock/runtime/tensorboard/internal/record_scanner.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/internal/fields.h"
#include "penstock/runtime/tensorboard/internal/problems.h"
#include "penstock/runtime/tensorboard/records/record.h"

namespace penstock::tensorboard::internal {
namespace {

constexpr size_t kHeader = sizeof(uint64_t) + sizeof(uint32_t);
constexpr size_t kFooter = sizeof(uint32_t);
constexpr size_t kChunk = size_t{128} << 10;
// A bookmark keeps this many bytes, which is enough to include the wall time of
// the file's first event.
constexpr uint64_t kMarkBytes = 64;

uint32_t LengthCrc(uint64_t length) {
  return MaskedCrc({reinterpret_cast<const char*>(&length), sizeof length});
}

bool IsHeader(const char* bytes) {
  static const auto kOfShortLengths = [] {
    std::array<uint32_t, 256> crcs = {};
    for (size_t i = 0; i < crcs.size(); ++i) crcs[i] = LengthCrc(i);
    return crcs;
  }();
  const auto length = Load<uint64_t>(bytes);
  return Load<uint32_t>(bytes + sizeof length) ==
         (length < kOfShortLengths.size() ? kOfShortLengths[length]
                                          : LengthCrc(length));
}

}  // namespace

bool ScannedRecord::Intact() const { return MaskedCrc(payload) == checksum; }

RecordScanner::RecordScanner(const std::string& path, const Bookmark& from,
                             uint64_t end, size_t max_record_bytes,
                             Problems& problems)
    : path_(path),
      max_record_bytes_(max_record_bytes),
      problems_(problems),
      // Without O_NONBLOCK, opening a named pipe would wait for a writer.
      descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
      at_(from),
      start_(from.offset) {
  struct stat info = {};
  if (descriptor_ < 0 || fstat(descriptor_, &info) != 0) {
    if (errno != ENOENT) problems_.CannotRead(errno, path_);
    return;
  }
  if (!S_ISREG(info.st_mode)) {
    problems_.CannotRead(ESPIPE, path_);
    return;
  }
  end_ = std::min<uint64_t>(info.st_size, end);
  // A file that is shorter than before but begins alike is being copied anew.
  if (!from.head.starts_with(ReadAt(0, from.head.size())) ||
      !from.tail.starts_with(
          ReadAt(from.offset - from.tail.size(), from.tail.size()))) {
    at_ = {};
    start_ = 0;
  }
}

RecordScanner::~RecordScanner() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool RecordScanner::Next(ScannedRecord& record) {
  while (const char* bytes = Peek(kHeader)) {
    if (!std::exchange(header_checked_, false) && !IsHeader(bytes)) {
      SkipDamage(at_.offset == 0
                     ? "the checksum of the first record's length is wrong; "
                       "is this an event file?"
                     : "the checksum of the record's length is wrong",
                 1);
      continue;
    }
    const auto length = Load<uint64_t>(bytes);
    const uint64_t left = end_ - at_.offset - kHeader;
    const bool whole = left >= kFooter && length <= left - kFooter;
    if (length > max_record_bytes_) {
      at_.in_damage = false;
      SkipDamage(absl::StrCat("the record claims ", length,
                              " bytes, and the limit is ", max_record_bytes_),
                 whole ? kHeader + length + kFooter : kHeader);
      continue;
    }
    if (!whole) return false;

    const size_t size = kHeader + length + kFooter;
    const bool followed = end_ - at_.offset >= size + kHeader;
    bytes = Peek(followed ? size + kHeader : size);
    if (bytes == nullptr) return false;
    record = {.offset = at_.offset,
              .payload = {bytes + kHeader, length},
              .checksum = Load<uint32_t>(bytes + kHeader + length)};
    at_.in_damage = false;
    header_checked_ = followed && IsHeader(bytes + size);
    if (header_checked_ || record.Intact()) {
      at_.offset += size;
      return true;
    }
    // The record may have been cut short by a crash, with new records where its
    // rest should be.
    SkipDamage(kBadPayload, kHeader);
  }
  return false;
}

Bookmark RecordScanner::Mark() const {
  Bookmark mark = at_;
  if (mark.offset != start_) {
    const uint64_t size = std::min(mark.offset, kMarkBytes);
    mark.head = ReadAt(0, size);
    mark.tail = ReadAt(mark.offset - size, size);
  }
  return mark;
}

bool RecordScanner::Fill(size_t size) {
  if (at_.offset + size > end_) return false;
  const size_t wanted =
      std::min<uint64_t>(std::max(size, kChunk), end_ - at_.offset);
  if (buffer_.size() < wanted) buffer_ = std::string(wanted, '\0');
  buffer_offset_ = at_.offset;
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

void RecordScanner::SkipDamage(std::string_view what, uint64_t bytes) {
  if (!at_.in_damage) problems_.Damage(path_, at_.offset, what);
  at_.in_damage = true;
  at_.offset += bytes;
}

}  // namespace penstock::tensorboard::internal
