// Values that are known when a pipeline runs, and the ways to make new ones.
//
//   Value<std::string> name = "model-" + p.Input<int64_t>("version");
//   Value<Dict> options = {{"name", name}, {"rate", 0.1}};

#ifndef PENSTOCK_SDK_VALUE_H_
#define PENSTOCK_SDK_VALUE_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "penstock/sdk/graph/expression.h"
#include "penstock/sdk/internal/deleted.h"
#include "penstock/sdk/json.h"
#include "penstock/sdk/types.h"

namespace penstock {

template <typename T>
class Value;

namespace internal {

// What every Value<T> holds.
class AnyValue {
 public:
  explicit AnyValue(ExprPtr expr) : expr_(std::move(expr)) {}
  friend const ExprPtr& ExprOf(const AnyValue& value) { return value.expr_; }

  // This turns Dict{{"key", value}} and List{value} into one short error. GCC
  // prints the name of the alias.
  using ConstantOnly_OmitDictOrListBeforeTheBraces = Json;
  operator ConstantOnly_OmitDictOrListBeforeTheBraces() const =
      PENSTOCK_DELETE_BECAUSE(
          "Dict{...} and List{...} hold only constants; write the braces "
          "alone");

 private:
  ExprPtr expr_;
};

// The base of Value<T>. For a struct, generated code specializes it with a
// method that reads each field.
template <typename T>
class FieldsOf : public AnyValue {
 public:
  explicit FieldsOf(ExprPtr expr) : AnyValue(std::move(expr)) {}
};

template <typename U>
concept Handle = std::derived_from<U, AnyValue>;

// The T of the Value<T> that a handle or a constant of type U is; else void.
template <typename U>
struct NaturalType {
  using Type = std::conditional_t<
      std::same_as<U, bool> || std::same_as<U, Json> || DeclaredInSpec<U>, U,
      std::conditional_t<
          Integer<U>, int64_t,
          std::conditional_t<std::floating_point<U>, double,
                             std::conditional_t<Text<U>, std::string, void>>>>;
};
template <typename U>
using Natural = typename NaturalType<U>::Type;

template <Handle U>
struct NaturalType<U> {
  using Type = typename U::Type;
};
template <typename U>
  requires kIsParameter<Natural<U>> || std::same_as<Natural<U>, Open>
struct NaturalType<std::vector<U>> {
  using Type = std::vector<Natural<U>>;
};
template <typename U>
  requires kIsParameter<Natural<U>>
struct NaturalType<std::map<std::string, U>> {
  using Type = Dict;
};

template <typename U, typename T>
concept ConvertsTo = ValueType<Natural<U>> && kConverts<Natural<U>, T>;

template <typename U>
ExprPtr ToExpr(const U& value) {
  if constexpr (Handle<U>) {
    return ExprOf(value);
  } else if constexpr (kIsConstant<U>) {
    return MakeConstant(value, TypeOf<Natural<U>>());
  } else if constexpr (SpecEnum<U>) {
    return MakeEnumerator(Declared<U>::Get(), static_cast<int>(value));
  } else if constexpr (SpecStruct<U>) {
    return Declared<U>::Record(value);
  } else if constexpr (kIsList<U>) {
    std::vector<ExprPtr> items;
    for (const auto& item : value) items.push_back(ToExpr(item));
    return MakeList(std::move(items), TypeOf<Natural<U>>());
  } else {
    std::vector<std::pair<std::string, ExprPtr>> fields;
    for (const auto& [key, item] : value)
      fields.emplace_back(key, ToExpr(item));
    return MakeDict(std::move(fields));
  }
}

// An item of a brace list whose items may be of any type. It may be a brace
// list itself. That is a dict if it holds only pairs that start with constant
// text, as {{"rate", rate}} does, and otherwise a list.
class BracedPart {
 public:
  BracedPart() = PENSTOCK_DELETE_BECAUSE("write Dict{} or List{}");

  template <ConvertsTo<Json> U>
  BracedPart(const U& value) : expr_(Convert(ToExpr(value), TypeOf<Json>())) {
    if constexpr (Text<U>) text_ = std::string_view(value);
  }

  BracedPart(std::initializer_list<BracedPart> parts);

  friend const ExprPtr& ExprOf(const BracedPart& part) { return part.expr_; }

 private:
  ExprPtr expr_;
  std::optional<std::string> text_;
  // This is set if the part is a pair that could be a dict's field.
  std::optional<std::pair<std::string, ExprPtr>> field_;
};

struct BracedField {
  template <Text Key>
  BracedField(const Key& name, BracedPart part)
      : key(std::string_view(name)), value(std::move(part)) {}

