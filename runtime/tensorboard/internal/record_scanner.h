// Finds the records of one file, and its way back to them after damage.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RECORD_SCANNER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RECORD_SCANNER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "penstock/runtime/tensorboard/internal/problems.h"

namespace penstock::tensorboard::internal {

inline constexpr std::string_view kBadPayload =
    "the record's checksum is wrong";

// How far a file was read.
struct Bookmark {
  uint64_t offset = 0;
  // Whether `offset` lies within damage that has been reported already.
  bool in_damage = false;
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

  // Verifies the payload's checksum. The scanner leaves that to the caller, who
  // may have no use for the payload.
  bool Intact() const;
};

class RecordScanner {
 public:
  // Scans from `from`, or from the start if the file is now a different one,
  // to its present size or `end`. `path` and `problems` must outlive it.
  RecordScanner(const std::string& path, const Bookmark& from, uint64_t end,
                size_t max_record_bytes, Problems& problems);
  RecordScanner(const RecordScanner&) = delete;
  RecordScanner& operator=(const RecordScanner&) = delete;
  ~RecordScanner();

  // Returns false if no whole record is left.
  bool Next(ScannedRecord& record);

  uint64_t end() const { return end_; }
  Bookmark Mark() const;

 private:
  // Returns the next `size` bytes, or null if the file does not have them.
  const char* Peek(size_t size) {
    if (at_.offset + size > buffer_offset_ + buffered_ && !Fill(size)) {
      return nullptr;
    }
    return buffer_.data() + (at_.offset - buffer_offset_);
  }

  bool Fill(size_t size);
  // Returns as much of the range as can be read.
  std::string ReadAt(uint64_t offset, size_t size) const;
  void SkipDamage(std::string_view what, uint64_t bytes);

  const std::string& path_;
  const size_t max_record_bytes_;
  Problems& problems_;
  int descriptor_ = -1;
  uint64_t end_ = 0;
  Bookmark at_;
  uint64_t start_ = 0;
  // Whether the header at `at_` was checked along with the record before it.
  bool header_checked_ = false;

  std::string buffer_;
  uint64_t buffer_offset_ = 0;
  size_t buffered_ = 0;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_RECORD_SCANNER_H_
