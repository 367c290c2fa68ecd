// The little of protobuf's wire format that events need.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_WIRE_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_WIRE_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace penstock::tensorboard::internal {

static_assert(std::endian::native == std::endian::little,
              "Numbers are copied into event files as they are in memory.");

// Appends fields to a string, which must outlive it. A field is written even
// if it has its default, as the members of a oneof must be.
class WireEncoder {
 public:
  explicit WireEncoder(std::string& out) : out_(out) {}

  void Integer(int field, int64_t value) {
    Key(field, kVarint);
    Varint(static_cast<uint64_t>(value));
  }

  void Float(int field, float value) {
    Key(field, kFixed32);
    out_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void Double(int field, double value) {
    Key(field, kFixed64);
    out_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void Bytes(int field, std::string_view value) {
    Key(field, kDelimited);
    Varint(value.size());
    out_.append(value);
  }

  // The fields that `fill` writes become a nested message.
  template <typename Fill>
  void Message(int field, Fill fill) {
    Key(field, kDelimited);
    // Most messages are short enough for their length to fit in one byte.
    const size_t length_at = out_.size();
    out_.push_back(0);
    fill();
    const size_t length = out_.size() - length_at - 1;
    if (length < 0x80) {
      out_[length_at] = static_cast<char>(length);
    } else {
      WidenLength(length_at, length);
    }
  }

 private:
  enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

  void Key(int field, WireType type) { Varint(field << 3 | type); }

  void Varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
      out_.push_back(static_cast<char>(value | 0x80));
    }
    out_.push_back(static_cast<char>(value));
  }

  void WidenLength(size_t length_at, size_t length);

  std::string& out_;
};

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_INTERNAL_WIRE_H_
