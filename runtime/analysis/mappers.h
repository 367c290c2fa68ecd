// Row-wise expressions that need no table.
//
//   auto speed = in.Number("km") / FillNull(in.Number("hours"), 1);
//   out.Add("fast", Where(speed > 100, "yes", "no"));
//   out.Add("words", HashBucket(Split(Lower(in.Text("note"))), 1000));
//
// An argument is a column or a literal. Up to "Lists", a mapper also works on
// lists, item by item: a single value is repeated over the items, and two lists
// must be equally long. Unless it says otherwise, a mapper gives null for null,
// and for NaN it gives NaN, or null as an integer. Integers stay integers
// unless a number is beside them, and their overflow is an error.
//
// An integer that is compared with a number becomes a number too. If either of
// two lists is null, so is the result. A bad option, such as a pattern that is
// not valid, fails the plan before any data is read.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_MAPPERS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_MAPPERS_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/internal/arguments.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

struct ParseOptions {
  // Whether text that cannot be read gives null. Otherwise it is an error.
  bool invalid_is_null = false;
};

struct HashOptions {
  uint64_t seed = 0;
};

struct NGramOptions {
  // The fewest and most tokens in an n-gram: 1 <= min <= max <= 64.
  int min = 1;
  int max = 1;
  std::string separator = " ";
};

struct PadOptions {
  // Whether a longer list loses its end. Otherwise it is an error.
  bool truncate = false;
};

namespace internal {

NodePtr MakeNull(Type type);
NodePtr MakeConversion(NodePtr input, Kind kind, ParseOptions options = {});
// For a mapper whose parameters are all text.
NodePtr MakeWithTexts(std::string_view name, Type type, NodePtr input,
                      std::initializer_list<std::string_view> texts);
NodePtr MakeSubstring(NodePtr text, int64_t start,
                      std::optional<int64_t> length);
NodePtr MakeHashBucket(NodePtr input, int64_t buckets, HashOptions options);
NodePtr MakeOfLists(std::string_view name, Type type,
                    std::vector<NodePtr> inputs);
NodePtr MakePad(NodePtr list, int64_t width, NodePtr fill, PadOptions options);

template <typename T, typename A>
Mapped<T, A> MapWithTexts(std::string_view name, const A& argument,
                          std::initializer_list<std::string_view> texts) {
  return Mapped<T, A>(MakeWithTexts(name, kTypeOf<ArgumentValue<Mapped<T, A>>>,
                                    ArgumentNode(argument), texts));
}

template <typename T, typename... A>
Column<T> MapLists(std::string_view name, const A&... arguments) {
  return Column<T>(MakeOfLists(name, kTypeOf<T>, {ArgumentNode(arguments)...}));
}

}  // namespace internal

// Arithmetic.

template <internal::NumberOrInteger A, internal::NumberOrInteger B>
auto operator+(const A& a, const B& b) {
  return internal::MapAlike("Add", a, b);
}
template <internal::NumberOrInteger A, internal::NumberOrInteger B>
auto operator-(const A& a, const B& b) {
  return internal::MapAlike("Subtract", a, b);
}
template <internal::NumberOrInteger A, internal::NumberOrInteger B>
auto operator*(const A& a, const B& b) {
  return internal::MapAlike("Multiply", a, b);
}
// A number, also for integers. Division by zero gives an infinity or NaN.
template <internal::NumberOrInteger A, internal::NumberOrInteger B>
auto operator/(const A& a, const B& b) {
  return internal::MapNumbers("Divide", a, b);
}
// Has the sign of `b`, as in Python. An integer `b` of zero gives null.
template <internal::NumberOrInteger A, internal::NumberOrInteger B>
auto operator%(const A& a, const B& b) {
  return internal::MapAlike("Modulo", a, b);
}
// The quotient of integers, rounded down. A `b` of zero gives null.
template <internal::ArgumentOf<int64_t> A, internal::ArgumentOf<int64_t> B>
auto FloorDivide(const A& a, const B& b) {
  return internal::MapAlike("FloorDivide", a, b);
}
template <internal::NumberOrInteger A>
auto operator-(const A& x) {
  return internal::MapAlike("Negate", x);
}
template <internal::NumberOrInteger A>
auto Abs(const A& x) {
  return internal::MapAlike("Abs", x);
}
template <internal::NumberOrTime A, internal::SameKind<A> B>
auto Least(const A& a, const B& b) {
  return internal::MapAlike("Least", a, b);
}
template <internal::NumberOrTime A, internal::SameKind<A> B>
auto Greatest(const A& a, const B& b) {
  return internal::MapAlike("Greatest", a, b);
}
// Least(Greatest(x, low), high). Constant bounds must be in order.
template <internal::NumberOrTime A, internal::SameKind<A> B,
          internal::SameKind<A> C>
