// The integers that a double holds exactly. Protobuf and most JSON readers keep
// every number as a double, so they round the others.

#ifndef PENSTOCK_SDK_BASE_EXACT_INTEGERS_H_
#define PENSTOCK_SDK_BASE_EXACT_INTEGERS_H_

#include <concepts>
#include <cstdint>
#include <utility>

namespace penstock::internal {

inline constexpr int64_t kMaxExactInteger = int64_t{1} << 53;

// Whether `number` lies between -2^53 and 2^53, both included.
template <std::integral T>
constexpr bool IsExactAsDouble(T number) {
  return std::cmp_less_equal(number, kMaxExactInteger) &&
         std::cmp_greater_equal(number, -kMaxExactInteger);
}

// Whether a nlohmann::json is an integer outside that range. It is a template
// so that this header needs no JSON library.
template <typename Json>
bool IsInexactInteger(const Json& value) {
  if (value.is_number_unsigned()) {
    return !IsExactAsDouble(value.template get<uint64_t>());
  }
  return value.is_number_integer() &&
         !IsExactAsDouble(value.template get<int64_t>());
}

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_BASE_EXACT_INTEGERS_H_
