// Finds the records of one file, and its way back to them after damage.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RECORD_SCANNER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RECORD_SCANNER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/runtime/tensorboard/internal/fields.h"
#include "penstock/runtime/tensorboard/internal/problems.h"
#include "penstock/runtime/tensorboard/records/record.h"

namespace penstock::tensorboard::internal {

// A range of a file in which no good record was found.
struct Gap {
  uint64_t begin = 0;
  uint64_t end = 0;
};

// How far a file was read.
struct Bookmark {
  uint64_t offset = 0;
  // All damage that begins before this offset has been reported.
  uint64_t reported = 0;
  // A network file system shows zeros in place of bytes that are still on their
  // way, so each scan looks at these earlier ranges again.
  std::vector<Gap> gaps;
  // The file's first bytes and those before `offset`, which tell a longer copy
  // from another file of the same name.
  std::string head;
  std::string tail;
};

struct ScannedRecord {
  uint64_t offset = 0;
  // The payload is valid until the scanner's next call.
  std::string_view payload;
  uint32_t checksum = 0;

  bool Intact() const { return MaskedCrc(payload) == checksum; }
};

// With kLengths, the caller verifies those payloads that it has a use for.
enum class Verify { kLengths, kEverything };

struct ScanOptions {
  Verify verify;
  // The scan stops here, or at the file's present size if that is less.
  uint64_t end;
  size_t max_record_bytes;
};

class RecordScanner {
 public:
  // Scans from `from`, or from the start if the file is now a different one.
  // `path` and `problems` must outlive it.
  RecordScanner(const std::string& path, const Bookmark& from,
                const ScanOptions& options, Problems& problems);
  RecordScanner(const RecordScanner&) = delete;
  RecordScanner& operator=(const RecordScanner&) = delete;
  ~RecordScanner();

  // Returns false if no whole record is left. Offsets ascend.
  [[gnu::always_inline]] bool Next(ScannedRecord& record) {
    return NextShort(record) || NextOfAnyKind(record);
  }

  uint64_t end() const { return end_; }
  // Returns where to go on, once Next has returned false.
  Bookmark Mark() const;

 private:
  static constexpr size_t kHeader = sizeof(uint64_t) + sizeof(uint32_t);
  static constexpr size_t kFooter = sizeof(uint32_t);

  // The hot path takes a short and good record that follows a good one and is
  // in the buffer already. It leaves everything else to NextOfAnyKind.
  [[gnu::always_inline]] bool NextShort(ScannedRecord& record) {
    if (offset_ + kHeader + kShortRecordBytes + kFooter > hot_end_) {
      return false;
    }
    const char* const bytes = buffer_.data() + (offset_ - buffer_offset_);
    const auto length = Load<uint64_t>(bytes);
    if (length >= kShortRecordBytes ||
        Load<uint32_t>(bytes + sizeof length) != length_crcs_[length]) {
      return false;
    }
    record = RecordAt(bytes, length);
    // A record that was torn reaches into the one after it, so the next header
    // must be checked if the payload is not.
    const size_t size = kHeader + length + kFooter;
    const bool good =
        options_.verify == Verify::kEverything
            ? record.Intact()
            : offset_ + size + kHeader <= hot_end_ && IsHeader(bytes + size);
    if (good) offset_ += size;
    return good;
  }

  ScannedRecord RecordAt(const char* bytes, uint64_t length) const {
    return {.offset = offset_,
            .payload = {bytes + kHeader, length},
            .checksum = Load<uint32_t>(bytes + kHeader + length)};
  }

  bool IsHeader(const char* bytes) const {
    const auto length = Load<uint64_t>(bytes);
    return Load<uint32_t>(bytes + sizeof length) ==
           (length < kShortRecordBytes ? length_crcs_[length]
                                       : MaskedCrc({bytes, sizeof length}));
  }

  bool NextOfAnyKind(ScannedRecord& record);
  // The scan visits ranges in turn: each old gap, and then what is new.
  void EnterRange();
  bool NextInRange(ScannedRecord& record);

  // Returns the offset at which the zeros at the end of the file begin.
  uint64_t ZerosFrom();
  // Whether the record fails its checksum only because its end is still zeros.
  bool IsUnfinished(const ScannedRecord& record);
  void SkipDamage(std::string_view what, uint64_t bytes);
  // Ends the damage that the scan is in, if any, and remembers it as a gap.
  void CloseGap(uint64_t end);

  // Returns the next `size` bytes, or null if the range does not have them.
  const char* Peek(size_t size);
  bool Fill(size_t size);
  // Returns as much of the range as can be read.
  std::string ReadAt(uint64_t offset, size_t size) const;

  const std::string& path_;
  const ScanOptions options_;
  Problems& problems_;
  const std::span<const uint32_t, kShortRecordBytes> length_crcs_ =
      ShortLengthCrcs();
  int descriptor_ = -1;
  uint64_t end_ = 0;
  std::optional<uint64_t> zeros_from_;

  Bookmark from_;
  size_t range_ = 0;
  uint64_t offset_ = 0;
  uint64_t range_end_ = 0;
  // The hot path may take bytes up to here. It is 0 during damage.
  uint64_t hot_end_ = 0;

  std::optional<uint64_t> gap_begin_;
  // Whether the scan is searching for a header. A search is reported once.
  bool searching_ = false;
  std::vector<Gap> gaps_;
  uint64_t gap_bytes_ = 0;

  std::string buffer_;
  uint64_t buffer_offset_ = 0;
  size_t buffered_ = 0;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RECORD_SCANNER_H_