auto Clip(const A& x, const B& low, const C& high) {
  return internal::MapAlike("Clip", x, low, high);
}

// Maths. These give numbers.

template <internal::NumberOrInteger A>
auto Sqrt(const A& x) {
  return internal::MapNumbers("Sqrt", x);
}
// Log() and the functions below, up to Sigmoid(), use the C library, so their
// last bit can differ between machines.
template <internal::NumberOrInteger A>
auto Log(const A& x) {
  return internal::MapNumbers("Log", x);
}
template <internal::NumberOrInteger A>
auto Log1p(const A& x) {
  return internal::MapNumbers("Log1p", x);
}
template <internal::NumberOrInteger A>
auto Log2(const A& x) {
  return internal::MapNumbers("Log2", x);
}
template <internal::NumberOrInteger A>
auto Log10(const A& x) {
  return internal::MapNumbers("Log10", x);
}
template <internal::NumberOrInteger A>
auto Exp(const A& x) {
  return internal::MapNumbers("Exp", x);
}
template <internal::NumberOrInteger A, internal::NumberOrInteger B>
auto Pow(const A& base, const B& exponent) {
  return internal::MapNumbers("Pow", base, exponent);
}
template <internal::NumberOrInteger A>
auto Sin(const A& x) {
  return internal::MapNumbers("Sin", x);
}
template <internal::NumberOrInteger A>
auto Cos(const A& x) {
  return internal::MapNumbers("Cos", x);
}
template <internal::NumberOrInteger A>
auto Tanh(const A& x) {
  return internal::MapNumbers("Tanh", x);
}
template <internal::NumberOrInteger A>
auto Sigmoid(const A& x) {
  return internal::MapNumbers("Sigmoid", x);
}
template <internal::NumberOrInteger A>
auto Floor(const A& x) {
  return internal::MapNumbers("Floor", x);
}
template <internal::NumberOrInteger A>
auto Ceil(const A& x) {
  return internal::MapNumbers("Ceil", x);
}
// A half goes to the even neighbour.
template <internal::NumberOrInteger A>
auto Round(const A& x) {
  return internal::MapNumbers("Round", x);
}

// Comparisons. Text is ordered by its bytes. With NaN, only != is true.

template <internal::AnyArgument A, internal::SameKind<A> B>
  requires internal::HasColumn<A, B>
auto operator==(const A& a, const B& b) {
  return internal::MapItems<bool>("Equal", a, b);
}
template <internal::AnyArgument A, internal::SameKind<A> B>
  requires internal::HasColumn<A, B>
auto operator!=(const A& a, const B& b) {
  return internal::MapItems<bool>("NotEqual", a, b);
}
template <internal::ArgumentOf<double, int64_t, std::string, absl::Time> A,
          internal::SameKind<A> B>
  requires internal::HasColumn<A, B>
auto operator<(const A& a, const B& b) {
  return internal::MapItems<bool>("Less", a, b);
}
template <internal::ArgumentOf<double, int64_t, std::string, absl::Time> A,
          internal::SameKind<A> B>
  requires internal::HasColumn<A, B>
auto operator<=(const A& a, const B& b) {
  return internal::MapItems<bool>("LessOrEqual", a, b);
}
template <internal::ArgumentOf<double, int64_t, std::string, absl::Time> A,
          internal::SameKind<A> B>
  requires internal::HasColumn<A, B>
auto operator>(const A& a, const B& b) {
  return b < a;
}
template <internal::ArgumentOf<double, int64_t, std::string, absl::Time> A,
          internal::SameKind<A> B>
  requires internal::HasColumn<A, B>
auto operator>=(const A& a, const B& b) {
  return b <= a;
}

// Logic, as in SQL: `false && null` is false, and `true || null` is true.

template <internal::BooleanArgument A, internal::BooleanArgument B>
auto operator&&(const A& a, const B& b) {
  return internal::MapItems<bool>("And", a, b);
}
template <internal::BooleanArgument A, internal::BooleanArgument B>
auto operator||(const A& a, const B& b) {
  return internal::MapItems<bool>("Or", a, b);
}
template <internal::BooleanArgument A>
auto operator!(const A& x) {
  return internal::MapItems<bool>("Not", x);
}

// Selection and nulls.

// Both sides are computed for every row, but only the chosen one's null counts.
template <internal::BooleanArgument C, internal::AnyArgument A,
          internal::SameKind<A> B>
