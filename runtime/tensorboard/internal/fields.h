// Decodes protobuf's wire format in place.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_FIELDS_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_FIELDS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace penstock::tensorboard::internal {

// A field's key is its number and its wire type, so a known number of an
// unexpected type is passed over like an unknown one, as protobuf does.
constexpr uint64_t VarintKey(uint64_t number) { return number << 3; }
constexpr uint64_t DoubleKey(uint64_t number) { return number << 3 | 1; }
constexpr uint64_t BytesKey(uint64_t number) { return number << 3 | 2; }
constexpr uint64_t FloatKey(uint64_t number) { return number << 3 | 5; }

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// Takes a varint off the front of `bytes`. As a call, it would add half to the
// time that reading takes.
[[gnu::always_inline]] inline bool TakeVarint(std::string_view& bytes,
                                              uint64_t& value) {
  // Nearly every key and length is one byte.
  if (!bytes.empty() && (bytes.front() & 0x80) == 0) [[likely]] {
    value = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    return true;
  }
  value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7fu} << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

// Whether `message` is exactly one field, whose key and length take a byte
// each.
inline bool IsOneShortField(std::string_view message, uint64_t key) {
  const size_t length = message.size() - 2;
  return length < 0x80 && static_cast<unsigned char>(message[0]) == key &&
         static_cast<unsigned char>(message[1]) == length;
}

struct Field {
  uint64_t key = 0;
  // The field's value, if it is a varint.
  uint64_t integer = 0;
  // The field's content as bytes, whatever its wire type.
  std::string_view bytes;
};

// Calls `visit` with each field. Returns false if `message` is malformed.
template <typename Visit>
bool ForEachField(std::string_view message, Visit visit) {
  while (!message.empty()) {
    Field field;
    if (!TakeVarint(message, field.key) || field.key < 8) return false;
    uint64_t size = 0;
    switch (field.key & 7) {
      case VarintKey(0): {
        std::string_view rest = message;
        if (!TakeVarint(rest, field.integer)) return false;
        size = message.size() - rest.size();
        break;
      }
      case DoubleKey(0):
        size = sizeof(double);
        break;
      case BytesKey(0):
        if (!TakeVarint(message, size)) return false;
        break;
      case FloatKey(0):
        size = sizeof(float);
        break;
      default:
        return false;
    }
    if (size > message.size()) return false;
    field.bytes = {message.data(), size};
    message.remove_prefix(size);
    visit(field);
  }
  return true;
}

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_FIELDS_H_
