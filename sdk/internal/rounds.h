// The types of Repeat: what its rounds take, and what they give.

#ifndef PENSTOCK_SDK_INTERNAL_ROUNDS_H_
#define PENSTOCK_SDK_INTERNAL_ROUNDS_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "penstock/sdk/internal/results.h"
#include "penstock/sdk/value.h"

namespace penstock::internal {

// The handles for a U, which is a value, a constant or a tuple of those.
template <typename U>
struct HandlesOf {
  using Type = std::tuple<Value<Natural<U>>>;
};
template <typename... Us>
struct HandlesOf<std::tuple<Us...>> {
  using Type = std::tuple<Value<Natural<std::remove_cvref_t<Us>>>...>;
};

// Returns a tuple of handles for the first of `values`.
template <typename Handles>
Handles HandlesFor(const std::vector<ExprPtr>& values) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return Handles(std::tuple_element_t<kIndex, Handles>(Convert(
        values[kIndex],
        TypeOf<typename std::tuple_element_t<kIndex, Handles>::Type>()))...);
  }(std::make_index_sequence<std::tuple_size_v<Handles>>());
}

// Gives the body the round's number too, if it has a parameter for that.
template <typename Body, typename... Handles>
auto CallRound(Body& body, const std::tuple<Handles...>& state, int64_t round) {
  if constexpr (std::invocable<Body&, const Handles&...>) {
    return std::apply(body, state);
  } else {
    static_assert(std::invocable<Body&, const Handles&..., int64_t>,
                  "the body of Repeat takes one parameter for each start "
                  "value, and may take the round's number after those");
    return std::apply(body, std::tuple_cat(state, std::tuple(round)));
  }
}

// Whether a round that returns an R can be followed by one that takes a State.
template <typename R, typename State>
constexpr bool FeedsNextRound() {
  if constexpr (std::is_void_v<R>) {
    return false;
  } else {
    using Result = typename HandlesOf<R>::Type;
    if constexpr (std::tuple_size_v<Result> < std::tuple_size_v<State>) {
      return false;
    } else {
      return []<size_t... kIndex>(std::index_sequence<kIndex...>) {
        return (kConverts<typename std::tuple_element_t<kIndex, Result>::Type,
                          typename std::tuple_element_t<kIndex, State>::Type> &&
                ...);
      }(std::make_index_sequence<std::tuple_size_v<State>>());
    }
  }
}

template <typename Until, typename Handles>
inline constexpr bool kTakesAll = false;
template <typename Until, typename... Handles>
inline constexpr bool kTakesAll<Until, std::tuple<Handles...>> =
    std::invocable<Until&, Handles...>;

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_INTERNAL_ROUNDS_H_