auto Where(const C& condition, const A& if_true, const B& if_false) {
  return internal::MapItems<internal::CommonItem<A, B>>("Where", condition,
                                                        if_true, if_false);
}
// NaN is not null. A null list stays null: see OrEmpty().
template <internal::AnyArgument A, internal::SameKind<A> B>
auto FillNull(const A& x, const B& fill) {
  return internal::MapAlike("FillNull", x, fill);
}
// IsNull() is never null. It looks at a list's items: for the list itself,
// write IsNull(Length(list)).
template <internal::AnyArgument A>
auto IsNull(const A& x) {
  return internal::MapItems<bool>("IsNull", x);
}
template <internal::ArgumentOf<double> A>
auto IsNan(const A& x) {
  return internal::MapItems<bool>("IsNan", x);
}
template <internal::ArgumentOf<double> A>
auto IsFinite(const A& x) {
  return internal::MapItems<bool>("IsFinite", x);
}
// Null in every row.
template <typename T>
Column<T> Null() {
  return Column<T>(internal::MakeNull(internal::kTypeOf<T>));
}

// Conversions. A Boolean is 0 or 1, or "false" or "true".

// Empty text counts as text that cannot be read.
template <internal::ArgumentOf<double, int64_t, bool, std::string> A>
auto ToNumber(const A& x, ParseOptions options = {}) {
  return internal::Mapped<double, A>(internal::MakeConversion(
      internal::ArgumentNode(x), Kind::kNumber, options));
}
// A number loses its fraction.
template <internal::ArgumentOf<double, int64_t, bool, std::string> A>
auto ToInteger(const A& x, ParseOptions options = {}) {
  return internal::Mapped<int64_t, A>(internal::MakeConversion(
      internal::ArgumentNode(x), Kind::kInteger, options));
}
// A number has the fewest digits that read back as the same. A time is in
// ISO 8601, in UTC.
template <internal::AnyArgument A>
auto ToText(const A& x) {
  return internal::Mapped<std::string, A>(
      internal::MakeConversion(internal::ArgumentNode(x), Kind::kText));
}

// Text. A character is a Unicode code point, or a byte that is not UTF-8.

// Lower() and Upper() use the simple mappings of Unicode 14, in every locale,
// and do not normalize. A byte that is not UTF-8 keeps its value.
template <internal::TextArgument A>
auto Lower(const A& text) {
  return internal::MapAlike("Lower", text);
}
template <internal::TextArgument A>
auto Upper(const A& text) {
  return internal::MapAlike("Upper", text);
}
// Without white space at either end.
template <internal::TextArgument A>
auto Strip(const A& text) {
  return internal::MapAlike("Strip", text);
}
// The number of characters.
template <internal::TextArgument A>
auto TextLength(const A& text) {
  return internal::MapItems<int64_t>("TextLength", text);
}
// At most `length` characters. A negative `start` counts from the end.
template <internal::TextArgument A>
auto Substring(const A& text, int64_t start,
               std::optional<int64_t> length = {}) {
  return internal::Mapped<std::string, A>(
      internal::MakeSubstring(internal::ArgumentNode(text), start, length));
}
template <internal::TextArgument A, internal::TextArgument... B>
auto Concat(const A& first, const B&... rest) {
  return internal::MapAlike("Concat", first, rest...);
}
template <internal::TextArgument A, internal::TextArgument B>
auto Contains(const A& text, const B& part) {
  return internal::MapItems<bool>("Contains", text, part);
}
template <internal::TextArgument A, internal::TextArgument B>
auto StartsWith(const A& text, const B& prefix) {
  return internal::MapItems<bool>("StartsWith", text, prefix);
}
template <internal::TextArgument A, internal::TextArgument B>
auto EndsWith(const A& text, const B& suffix) {
  return internal::MapItems<bool>("EndsWith", text, suffix);
}
// Replaces each `part`, which is plain text and not empty.
template <internal::TextArgument A>
auto Replace(const A& text, std::string_view part,
             std::string_view replacement) {
  return internal::MapWithTexts<std::string>("Replace", text,
                                             {part, replacement});
}

// Whether the RE2 `pattern` matches anywhere in the text.
template <internal::TextArgument A>
auto Matches(const A& text, std::string_view pattern) {
  return internal::MapWithTexts<bool>("Matches", text, {pattern});
}
// The first match, or its first group if `pattern` has groups. Null if none.
template <internal::TextArgument A>
auto Extract(const A& text, std::string_view pattern) {
  return internal::MapWithTexts<std::string>("Extract", text, {pattern});
}
// In `rewrite`, \0 is the match, and \1 to \9 are its groups.
template <internal::TextArgument A>
auto ReplaceMatches(const A& text, std::string_view pattern,
                    std::string_view rewrite) {
  return internal::MapWithTexts<std::string>("ReplaceMatches", text,
                                             {pattern, rewrite});
}

