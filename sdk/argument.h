// The members of a generated task class. `Port` is a tag that carries the
// input's name, so that the C++ compiler's first message has it:
//
//   error: call to deleted constructor of 'Arg<Dataset, Input::data>':
//   this required input is missing

#ifndef PENSTOCK_SDK_ARGUMENT_H_
#define PENSTOCK_SDK_ARGUMENT_H_

#include <concepts>

#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/internal/deleted.h"
#include "penstock/sdk/value.h"

namespace penstock {

// GCC prints the deleted function's parameters, so this names the mistake.
struct WrongTypeForInput {};

namespace internal {

template <typename Port>
void MissingRequiredInputOrWrongOrder() = delete;

}  // namespace internal

// Leaves an optional input out, so that it gets its default.
inline constexpr struct Absent {
} kAbsent;

// A required input. An empty list must be spelt out, as in `List{}`.
template <typename T, typename Port>
class Arg : public internal::AnyValue {
 public:
  using Type = T;

#ifdef __clang__
  Arg() = PENSTOCK_DELETE_BECAUSE("this required input is missing");
#else
  // GCC constructs an input that was passed over before it sees that the input
  // is named later. It reports an error in this body only after that one.
  Arg() : AnyValue(nullptr) {
    internal::MissingRequiredInputOrWrongOrder<Port>();
  }
#endif

  template <internal::ConvertsTo<T> U>
  Arg(const U& value) : AnyValue(Value<T>(value)) {}

  template <typename Given>
    requires(!internal::ConvertsTo<Given, T>)
  Arg(const Given&, WrongTypeForInput = {}) =
      PENSTOCK_DELETE_BECAUSE("this input takes another type");

  Arg(internal::Braces<T> braces)
    requires internal::HasBraces<T>
      : AnyValue(internal::BracesToExpr<T>(braces)) {}
};

// An optional input. For a list or a dict, `{}` is the empty one.
template <typename T, typename Port>
class OptionalArg {
 public:
  OptionalArg(Absent) {}

  template <internal::ConvertsTo<T> U>
  OptionalArg(const U& value) : expr_(ExprOf(Value<T>(value))) {}

  template <typename Given>
    requires(!internal::ConvertsTo<Given, T>)
  OptionalArg(const Given&, WrongTypeForInput = {}) =
      PENSTOCK_DELETE_BECAUSE("this input takes another type");

  OptionalArg(internal::Braces<T> braces)
    requires internal::HasBraces<T>
      : expr_(internal::BracesToExpr<T>(braces)) {}

  // Null if it is absent.
  friend const internal::ExprPtr& ExprOf(const OptionalArg& argument) {
    return argument.expr_;
  }

 private:
  internal::ExprPtr expr_;
};

}  // namespace penstock

#endif  // PENSTOCK_SDK_ARGUMENT_H_
