#include "penstock/runtime/tensorboard/records/record.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "crc32c/crc32c.h"

namespace penstock::tensorboard::internal {
namespace {

constexpr size_t kHeaderBytes = sizeof(uint64_t) + sizeof(uint32_t);

uint32_t Mask(uint32_t crc) { return std::rotr(crc, 15) + 0xa282ead8; }

#ifdef __x86_64__
// This is false until it is initialized, which only costs time.
const bool kHasCrcInstruction = [] {
  __builtin_cpu_init();
  return __builtin_cpu_supports("sse4.2") != 0;
}();

// The library is made for long buffers. On a scalar's 30 bytes, its
// preparations take longer than the checksum.
[[gnu::target("sse4.2")]] uint32_t MaskedCrcOfFew(std::string_view bytes) {
  const auto take = [&bytes](auto word) {
    std::memcpy(&word, bytes.data(), sizeof word);
    bytes.remove_prefix(sizeof word);
    return word;
  };
  uint64_t wide = 0xffffffff;
  while (bytes.size() >= 8)
    wide = __builtin_ia32_crc32di(wide, take(uint64_t{}));
  auto crc = static_cast<uint32_t>(wide);
  if (bytes.size() >= 4) crc = __builtin_ia32_crc32si(crc, take(uint32_t{}));
  if (bytes.size() >= 2) crc = __builtin_ia32_crc32hi(crc, take(uint16_t{}));
  if (!bytes.empty()) crc = __builtin_ia32_crc32qi(crc, take(uint8_t{}));
  return Mask(~crc);
}
#endif

}  // namespace

uint32_t MaskedCrc(std::string_view bytes) {
#ifdef __x86_64__
  if (bytes.size() < kShortRecordBytes && kHasCrcInstruction) {
    return MaskedCrcOfFew(bytes);
  }
#endif
  return Mask(crc32c::Crc32c(bytes.data(), bytes.size()));
}

std::span<const uint32_t, kShortRecordBytes> ShortLengthCrcs() {
  static const auto kCrcs = [] {
    std::array<uint32_t, kShortRecordBytes> crcs = {};
    for (uint64_t length = 0; length < crcs.size(); ++length) {
      crcs[length] =
          MaskedCrc({reinterpret_cast<const char*>(&length), sizeof length});
    }
    return crcs;
  }();
  return kCrcs;
}

size_t BeginRecord(std::string& out) {
  const size_t start = out.size();
  out.append(kHeaderBytes, '\0');
  return start;
}

void EndRecord(std::string& out, size_t start) {
  char* const header = &out[start];
  const uint64_t length = out.size() - start - kHeaderBytes;
  std::memcpy(header, &length, sizeof length);
  const uint32_t length_crc = MaskedCrc({header, sizeof length});
  std::memcpy(header + sizeof length, &length_crc, sizeof length_crc);
  const uint32_t crc = MaskedCrc({header + kHeaderBytes, length});
  out.append(reinterpret_cast<const char*>(&crc), sizeof crc);
}

}  // namespace penstock::tensorboard::internal
