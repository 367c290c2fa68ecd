#include "penstock/runtime/tensorboard/records/record.h"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "crc32c/crc32c.h"

namespace penstock::tensorboard::internal {
namespace {

constexpr size_t kHeaderBytes = sizeof(uint64_t) + sizeof(uint32_t);

}  // namespace

uint32_t MaskedCrc(std::string_view bytes) {
  return std::rotr(crc32c::Crc32c(bytes.data(), bytes.size()), 15) + 0xa282ead8;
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
