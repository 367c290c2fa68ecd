#include "penstock/runtime/tensorboard/internal/parse.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <string_view>
#include <vector>

#include "penstock/runtime/tensorboard/internal/fields.h"
#include "penstock/runtime/tensorboard/value.h"

namespace penstock::tensorboard::internal {
namespace {

bool ParseMetadata(std::string_view message, ParsedValue& value) {
  std::string_view plugin_data;
  const bool ok = ForEachField(message, [&](const Field& field) {
    if (field.key == BytesKey(1)) plugin_data = field.bytes;
  });
  return ok && ForEachField(plugin_data, [&](const Field& field) {
           if (field.key == BytesKey(1)) value.plugin = field.bytes;
           if (field.key == BytesKey(2)) value.plugin_content = field.bytes;
         });
}

template <typename T>
double Integer(uint64_t bits) {
  return static_cast<double>(static_cast<T>(bits));
}

double Float(uint64_t bits) {
  return std::bit_cast<float>(static_cast<uint32_t>(bits));
}

double Double(uint64_t bits) { return std::bit_cast<double>(bits); }

double BrainFloat(uint64_t bits) { return Float(bits << 16); }

double Half(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double size = std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 0) size = std::ldexp(fraction, -24);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

struct NumberType {
  uint64_t dtype;
  size_t bytes;
  // The key of one element of the TensorProto's list for this type.
  uint64_t key;
  double (*from_bits)(uint64_t);
  bool single_precision = false;
};

constexpr uint64_t kStringType = 7;
constexpr NumberType kNumberTypes[] = {
    {1, 4, FloatKey(5), Float, true},
    {2, 8, DoubleKey(6), Double},
    {3, 4, VarintKey(7), Integer<int32_t>},
    {4, 1, VarintKey(7), Integer<uint8_t>},
    {5, 2, VarintKey(7), Integer<int16_t>},
    {6, 1, VarintKey(7), Integer<int8_t>},
    {9, 8, VarintKey(10), Integer<int64_t>},
    {10, 1, VarintKey(11), Integer<bool>},
    {14, 2, VarintKey(13), BrainFloat, true},
    {17, 2, VarintKey(7), Integer<uint16_t>},
    {19, 2, VarintKey(13), Half, true},
    {22, 4, VarintKey(16), Integer<uint32_t>},
    {23, 8, VarintKey(17), Integer<uint64_t>},
};

bool AppendRaw(std::string_view bytes, const NumberType& type,
               std::vector<double>& numbers) {
  for (; bytes.size() >= type.bytes; bytes.remove_prefix(type.bytes)) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), type.bytes);
    numbers.push_back(type.from_bits(bits));
  }
  return bytes.empty();
}

bool AppendList(std::string_view bytes, const NumberType& type,
                std::vector<double>& numbers) {
  if ((type.key & 7) != VarintKey(0)) return AppendRaw(bytes, type, numbers);
  for (uint64_t bits = 0; !bytes.empty();) {
    if (!TakeVarint(bytes, bits)) return false;
    numbers.push_back(type.from_bits(bits));
  }
  return true;
}

bool ParseShape(std::string_view message, std::vector<int64_t>& shape) {
  bool ok = true;
  return ForEachField(message,
                      [&](const Field& dimension) {
                        if (dimension.key != BytesKey(2)) return;
                        int64_t& size = shape.emplace_back();
                        ok &= ForEachField(
                            dimension.bytes, [&](const Field& field) {
                              if (field.key == VarintKey(1))
                                size = static_cast<int64_t>(field.integer);
                            });
                      }) &&
         ok;
}

// TensorFlow leaves out the elements at the end that repeat the one before.
template <typename T>
bool FillOut(const std::vector<int64_t>& shape, std::vector<T>& elements,
             size_t element_bytes) {
  constexpr size_t kMostBytesAdded = size_t{64} << 20;
  size_t count = 1;
  for (const int64_t size : shape) {
    if (size < 0 || __builtin_mul_overflow(count, size, &count)) return false;
  }
  if (count < elements.size()) return false;
  if (count - elements.size() > kMostBytesAdded / element_bytes) return false;
  elements.resize(count, elements.empty() ? T() : T(elements.back()));
  return true;
}

}  // namespace

bool ParseValue(std::string_view message, ParsedValue& value) {
  std::string_view metadata;
  const bool ok = ForEachField(message, [&](const Field& field) {
    switch (field.key) {
      case BytesKey(1):
        value.tag = field.bytes;
        break;
      case BytesKey(7):  // Early TensorFlow gave a node's name and no tag.
        if (value.tag.empty()) value.tag = field.bytes;
        break;
      case BytesKey(9):
        metadata = field.bytes;
        break;
      case static_cast<uint64_t>(Stored::kFloat):
      case static_cast<uint64_t>(Stored::kImage):
      case static_cast<uint64_t>(Stored::kHistogram):
      case static_cast<uint64_t>(Stored::kAudio):
      case static_cast<uint64_t>(Stored::kTensor):
        value.stored = static_cast<Stored>(field.key);
        value.body = field.bytes;
        break;
      default:
        break;
    }
  });
  return ok && (metadata.empty() || ParseMetadata(metadata, value));
}

bool ParseTensor(std::string_view message, DecodedTensor& tensor,
                 bool* single_precision) {
  tensor.shape.clear();
  tensor.numbers.clear();
  tensor.strings.clear();
  uint64_t dtype = 0;
  std::string_view shape;
  std::string_view raw;
  bool ok = ForEachField(message, [&](const Field& field) {
    if (field.key == VarintKey(1)) dtype = field.integer;
    if (field.key == BytesKey(2)) shape = field.bytes;
    if (field.key == BytesKey(4)) raw = field.bytes;
    if (field.key == BytesKey(8)) tensor.strings.emplace_back(field.bytes);
  });
  if (!ok || !ParseShape(shape, tensor.shape)) return false;
  if (dtype == kStringType) {
    const size_t last =
        tensor.strings.empty() ? 0 : tensor.strings.back().size();
    return raw.empty() &&
           FillOut(tensor.shape, tensor.strings, sizeof(std::string) + last);
  }

  const NumberType* const type =
      std::ranges::find(kNumberTypes, dtype, &NumberType::dtype);
  if (type == std::end(kNumberTypes) || !tensor.strings.empty()) return false;
  if (single_precision != nullptr) *single_precision = type->single_precision;
  if (!raw.empty()) {
    ok = AppendRaw(raw, *type, tensor.numbers);
  } else {
    ForEachField(message, [&](const Field& field) {
      if (field.key == type->key || field.key == BytesKey(type->key >> 3)) {
        ok &= AppendList(field.bytes, *type, tensor.numbers);
      }
    });
  }
  return ok && FillOut(tensor.shape, tensor.numbers, sizeof(double));
}

}  // namespace penstock::tensorboard::internal
