#include "penstock/runtime/tensorboard/internal/wire.h"

#include <bit>
#include <cstddef>
#include <string>
#include <string_view>

namespace penstock::tensorboard::internal {

// Abseil has no such check, and protobuf's would load protobuf.
bool IsUtf8(std::string_view text) {
  constexpr char32_t kLeastOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    if (lead < 0x80) continue;
    const int length = std::countl_one(lead);
    if (length < 2 || length > 4) return false;
    char32_t code = lead & (0x7f >> length);
    for (int rest = length - 1; rest > 0; --rest) {
      if (i == text.size() || (text[i] & 0xc0) != 0x80) return false;
      code = code << 6 | (text[i++] & 0x3f);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < kLeastOfLength[length] || code > 0x10ffff || surrogate) {
      return false;
    }
  }
  return true;
}

void WireEncoder::WidenLength(size_t length_at, size_t length) {
  std::string varint;
  WireEncoder(varint).Varint(length);
  out_.replace(length_at, 1, varint);
}

}  // namespace penstock::tensorboard::internal
