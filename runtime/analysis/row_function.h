// Mappers of your own.
//
//   // In a header that the programs for fitting and for serving both include:
//   inline const RowFunction kInitial("Initial", 1, [](std::string_view name) {
//     return std::string(name.substr(0, 1));
//   });
//
//   out.Add("initial", kInitial(in.Text("name")));
//
// A fitted transform cannot hold code. It stores the function's name and
// version, and loads only in a program that defines the same.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ROW_FUNCTION_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ROW_FUNCTION_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/custom.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace internal {

// The type of the column that a parameter or a result of type T stands for.
template <typename T>
struct ColumnTypeFor {
  using Type = T;
};
template <>
struct ColumnTypeFor<std::string_view> {
  using Type = std::string;
};
template <typename T>
struct ColumnTypeFor<std::vector<T>> {
  using Type = std::vector<
      std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>>;
};
template <typename T>
struct ColumnTypeFor<std::optional<T>> : ColumnTypeFor<T> {};
template <typename T>
struct ColumnTypeFor<absl::StatusOr<T>> : ColumnTypeFor<T> {};

template <typename T>
using ColumnFor = typename ColumnTypeFor<std::remove_cvref_t<T>>::Type;

template <typename T>
concept StandsForColumn = requires { Traits<ColumnFor<T>>::kType; };

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

// Whether the row is null, or is a list with a null item.
bool HasNull(const Array& array, size_t row);

template <typename P>
P ReadParameter(const Array& array, size_t row) {
  if constexpr (kIsOptional<P>) {
    if (HasNull(array, row)) return std::nullopt;
    return ReadParameter<typename P::value_type>(array, row);
  } else if constexpr (std::is_same_v<P, std::vector<std::string>>) {
    const auto items = analyzers::Argument<P>::Read(array, row);
    return P(items.begin(), items.end());
  } else {
    return P(analyzers::Argument<ColumnFor<P>>::Read(array, row));
  }
}

template <typename R>
absl::Status WriteResult(const R& result, Array& array) {
  if constexpr (std::is_same_v<R, std::string_view>) {
    array.AddText(result);
  } else if constexpr (std::is_same_v<R, std::vector<std::string_view>>) {
    for (const std::string_view item : result) array.AddText(item);
    array.EndList();
  } else {
    analyzers::Argument<R>::Write(result, array);
  }
  return absl::OkStatus();
}
inline absl::Status WriteNull(Array& array) {
  array.type().list ? array.AddNullList() : array.AddNull();
  return absl::OkStatus();
}
template <typename R>
absl::Status WriteResult(const std::optional<R>& result, Array& array) {
  return result ? WriteResult(*result, array) : WriteNull(array);
}
template <typename R>
absl::Status WriteResult(const absl::StatusOr<R>& result, Array& array) {
  return result.ok() ? WriteResult(*result, array) : result.status();
}

// A user's function without its C++ type.
struct RowFunctionCode {
  using Address = void (*)();

  Type result;
  std::vector<Type> parameters;
  Address function;
  // Calls `function` with one row of `arguments`, and adds a row to `results`.
  absl::Status (*call)(Address function, const Frame& arguments, size_t row,
                       Array& results);
};

void DefineRowFunction(const std::string& name, int version,
                       RowFunctionCode code);
NodePtr MakeRowFunctionCall(const std::string& name, int version, Type result,
                            std::vector<NodePtr> arguments);

}  // namespace internal

// A C++ function as a mapper. Its parameters and its result are double,
// int64_t, bool, std::string, std::string_view, absl::Time or a std::vector of
// one of them.
//
// A null argument, or a list with a null item, gives null without a call,
// unless the parameter is a std::optional. NaN is passed on. The result may be
// a std::optional, for null, or an absl::StatusOr, whose error ends the fit or
// the transform. So does an exception.
//
// Threads call the function at once, and several times for one row, so its
// result must depend only on its arguments. Pass settings as literals, which
// the fitted transform stores.
template <typename Pointer>
class RowFunction;

template <typename R, typename... P, bool kNoexcept>
class RowFunction<R (*)(P...) noexcept(kNoexcept)> {
  static_assert(
      internal::StandsForColumn<R> && (internal::StandsForColumn<P> && ...),
      "A row function takes and gives double, int64_t, bool, "
      "std::string, std::string_view, absl::Time or a std::vector of them.");

 public:
  // Defines the function for the rest of the process. Raise `version` whenever
  // its results change. Several versions of one name may be defined, so that
  // older transforms still load. A lambda must capture nothing.
  RowFunction(std::string name, int version, R (*function)(P...))
      : name_(std::move(name)), version_(version) {
    internal::DefineRowFunction(name_, version_,
                                {internal::kTypeOf<internal::ColumnFor<R>>,
                                 {internal::kTypeOf<internal::ColumnFor<P>>...},
                                 reinterpret_cast<Address>(function),
                                 &Call});
  }

  // Each argument is a column, a statistic or a literal.
  Column<internal::ColumnFor<R>> operator()(
      const Column<internal::ColumnFor<P>>&... arguments) const {
    return Column<internal::ColumnFor<R>>(internal::MakeRowFunctionCall(
        name_, version_, internal::kTypeOf<internal::ColumnFor<R>>,
        {arguments.internal_node()...}));
  }

 private:
  using Address = internal::RowFunctionCode::Address;

  static absl::Status Call(Address address, const Frame& arguments, size_t row,
                           Array& results) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      if (((!internal::kIsOptional<std::remove_cvref_t<P>> &&
            internal::HasNull(arguments[kIndex], row)) ||
           ...))
        return internal::WriteNull(results);
      return internal::WriteResult(
          reinterpret_cast<R (*)(P...)>(address)(
              internal::ReadParameter<std::remove_cvref_t<P>>(arguments[kIndex],
                                                              row)...),
          results);
    }(std::index_sequence_for<P...>());
  }

  std::string name_;
  int version_;
};

template <typename F>
RowFunction(std::string, int, F function) -> RowFunction<decltype(+function)>;

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ROW_FUNCTION_H_
