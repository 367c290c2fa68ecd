// Conditions for If and ElseIf.
//
//   p.If(train.accuracy() >= 0.9 && !dry_run, [&] { ... });

#ifndef PENSTOCK_SDK_CONDITION_H_
#define PENSTOCK_SDK_CONDITION_H_

#include <concepts>
#include <string>
#include <string_view>
#include <utility>

#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/internal/deleted.h"
#include "penstock/sdk/value.h"

namespace penstock {

// GCC prints a deleted function's parameters, so this one names the mistake.
struct ConstantConditionNeedsOnlyAPlainIf {};

// A test that is decided when the pipeline runs. Cheap to copy.
class Condition {
 public:
  template <typename T>
    requires internal::kConverts<T, bool>
  Condition(const Value<T>& flag) : expr_(ExprOf(flag)) {}

  template <std::same_as<bool> T>
  Condition(T, ConstantConditionNeedsOnlyAPlainIf = {}) =
      PENSTOCK_DELETE_BECAUSE("a constant condition needs only a plain if");

  explicit Condition(internal::ExprPtr expr) : expr_(std::move(expr)) {}

  friend const internal::ExprPtr& ExprOf(const Condition& condition) {
    return condition.expr_;
  }

 private:
  internal::ExprPtr expr_;
};

namespace internal {

template <typename A, typename B>
concept HasHandle = Handle<A> || Handle<B>;

template <bool kOrders, typename A, typename B>
Condition Compare(std::string_view symbol, const A& left, const B& right) {
  using L = Natural<A>;
  using R = Natural<B>;
  static_assert((Scalar<L> || SpecEnum<L> || Unknown<L>) &&
                    (Scalar<R> || SpecEnum<R> || Unknown<R>),
                "a condition compares strings, numbers or Booleans, and not "
                "lists, dicts or artifacts");
  static_assert(std::same_as<L, R> || (Number<L> && Number<R>) || Unknown<L> ||
                    Unknown<R>,
                "the two sides of this comparison have different types");
  static_assert(!kOrders || !(std::same_as<L, bool> || std::same_as<R, bool>),
                "Booleans can be compared only with == and !=");
  static_assert(!kOrders || !(SpecEnum<L> || SpecEnum<R>),
                "enums can be compared only with == and !=");
  return Condition(MakeOperator(symbol, {ToExpr(left), ToExpr(right)}));
}

}  // namespace internal

#define PENSTOCK_INTERNAL_COMPARISON(symbol, orders)         \
  template <typename A, typename B>                          \
    requires internal::HasHandle<A, B>                       \
  Condition operator symbol(const A& left, const B& right) { \
    return internal::Compare<orders>(#symbol, left, right);  \
  }
PENSTOCK_INTERNAL_COMPARISON(==, false)
PENSTOCK_INTERNAL_COMPARISON(!=, false)
PENSTOCK_INTERNAL_COMPARISON(<, true)
PENSTOCK_INTERNAL_COMPARISON(<=, true)
PENSTOCK_INTERNAL_COMPARISON(>, true)
PENSTOCK_INTERNAL_COMPARISON(>=, true)
#undef PENSTOCK_INTERNAL_COMPARISON

inline Condition operator&&(const Condition& left, const Condition& right) {
  return Condition(internal::MakeOperator("&&", {ExprOf(left), ExprOf(right)}));
}

inline Condition operator||(const Condition& left, const Condition& right) {
  return Condition(internal::MakeOperator("||", {ExprOf(left), ExprOf(right)}));
}

inline Condition operator!(const Condition& condition) {
  return Condition(internal::MakeOperator("!", {ExprOf(condition)}));
}

}  // namespace penstock

#endif  // PENSTOCK_SDK_CONDITION_H_
