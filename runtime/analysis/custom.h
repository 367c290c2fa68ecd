// Analyzers of your own.
//
//   class LongestText {
//    public:
//     std::string Name() const { return "LongestText"; }
//     std::string Parameters() const { return ""; }
//     void Add(std::string_view text) {
//       if (text.size() > longest_.size()) longest_ = text;
//     }
//     void Merge(const LongestText& later) { Add(later.longest_); }
//     std::string Save() const { return longest_; }
//     bool Load(std::string_view bytes) {
//       longest_ = bytes;
//       return true;
//     }
//     std::optional<std::string> Result() const { return longest_; }
//
//    private:
//     std::string longest_;
//   };
//
//   out.Keep("longest", Analyze(LongestText(), in.Text("title")));

#ifndef PENSTOCK_RUNTIME_ANALYSIS_CUSTOM_H_
#define PENSTOCK_RUNTIME_ANALYSIS_CUSTOM_H_

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace internal::analyzers {

// How a value of a column of T is passed to Add().
template <typename T>
struct Argument {
  using Type =
      std::conditional_t<std::same_as<T, std::string>, std::string_view, T>;

  static Type Read(const Array& array, size_t index) {
    if constexpr (std::same_as<T, std::string>) {
      return array.Text(index);
    } else if constexpr (std::same_as<T, double>) {
      return array.numbers()[index];
    } else if constexpr (std::same_as<T, absl::Time>) {
      return array.Time(index);
    } else {
      return static_cast<T>(array.integers()[index]);
    }
  }

  static void Write(const T& value, Array& array) {
    if constexpr (std::same_as<T, std::string>) {
      array.AddText(value);
    } else if constexpr (std::same_as<T, double>) {
      array.AddNumber(value);
    } else if constexpr (std::same_as<T, absl::Time>) {
      array.AddTime(value);
    } else {
      array.AddInteger(value);
    }
  }
};

template <typename T>
struct Argument<std::vector<T>> {
  using Type = std::vector<typename Argument<T>::Type>;

  static Type Read(const Array& array, size_t row) {
    Type items;
    items.reserve(array.End(row) - array.Begin(row));
    for (size_t i = array.Begin(row); i < array.End(row); ++i)
      items.push_back(Argument<T>::Read(array, i));
    return items;
  }

  static void Write(const std::vector<T>& items, Array& array) {
    for (const T& item : items) Argument<T>::Write(item, array);
    array.EndList();
  }
};

class Custom {
 public:
  virtual ~Custom() = default;

  virtual std::unique_ptr<Custom> Clone() const = 0;
  virtual void Add(const Frame& columns, size_t row) = 0;
  virtual void Merge(const Custom& later) = 0;
  virtual std::string Save() const = 0;
  virtual bool Load(std::string_view bytes) = 0;
  // Adds a row to `array`, or none if there is no result.
  virtual void Result(Array& array) const = 0;
};

template <typename A>
using ResultOf =
    typename decltype(std::declval<const A&>().Result())::value_type;

template <typename A, typename... T>
class CustomOf final : public Custom {
 public:
  explicit CustomOf(A analyzer) : analyzer_(std::move(analyzer)) {}

  std::unique_ptr<Custom> Clone() const override {
    return std::make_unique<CustomOf>(analyzer_);
  }
  void Add(const Frame& columns, size_t row) override {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      analyzer_.Add(Argument<T>::Read(columns[kIndex], row)...);
    }(std::index_sequence_for<T...>());
  }
  void Merge(const Custom& later) override {
    analyzer_.Merge(static_cast<const CustomOf&>(later).analyzer_);
  }
  std::string Save() const override { return analyzer_.Save(); }
  bool Load(std::string_view bytes) override { return analyzer_.Load(bytes); }
  void Result(Array& array) const override {
    if (const auto result = analyzer_.Result())
      Argument<ResultOf<A>>::Write(*result, array);
  }

 private:
  A analyzer_;
};

// Tells one class from another. The name is the same in every program that is
// built from the same code, as the tasks of a sharded fit need, but local
// classes can share it. The address is unique, but only within one process.
struct ClassIdentity {
  std::string_view name;
  const void* address;
};

template <typename A>
ClassIdentity IdentityOf() {
  static char tag;
  return {std::source_location::current().function_name(), &tag};
}

NodePtr MakeCustom(ClassIdentity identity, const std::string& name,
                   const std::string& parameters, Type type,
                   std::vector<NodePtr> inputs,
                   std::shared_ptr<const Custom> empty);

}  // namespace internal::analyzers

// A copyable class that holds a partial result over columns of T...
template <typename A, typename... T>
concept CustomAnalyzer =
    std::copy_constructible<A> &&
    requires(A analyzer, const A& other, std::string_view bytes,
             typename internal::analyzers::Argument<T>::Type... values) {
      // The name appears in plans and messages. Analyzers of one class that
      // agree in both are taken to be the same, so the parameters must have
      // every setting.
      { other.Name() } -> std::convertible_to<std::string>;
      { other.Parameters() } -> std::convertible_to<std::string>;
      // Takes a row, unless it has a null or NaN anywhere. Text comes as a
      // std::string_view that lasts for the call, and a list as a std::vector.
      analyzer.Add(values...);
      // Takes in the rows that come next.
      analyzer.Merge(other);
      // These carry a partial result between the tasks of a sharded fit. Load()
      // is called on an empty analyzer, and gives false for bad bytes.
      { other.Save() } -> std::convertible_to<std::string>;
      { analyzer.Load(bytes) } -> std::same_as<bool>;
      // The result is a std::optional of any column type. An empty one gives
      // null and a warning.
      {
        other.Result()
      } -> std::same_as<std::optional<internal::analyzers::ResultOf<A>>>;
    };

// `empty` has seen no rows. Each chunk of the data gets a copy, on any thread.
// None of its methods may throw.
//
// Two classes may share a Name(), unless their C++ names are equal too: then
// planning fails. The cache cannot see your code, so the analyzer's phase reads
// every dataset in each fit.
template <typename A, typename... T>
  requires(sizeof...(T) > 0 && CustomAnalyzer<A, T...>)
auto Analyze(const A& empty, const Column<T>&... columns) {
  namespace a = internal::analyzers;
  return Column<a::ResultOf<A>>(a::MakeCustom(
      a::IdentityOf<A>(), empty.Name(), empty.Parameters(),
      internal::kTypeOf<a::ResultOf<A>>, {columns.internal_node()...},
      std::make_shared<a::CustomOf<A, T...>>(empty)));
}

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_CUSTOM_H_
