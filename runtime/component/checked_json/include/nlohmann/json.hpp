// The JSON library, with checks. Its const operator[] is undefined for a key or
// an index that is missing, and so are front() and back() of an empty value.
// The specializations below throw instead, and change nothing else.
//
// A specialization must come before the first use. So this file has the name of
// the library's header and comes earlier in the search path, which makes the
// order of a user's includes irrelevant.
//
// A program may also link code that was compiled without this file. The type is
// the same there, and so is every result that the library defines. These
// functions are always inlined and have no symbols, so the linker cannot put
// the unchecked ones in their place.

// #include_next is an extension, of which users must get no warning.
#pragma GCC system_header

#include_next <nlohmann/json.hpp>

#ifndef PENSTOCK_RUNTIME_COMPONENT_CHECKED_JSON_NLOHMANN_JSON_HPP_
#define PENSTOCK_RUNTIME_COMPONENT_CHECKED_JSON_NLOHMANN_JSON_HPP_

// Older versions have other signatures, and cannot be linked with Penstock.
#if NLOHMANN_JSON_VERSION_MAJOR * 100 + NLOHMANN_JSON_VERSION_MINOR >= 311

#include <string_view>

#include "penstock/runtime/component/checked_json/missing_part.h"

#define PENSTOCK_CHECKED(...) \
  [[gnu::always_inline]] inline const json& json::__VA_ARGS__ const

NLOHMANN_JSON_NAMESPACE_BEGIN

// clang-format off
template <>
PENSTOCK_CHECKED(operator[](size_type index)) {
  return ::penstock::internal::CheckedItem(*this, index);
}

template <>
PENSTOCK_CHECKED(operator[](const object_t::key_type& key)) {
  return ::penstock::internal::CheckedField(*this, key);
}

#define PENSTOCK_CHECKED_KEY(Key)                          \
  template <>                                              \
  template <>                                              \
  PENSTOCK_CHECKED(operator[](Key key)) {                  \
    return ::penstock::internal::CheckedField(*this, key); \
  }
PENSTOCK_CHECKED_KEY(std::string_view&)
PENSTOCK_CHECKED_KEY(std::string_view&&)
PENSTOCK_CHECKED_KEY(const std::string_view&)
PENSTOCK_CHECKED_KEY(char*)
PENSTOCK_CHECKED_KEY(const char*)
#undef PENSTOCK_CHECKED_KEY

template <>
PENSTOCK_CHECKED(operator[](const json_pointer& pointer)) {
  return at(pointer);
}

template <>
PENSTOCK_CHECKED(front()) {
  if (is_structured() && empty()) {
    ::penstock::internal::FailToFind(*this, "first item");
  }
  return *cbegin();
}

template <>
PENSTOCK_CHECKED(back()) {
  if (is_structured() && empty()) {
    ::penstock::internal::FailToFind(*this, "last item");
  }
  return *--cend();
}
// clang-format on

NLOHMANN_JSON_NAMESPACE_END

#undef PENSTOCK_CHECKED

#endif

#endif  // PENSTOCK_RUNTIME_COMPONENT_CHECKED_JSON_NLOHMANN_JSON_HPP_
