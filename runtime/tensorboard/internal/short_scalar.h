// The hot path: a scalar's record, written in place. It has the bytes that
// AppendScalar gives.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_SHORT_SCALAR_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_SHORT_SCALAR_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "penstock/runtime/tensorboard/records/record.h"

namespace penstock::tensorboard::internal {

// With a tag of at most this size, every length in the event takes one byte.
inline constexpr size_t kShortTagBytes = 118;
inline constexpr size_t kShortScalarBytes = 192;
static_assert(kShortScalarBytes <= kShortRecordBytes);

// Writes a scalar's record at `out`, which must have room for
// kShortScalarBytes. Returns the end of the record.
inline char* EncodeShortScalar(char* out, double wall_time,
                               std::string_view tag, int64_t step,
                               float value) {
  static const auto kLengthCrcs = ShortLengthCrcs();
  const auto put = [](char*& at, auto number) {
    std::memcpy(at, &number, sizeof number);
    at += sizeof number;
  };

  char* const payload = out + sizeof(uint64_t) + sizeof(uint32_t);
  char* at = payload;
  *at++ = 0x09;  // Event.wall_time
  put(at, wall_time);
  *at++ = 0x10;  // Event.step
  auto rest = static_cast<uint64_t>(step);
  for (; rest >= 0x80; rest >>= 7) *at++ = static_cast<char>(rest | 0x80);
  *at++ = static_cast<char>(rest);
  *at++ = 0x2a;  // Event.summary
  *at++ = static_cast<char>(tag.size() + 9);
  *at++ = 0x0a;  // Summary.value
  *at++ = static_cast<char>(tag.size() + 7);
  *at++ = 0x0a;  // Value.tag
  *at++ = static_cast<char>(tag.size());
  std::memcpy(at, tag.data(), tag.size());
  at += tag.size();
  *at++ = 0x15;  // Value.simple_value
  put(at, value);

  const uint64_t length = at - payload;
  put(out, length);
  put(out, kLengthCrcs[length]);
  put(at, MaskedCrc({payload, length}));
  return at;
}

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_SHORT_SCALAR_H_
