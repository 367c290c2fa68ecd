#include "penstock/runtime/analysis/formats/parquet/snappy.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace penstock::analysis::internal {
namespace {

// A block is its size and then elements. The low two bits of an element's first
// byte, its tag, say whether its bytes follow, or are a copy of earlier output
// at a distance that takes 1, 2 or 4 more bytes.
enum SnappyType : uint8_t { kLiteral, kCopy1, kCopy2, kCopy4 };

// An element of up to this many bytes is moved in one step.
constexpr size_t kShortElement = 16;

struct SnappyTag {
  uint8_t length;
  uint8_t distance_bytes;
  // The distance is the next two bytes under this mask, plus `base`.
  uint16_t mask;
  uint32_t base;
};

constexpr auto kSnappyTags = [] {
  std::array<SnappyTag, 256> tags = {};
  for (uint32_t tag = 0; tag < tags.size(); ++tag) {
    const auto length = static_cast<uint8_t>((tag >> 2) + 1);
    switch (tag & 3) {
      case kLiteral:
        tags[tag] = {length, 0, 0, 0};
        break;
      case kCopy1:
        tags[tag] = {static_cast<uint8_t>(4 + (tag >> 2) % 8), 1, 0xFF,
                     tag >> 5 << 8};
        break;
      case kCopy2:
        tags[tag] = {length, 2, 0xFFFF, 0};
        break;
      default:
        tags[tag] = {length, 4, 0, 0};
    }
  }
  return tags;
}();

class SnappyDecoder {
 public:
  SnappyDecoder(std::span<const uint8_t> in, std::span<uint8_t> out)
      : in_(in), out_(out) {}

  bool Run() {
    uint64_t size = 0;
    for (size_t shift = 0, more = 1; more; shift += 7) {
      if (read_ == in_.size() || shift > 28) return false;
      size |= uint64_t{in_[read_] & 0x7Fu} << shift;
      more = in_[read_++] >> 7;
    }
    if (size != out_.size()) return false;
    while (read_ < in_.size()) {
      TakeShortElements();
      if (read_ < in_.size() && !TakeElement()) return false;
    }
    return written_ == out_.size();
  }

 private:
  // Takes elements for as long as they are short, far from both ends, and do
  // not overlap themselves. No branch depends on their type.
  void TakeShortElements() {
    const uint8_t* const in = in_.data();
    uint8_t* const out = out_.data();
    const size_t in_size = in_.size();
    const size_t out_size = out_.size();
    size_t read = read_;
    size_t written = written_;
    while (read + kShortElement < in_size &&
           written + kShortElement <= out_size) {
      const size_t byte = in[read];
      const SnappyTag tag = kSnappyTags[byte];
      uint16_t next = 0;
      std::memcpy(&next, in + read + 1, sizeof next);
      const size_t distance = tag.base + (next & tag.mask);
      const size_t type = byte & 3;
      const size_t copied = type == kLiteral ? 0 : tag.length;
      if (tag.length > kShortElement || distance < copied || distance > written)
        break;
      const uint8_t* const from = __builtin_unpredictable(type == kLiteral)
                                      ? in + read + 1
                                      : out + written - distance;
      std::memmove(out + written, from, kShortElement);
      written += tag.length;
      read += __builtin_unpredictable(type == kLiteral) ? 2 + (byte >> 2)
                                                        : 1 + type;
    }
    read_ = read;
    written_ = written;
  }

  bool TakeNumber(size_t bytes, size_t& number) {
    if (in_.size() - read_ < bytes) return false;
    number = 0;
    for (size_t i = 0; i < bytes; ++i)
      number |= size_t{in_[read_++]} << (8 * i);
    return true;
  }

  bool TakeElement() {
    const SnappyTag tag = kSnappyTags[in_[read_++]];
    uint8_t* const to = out_.data() + written_;
    size_t length = tag.length;
    if (tag.distance_bytes == 0) {
      // The length of a long literal takes up to 4 more bytes.
      constexpr size_t kLongestInTag = 60;
      if (length > kLongestInTag) {
        if (!TakeNumber(length - kLongestInTag, length)) return false;
        ++length;
      }
      if (length > std::min(in_.size() - read_, out_.size() - written_))
        return false;
      std::memcpy(to, in_.data() + read_, length);
      read_ += length;
    } else {
      size_t distance = 0;
      if (!TakeNumber(tag.distance_bytes, distance)) return false;
      distance += tag.base;
      if (distance == 0 || distance > written_ ||
          length > out_.size() - written_)
        return false;
      // A copy that overlaps itself repeats, and each step doubles the pattern.
      for (size_t done = 0; done < length; done += distance + done)
        std::memcpy(to + done, to - distance,
                    std::min(length - done, distance + done));
    }
    written_ += length;
    return true;
  }

  std::span<const uint8_t> in_;
  std::span<uint8_t> out_;
  size_t read_ = 0;
  size_t written_ = 0;
};

}  // namespace

bool DecodeSnappy(std::span<const uint8_t> in, std::span<uint8_t> out) {
  return SnappyDecoder(in, out).Run();
}

}  // namespace penstock::analysis::internal
