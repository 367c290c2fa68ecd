// What the generated code of a struct is made of. For the type
//
//   Trial: {rate: Float, seed: {type: Integer, optional: true}}
//
// a pipeline writes `Trial{.rate = rate}`, and reads a Value<Trial> with
// `trial.rate()` and `trial.seed().value_or(0)`.

#ifndef PENSTOCK_SDK_FIELDS_H_
#define PENSTOCK_SDK_FIELDS_H_

#include <utility>

#include "penstock/sdk/argument.h"
#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/internal/deleted.h"
#include "penstock/sdk/value.h"

namespace penstock {

// GCC prints the deleted function's parameters, so this names the mistake.
struct WrongTypeForField {};

namespace internal {

template <typename Name>
void MissingRequiredFieldOrWrongOrder() = delete;

}  // namespace internal

// A required field of a struct that a pipeline writes. `Name` is a tag that
// puts the field's name in the C++ compiler's messages.
template <typename T, typename Name>
class FieldArg : public internal::AnyValue {
 public:
  using Type = T;

#ifdef __clang__
  FieldArg() = PENSTOCK_DELETE_BECAUSE("this required field is missing");
#else
  // As for Arg, this lets GCC report a wrong order first.
  FieldArg() : AnyValue(nullptr) {
    internal::MissingRequiredFieldOrWrongOrder<Name>();
  }
#endif

  template <internal::ConvertsTo<T> U>
  FieldArg(const U& value) : AnyValue(Value<T>(value)) {}

  template <typename Given>
    requires(!internal::ConvertsTo<Given, T>)
  FieldArg(const Given&, WrongTypeForField = {}) =
      PENSTOCK_DELETE_BECAUSE("this field takes another type");

  FieldArg(internal::Braces<T> braces)
    requires internal::HasBraces<T>
      : AnyValue(internal::BracesToExpr<T>(braces)) {}
};

// A field that has a default or is optional.
template <typename T, typename Name>
class OptionalFieldArg {
 public:
  OptionalFieldArg(Absent) {}

  template <internal::ConvertsTo<T> U>
  OptionalFieldArg(const U& value) : expr_(ExprOf(Value<T>(value))) {}

  template <typename Given>
    requires(!internal::ConvertsTo<Given, T>)
  OptionalFieldArg(const Given&, WrongTypeForField = {}) =
      PENSTOCK_DELETE_BECAUSE("this field takes another type");

  OptionalFieldArg(internal::Braces<T> braces)
    requires internal::HasBraces<T>
      : expr_(internal::BracesToExpr<T>(braces)) {}

  // Null if it is absent.
  friend const internal::ExprPtr& ExprOf(const OptionalFieldArg& field) {
    return field.expr_;
  }

 private:
  internal::ExprPtr expr_;
};

// An optional field that a pipeline reads. It is no Value itself, because a
// cluster cannot hand a task a field that is not there.
template <typename T>
class OptionalField {
 public:
  OptionalField(internal::ExprPtr owner, const char* name)
      : owner_(std::move(owner)), name_(name) {}

  Value<bool> has_value() const {
    return Value<bool>(internal::MakeHasField(owner_, name_));
  }

  // `fallback` must be a constant.
  Value<T> value_or(const Value<T>& fallback) const {
    return Value<T>(internal::MakeFieldOr(owner_, name_, ExprOf(fallback)));
  }

 private:
  internal::ExprPtr owner_;
  const char* name_;
};

}  // namespace penstock

#endif  // PENSTOCK_SDK_FIELDS_H_
