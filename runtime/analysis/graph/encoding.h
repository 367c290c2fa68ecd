// The bytes of parameters, partial results and stored files.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_ENCODING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_ENCODING_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/frame.h"

namespace penstock::analysis::internal {

static_assert(std::endian::native == std::endian::little);

template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class Encoder {
 public:
  template <Plain T>
  void Put(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void Put(std::string_view text) {
    Put<uint64_t>(text.size());
    bytes_.append(text);
  }
  template <Plain T>
  void Put(const std::vector<T>& values) {
    Put<uint64_t>(values.size());
    bytes_.append(reinterpret_cast<const char*>(values.data()),
                  values.size() * sizeof(T));
  }
  void Put(Type type);
  void Put(const Frame& frame);

  std::string Take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

template <typename... T>
std::string Encode(const T&... values) {
  Encoder encoder;
  (encoder.Put(values), ...);
  return encoder.Take();
}

// Gives what Encoder::Put() writes for `frame` to `take`, in small pieces.
void EncodeInPieces(const Frame& frame,
                    absl::FunctionRef<void(std::string_view)> take);

// Reads what an Encoder wrote. Past the end of the bytes or after Fail() it
// gives zeros, so a caller needs to check only once, at the end.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  template <Plain T>
  T Get() {
    if constexpr (std::is_same_v<T, bool>) {
      return Get<uint8_t>() != 0;
    } else {
      T value{};
      Take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
      return value;
    }
  }
  // Reads a count of items that each take at least `bytes_each`. It fails if
  // too few bytes are left for them, so a damaged count allocates nothing.
  size_t GetCount(size_t bytes_each = 1);
  std::string_view GetText() { return Take(GetCount()); }
  template <Plain T>
  std::vector<T> GetVector() {
    std::vector<T> values(GetCount(sizeof(T)));
    const size_t bytes = values.size() * sizeof(T);
    Take(bytes).copy(reinterpret_cast<char*>(values.data()), bytes);
    return values;
  }
  Type GetType();
  Frame GetFrame();

  void SkipRest() { rest_ = {}; }
  void Fail() {
    ok_ = false;
    rest_ = {};
  }
  bool ok() const { return ok_; }
  // Whether all bytes were read, and no more.
  bool Done() const { return ok_ && rest_.empty(); }

 private:
  std::string_view Take(size_t count) {
    if (count > rest_.size()) Fail();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
  bool ok_ = true;
};

// A stored format. A file is its magic, version, content and checksum.
struct Format {
  std::string_view magic;
  uint32_t version;
  // What messages call such a file, such as "fitted transform".
  std::string_view what;
  // The earliest version that is still read.
  uint32_t oldest = version;
};

std::string Seal(const Format& format, std::string_view content);
// The content, or why `file` is not a whole file of this format.
absl::StatusOr<std::string_view> Unseal(const Format& format,
                                        std::string_view file);
// The version of a file that Unseal() has accepted.
uint32_t SealedVersion(const Format& format, std::string_view file);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_ENCODING_H_