// An id below `buckets`: the unsigned XXH3-64 of the text, or of the integer's
// decimal text, modulo `buckets`.
template <internal::ArgumentOf<std::string, int64_t> A>
auto HashBucket(const A& x, int64_t buckets, HashOptions options = {}) {
  return internal::Mapped<int64_t, A>(
      internal::MakeHashBucket(internal::ArgumentNode(x), buckets, options));
}

// Lists.

// One item from each column of values, or all items of each column of lists.
template <typename T>
auto List(const std::vector<Column<T>>& columns) {
  using Items = std::vector<typename internal::Traits<T>::Item>;
  std::vector<internal::NodePtr> inputs;
  inputs.reserve(columns.size());
  for (const Column<T>& column : columns)
    inputs.push_back(column.internal_node());
  return Column<Items>(internal::MakeOfLists("List", internal::kTypeOf<Items>,
                                             std::move(inputs)));
}
template <typename T>
auto List(std::initializer_list<Column<T>> columns) {
  return List(std::vector<Column<T>>(columns));
}

// The number of items, null ones too.
template <typename T>
Column<int64_t> Length(const Column<std::vector<T>>& list) {
  return internal::MapLists<int64_t>("Length", list);
}
// A negative `index` counts from the end. Null if there is no such item.
template <typename T, internal::ArgumentOf<int64_t> I>
  requires internal::Item<internal::ArgumentValue<I>>
Column<T> ItemAt(const Column<std::vector<T>>& list, const I& index) {
  return internal::MapLists<T>("ItemAt", list, index);
}
// An empty list in place of a null one.
template <typename T>
auto OrEmpty(const Column<std::vector<T>>& list) {
  return internal::MapLists<std::vector<T>>("OrEmpty", list);
}
// The first of each value, in order, without null items.
template <typename T>
auto Distinct(const Column<std::vector<T>>& list) {
  return internal::MapLists<std::vector<T>>("Distinct", list);
}
// Appends `fill`, or zero, false or empty text, up to `width` items. `width` is
// at most 65,536.
template <typename T, internal::AnyArgument F = T>
  requires(std::convertible_to<F, Column<T>> && internal::SameKind<F, T>)
auto Pad(const Column<std::vector<T>>& list, int64_t width, const F& fill = {},
         PadOptions options = {}) {
  return Column<std::vector<T>>(internal::MakePad(
      list.internal_node(), width, internal::ArgumentNode(fill), options));
}

// These skip null items. Of no items, the sum is 0 and the others are null.
template <internal::NumberOrInteger T>
Column<T> ListSum(const Column<std::vector<T>>& list) {
  return internal::MapLists<T>("ListSum", list);
}
template <internal::NumberOrInteger T>
Column<double> ListMean(const Column<std::vector<T>>& list) {
  return internal::MapLists<double>("ListMean", ToNumber(list));
}
template <internal::NumberOrInteger T>
Column<T> ListMin(const Column<std::vector<T>>& list) {
  return internal::MapLists<T>("ListMin", list);
}
template <internal::NumberOrInteger T>
Column<T> ListMax(const Column<std::vector<T>>& list) {
  return internal::MapLists<T>("ListMax", list);
}

// The words between runs of white space.
Column<std::vector<std::string>> Split(const Column<std::string>& text);
// The parts between separators, empty ones too. Empty text has none.
Column<std::vector<std::string>> Split(const Column<std::string>& text,
                                       std::string_view separator);

// These three skip null items.
Column<std::string> Join(const Column<std::vector<std::string>>& list,
                         std::string_view separator);
// Runs of tokens, joined, in order of start and then of length.
Column<std::vector<std::string>> NGrams(
    const Column<std::vector<std::string>>& tokens,
    const NGramOptions& options);
// The distinct n-grams.
Column<std::vector<std::string>> BagOfWords(
    const Column<std::vector<std::string>>& tokens,
    const NGramOptions& options = {});

// `width` numbers: 1 at each id and 0 elsewhere. A negative id, which stands
// for an unseen token, sets none, and one from `width` up is an error. Without
// a `width`, the ids must have a known range, as those of a vocabulary, of
// buckets and of hashes do.
//
// The range is also known for ToInteger() of a Boolean, and for % or Clip() of
// integers with constants. Where(), FillNull(), List(), ItemAt(), OrEmpty(),
// Pad() and Distinct() pass it on. `width` is at most 65,536, and MultiHot()
// skips null items.
Column<std::vector<double>> OneHot(const Column<int64_t>& id,
                                   std::optional<int64_t> width = {});
Column<std::vector<double>> MultiHot(const Column<std::vector<int64_t>>& ids,
                                     std::optional<int64_t> width = {});

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_MAPPERS_H_
