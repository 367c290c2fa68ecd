// Compares the keys of hash tables.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_SAME_KEY_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_SAME_KEY_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace penstock::analysis::internal {

// Compares the first and the last bytes, which may overlap.
template <typename Word>
bool SameEnds(const char* a, const char* b, size_t size) {
  const auto difference = [&](size_t at) {
    Word x;
    Word y;
    std::memcpy(&x, a + at, sizeof x);
    std::memcpy(&y, b + at, sizeof y);
    return x ^ y;
  };
  return (difference(0) | difference(size - sizeof(Word))) == 0;
}

// Most tokens are so short that a call of memcmp costs more than comparing
// them.
inline bool SameKey(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size < 4 || size > 16) return a == b;
  return size < 8 ? SameEnds<uint32_t>(a.data(), b.data(), size)
                  : SameEnds<uint64_t>(a.data(), b.data(), size);
}
inline bool SameKey(int64_t a, int64_t b) { return a == b; }

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_SAME_KEY_H_
