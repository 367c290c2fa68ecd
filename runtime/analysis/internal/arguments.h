// The types that mappers take and give.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_INTERNAL_ARGUMENTS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_INTERNAL_ARGUMENTS_H_

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The T of a Column<T>, or of the column that a literal stands for.
template <typename A>
struct ArgumentTraits {};
template <typename T>
struct ArgumentTraits<Column<T>> {
  using Value = T;
};
template <>
struct ArgumentTraits<bool> {
  using Value = bool;
};
template <>
struct ArgumentTraits<absl::Time> {
  using Value = absl::Time;
};
template <std::integral A>
  requires(!std::same_as<A, char>)
struct ArgumentTraits<A> {
  using Value = int64_t;
};
template <std::floating_point A>
struct ArgumentTraits<A> {
  using Value = double;
};
template <std::convertible_to<std::string_view> A>
struct ArgumentTraits<A> {
  using Value = std::string;
};

template <typename A>
using ArgumentValue = typename ArgumentTraits<A>::Value;
template <typename A>
using ArgumentItem = typename Traits<ArgumentValue<A>>::Item;

// A column or a literal whose values, or whose lists' items, are one of T.
template <typename A, typename... T>
concept ArgumentOf = (std::same_as<ArgumentItem<A>, T> || ...);
template <typename A>
concept AnyArgument = Item<ArgumentItem<A>>;
template <typename A>
concept NumberOrInteger = ArgumentOf<A, double, int64_t>;
template <typename A>
concept NumberOrTime = ArgumentOf<A, double, int64_t, absl::Time>;
template <typename A>
concept TextArgument = ArgumentOf<A, std::string>;
template <typename A>
concept BooleanArgument = ArgumentOf<A, bool>;
template <typename A, typename B>
concept SameKind = (NumberOrInteger<A> && NumberOrInteger<B>) ||
                   ArgumentOf<A, ArgumentItem<B>>;
template <typename... A>
concept HasColumn = (std::same_as<A, Column<ArgumentValue<A>>> || ...);

// The type of item that several arguments have in common. Integers become
// numbers beside a number.
template <typename A, typename... B>
using CommonItem =
    std::conditional_t<(ArgumentOf<B, double> || ...), double, ArgumentItem<A>>;

// A column of T, or of lists of T if an argument has lists.
template <typename T, typename... A>
using Mapped =
    Column<std::conditional_t<(kTypeOf<ArgumentValue<A>>.list || ...),
                              std::vector<T>, T>>;

NodePtr MakeUnsignedLiteral(uint64_t value);

template <AnyArgument A>
NodePtr ArgumentNode(const A& argument) {
  if constexpr (std::unsigned_integral<A> && sizeof(A) == sizeof(uint64_t)) {
    return MakeUnsignedLiteral(argument);
  } else {
    return Column<ArgumentValue<A>>(argument).internal_node();
  }
}

// A mapper that works item by item. Integer inputs become numbers if another
// input is a number.
NodePtr MakeItemwise(std::string_view name, Kind kind,
                     std::vector<NodePtr> inputs);

template <typename T, typename... A>
Mapped<T, A...> MapItems(std::string_view name, const A&... arguments) {
  return Mapped<T, A...>(
      MakeItemwise(name, kTypeOf<T>.kind, {ArgumentNode(arguments)...}));
}

template <typename A, typename... B>
auto MapAlike(std::string_view name, const A& first, const B&... rest) {
  return MapItems<CommonItem<A, B...>>(name, first, rest...);
}

// `input`, with its integers or Booleans as numbers.
NodePtr WithNumbers(NodePtr input);

template <typename... A>
Mapped<double, A...> MapNumbers(std::string_view name, const A&... arguments) {
  return Mapped<double, A...>(MakeItemwise(
      name, Kind::kNumber, {WithNumbers(ArgumentNode(arguments))...}));
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_INTERNAL_ARGUMENTS_H_
