// Takes what the body of a scope returns into the graph, and gives it back with
// the types that it has outside. A body returns nothing, one value, or a tuple.

#ifndef PENSTOCK_SDK_INTERNAL_RESULTS_H_
#define PENSTOCK_SDK_INTERNAL_RESULTS_H_

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "penstock/sdk/internal/recorder.h"
#include "penstock/sdk/task.h"
#include "penstock/sdk/value.h"

namespace penstock::internal {

template <typename U>
inline constexpr bool kIsCollected = false;
template <typename T>
inline constexpr bool kIsCollected<Collected<T>> = true;

// The type outside a loop, and outside any other scope, of a returned U.
template <typename U>
struct FromLoop {
  using Type = Collected<Natural<U>>;
};
template <typename U>
  requires kIsCollected<U> || ArtifactList<Natural<U>>
struct FromLoop<U> {
  using Type = Collected<typename Natural<U>::value_type>;
};
template <typename U>
struct FromScope {
  using Type = Value<Natural<U>>;
};

// R is what the body returns; for a chain of branches, what the first does.
//
// Functions that hold a static_assert return `auto`. That makes Clang check
// them at once, while it still knows the user's line for its message.
template <typename R>
struct Results {
  static_assert(ValueType<Natural<R>>,
                "the body of a scope may return a Value, a constant or a "
                "std::tuple of them; for a task, return one of its outputs");

  template <typename U>
  static auto PackOne(const U& result) {
    static_assert(ConvertsTo<U, Natural<R>>,
                  "every branch must return what the first one does");
    return BodyResult{ExprOf(Value<Natural<R>>(result)),
                      kIsCollected<R> || ArtifactList<Natural<R>>};
  }

  template <typename F>
  static auto Pack(F&& body) {
    static_assert(!std::is_void_v<decltype(body())>,
                  "every branch must return what the first one does");
    return std::vector<BodyResult>{PackOne(body())};
  }

  template <template <typename> class From>
  static typename From<R>::Type Unpack(const NodeRef& scope,
                                       OutputId output = kSoleOutput) {
    return typename From<R>::Type(OutputOf(scope, output));
  }
};

template <>
struct Results<void> {
  template <typename F>
  static auto Pack(F&& body) {
    static_assert(std::is_void_v<decltype(body())>,
                  "the first branch returns nothing, so no other may");
    body();
    return std::vector<BodyResult>();
  }

  template <template <typename> class From>
  static Scope Unpack(const NodeRef& scope) {
    return Scope(scope);
  }
};

template <typename... Rs>
struct Results<std::tuple<Rs...>> {
  template <typename F>
  static auto Pack(F&& body) {
    static_assert(std::tuple_size_v<decltype(body())> == sizeof...(Rs),
                  "every branch must return what the first one does");
    return std::apply(
        [](const auto&... results) {
          return std::vector<BodyResult>{
              Results<std::remove_cvref_t<Rs>>::PackOne(results)...};
        },
        body());
  }

  template <template <typename> class From>
  static auto Unpack(const NodeRef& scope) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return std::make_tuple(
          Results<std::remove_cvref_t<Rs>>::template Unpack<From>(
              scope, OutputId(kIndex))...);
    }(std::index_sequence_for<Rs...>());
  }
};

template <typename F, typename... Args>
using ResultOf = std::decay_t<std::invoke_result_t<F&, Args...>>;

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_INTERNAL_RESULTS_H_