  std::string key;
  BracedPart value;
};

// What a brace list for a Value<T> holds. Types without one get a tag that no
// list can hold.
struct NoBraces {
  NoBraces() = delete;
  explicit NoBraces(NoBraces*) {}
};
template <typename T>
struct BraceItem {
  using Type = NoBraces;
};
template <typename T>
  requires kIsParameter<std::vector<T>>
struct BraceItem<std::vector<T>> {
  using Type = Value<T>;
};
template <>
struct BraceItem<List> {
  using Type = BracedPart;
};
template <>
struct BraceItem<Dict> {
  using Type = BracedField;
};
template <typename T>
using Braces = std::initializer_list<typename BraceItem<T>::Type>;
template <typename T>
concept HasBraces = !std::same_as<typename BraceItem<T>::Type, NoBraces>;

template <typename T>
ExprPtr BracesToExpr(Braces<T> braces) {
  if constexpr (std::same_as<T, Dict>) {
    std::vector<std::pair<std::string, ExprPtr>> fields;
    for (const auto& [key, item] : braces)
      fields.emplace_back(key, ExprOf(item));
    return MakeDict(std::move(fields));
  } else {
    std::vector<ExprPtr> items;
    for (const auto& item : braces) items.push_back(ExprOf(item));
    return MakeList(std::move(items), TypeOf<T>());
  }
}

template <typename U>
concept Printable = kIsParameter<Natural<U>> || std::same_as<Natural<U>, Open>;

template <typename U>
concept TextLike = std::same_as<Natural<U>, std::string>;

}  // namespace internal

// A constant, an input, a task's output, or something made of those. Immutable
// and cheap to copy. Only the pipeline that it came from can use it.
template <typename T>
class Value : public internal::FieldsOf<T> {
  using Base = internal::FieldsOf<T>;

  static_assert(internal::ValueType<T>,
                "a Value holds std::string, int64_t, double, bool, Dict, Json, "
                "a spec's struct or enum, an artifact type, or a std::vector "
                "of one of these");

 public:
  using Type = T;

  // From a constant or another value, if nothing is lost.
  template <internal::ConvertsTo<T> U>
  Value(const U& value)
      : Base(internal::Convert(internal::ToExpr(value),
                               internal::TypeOf<T>())) {}

  // A list or a dict, whose parts need not be constants.
  Value(internal::Braces<T> braces)
    requires internal::HasBraces<T>
      : Base(internal::BracesToExpr<T>(braces)) {}

  explicit Value(internal::ExprPtr expr) : Base(std::move(expr)) {}
};

// What the iterations of a loop returned, in the order of its items. If the
// body of an outer loop returns this, the result is one flat list; to get a
// list of lists, return it as a Value<std::vector<T>>.
template <typename T>
class Collected : public Value<std::vector<T>> {
 public:
  explicit Collected(internal::ExprPtr expr)
      : Value<std::vector<T>>(std::move(expr)) {}
};

// A field of a dict, such as a loop's item. The run fails if it is missing.
template <typename T = Json, typename U>
Value<T> Field(const Value<U>& dict, std::string_view name) {
  static_assert(internal::kConverts<U, Dict>, "only a Dict has fields");
  static_assert(internal::kIsParameter<T>, "a field is a parameter");
  return Value<T>(
      internal::MakeField(ExprOf(dict), name, internal::TypeOf<T>()));
}

// Forces a type. A small step reads a file into a value, writes a value into a
// file, or parses a value's text, where that is needed.
template <typename T, typename U>
Value<T> As(const U& value) {
  static_assert(internal::ValueType<internal::Natural<U>>,
                "As takes a Value or a constant");
  return Value<T>(
      internal::MakeCast(internal::ToExpr(value), internal::TypeOf<T>()));
}

// Where an artifact is stored. It takes a small step.
inline Value<std::string> UriOf(const Value<Artifact>& artifact) {
  return Value<std::string>(internal::MakeUri(ExprOf(artifact)));
}

// Joins text and parameters; lists and dicts appear as JSON. One side must be
// text, since a pipeline does no arithmetic.
template <internal::Printable A, internal::Printable B>
  requires(internal::Handle<A> || internal::Handle<B>) &&
          (internal::TextLike<A> || internal::TextLike<B>)
Value<std::string> operator+(const A& left, const B& right) {
  return Value<std::string>(
      internal::MakeText(internal::ToExpr(left), internal::ToExpr(right)));
}

// How the scope ended, for an input of its exit task.
Value<TaskFinalStatus> FinalStatus();

// Facts about the run, and about the task that reads them.
Value<std::string> RunId();
Value<std::string> RunName();
Value<std::string> RunResourceName();
Value<std::string> RunCreateTime();
// When a schedule meant the run to start, even if it started late. Outside a
// schedule it is the time of creation. Both are in RFC 3339 and in UTC.
Value<std::string> RunScheduleTime();
Value<std::string> TaskId();
Value<std::string> TaskName();
Value<std::string> PipelineRoot();
// The folder that a run's tasks share. It needs PipelineConfig::workspace.
Value<std::string> WorkspacePath();

}  // namespace penstock

#endif  // PENSTOCK_SDK_VALUE_H_
