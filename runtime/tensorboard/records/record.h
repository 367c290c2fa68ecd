// The framing of an event file, which is records and nothing else. A record is
//
//   uint64 length | uint32 masked CRC of length | payload | uint32 masked CRC

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_RECORDS_RECORD_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_RECORDS_RECORD_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace penstock::tensorboard::internal {

uint32_t MaskedCrc(std::string_view bytes);

// Returns the masked CRC of each length below kShortRecordBytes.
inline constexpr size_t kShortRecordBytes = 256;
std::span<const uint32_t, kShortRecordBytes> ShortLengthCrcs();

// What is appended to `out` between the two calls is the record's payload.
// BeginRecord returns the `start` that EndRecord takes.
size_t BeginRecord(std::string& out);
void EndRecord(std::string& out, size_t start);

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_RECORDS_RECORD_H_
