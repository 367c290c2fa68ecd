// Applies a fitted transform to single rows, as a server does. It links no
// Arrow, and its results equal those of batches to the bit.
//
//   // Once. Threads share these.
//   auto fare = RowInput<double>::Find(fitted, "fare").value();
//   auto scaled = RowOutput<double>::Find(fitted, "scaled").value();
//
//   Row row(fitted);  // Once in each thread.
//   row.Set(fare, 12.5);
//   row.Set("city", "Lima");
//   if (absl::Status status = row.Run(); !status.ok()) return status;
//   std::optional<double> result = row.Get(scaled).value();
//
// A Row treats values as the fit did: a null marker such as -999 is null, and a
// number for a float32 column is rounded. For an id that is stored as a number
// and read as text, give its digits. An unsigned integer of 64 bits is not
// taken.
//
// To reload a transform, make new handles and rows. Run() and Get() fail for a
// handle of another transform.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ROW_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ROW_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/runtime/analysis/fitted_transform.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace internal {

struct Cells;

enum class Side { kInput, kOutput };

absl::StatusOr<size_t> FindField(const FittedTransform& fitted, Side side,
                                 std::string_view name, Type type);

// One row of an output, as in Cells.
struct RowCells {
  const void* data = nullptr;
  size_t size = 0;
  const uint8_t* present = nullptr;
  const int32_t* codes = nullptr;
  bool null = false;
};

template <typename T>
using ItemView =
    std::conditional_t<std::same_as<T, std::string>, std::string_view, T>;

// Given<V>::Column is the type of column that a C++ value is a row of.
template <typename V>
struct Given {};
template <>
struct Given<bool> {
  using Column = bool;
};
template <>
struct Given<absl::Time> {
  using Column = absl::Time;
};
template <std::floating_point V>
struct Given<V> {
  using Column = double;
};
template <std::integral V>
  requires(!std::same_as<V, char> && (std::is_signed_v<V> || sizeof(V) < 8))
struct Given<V> {
  using Column = int64_t;
};
template <std::convertible_to<std::string_view> V>
  requires(!std::is_null_pointer_v<V>)
struct Given<V> {
  using Column = std::string;
};
template <typename V>
struct Given<std::optional<V>> : Given<V> {};
template <std::ranges::range V>
  requires(!std::convertible_to<V, std::string_view> &&
           Item<typename Given<std::ranges::range_value_t<V>>::Column>)
struct Given<V> {
  using Column =
      std::vector<typename Given<std::ranges::range_value_t<V>>::Column>;
};

template <typename V>
concept RowValue = requires { typename Given<V>::Column; };

constexpr bool Takes(Type input, Type given) {
  return input == given ||
         (input == Type{Kind::kNumber, given.list} &&
          given.kind == Kind::kInteger) ||
         (input == Type{Kind::kTime, given.list} && given.kind == Kind::kText);
}

template <typename V, typename T>
concept RowValueFor =
    RowValue<V> && Takes(kTypeOf<T>, kTypeOf<typename Given<V>::Column>);

}  // namespace internal

// An input or an output of one transform, which it keeps alive. Immutable.
template <typename T, internal::Side kSide>
class RowHandle {
 public:
  // Fails if there is no such column, or it is not of T.
  static absl::StatusOr<RowHandle> Find(const FittedTransform& fitted,
                                        std::string_view name) {
    const absl::StatusOr<size_t> index =
        internal::FindField(fitted, kSide, name, internal::kTypeOf<T>);
    if (!index.ok()) return index.status();
    return RowHandle(fitted, *index);
  }

 private:
  friend class Row;

  RowHandle(FittedTransform fitted, size_t index)
      : fitted_(std::move(fitted)), index_(index) {}

  FittedTransform fitted_;
  size_t index_;
};

template <typename T>
using RowInput = RowHandle<T, internal::Side::kInput>;
template <typename T>
using RowOutput = RowHandle<T, internal::Side::kOutput>;

// The items of a list that a Row gave.
template <typename T>
class ListView {
 public:
  size_t size() const { return cells_.size; }

  // Nothing for a null item.
  std::optional<internal::ItemView<T>> operator[](size_t index) const {
    if (cells_.present && !cells_.present[index]) return std::nullopt;
    if constexpr (std::same_as<T, absl::Time>) {
      return absl::FromUnixMicros(
          static_cast<const int64_t*>(cells_.data)[index]);
    } else {
      using Stored = std::conditional_t<std::same_as<T, bool>, uint8_t,
                                        internal::ItemView<T>>;
      return static_cast<const Stored*>(
          cells_.data)[cells_.codes ? cells_.codes[index] : index];
    }
  }

  // All items, to hand to a model. Nothing if one of them is null.
  std::optional<std::span<const T>> Dense() const
    requires(std::same_as<T, double> || std::same_as<T, int64_t>)
  {
    for (size_t i = 0; cells_.present && i < size(); ++i) {
      if (!cells_.present[i]) return std::nullopt;
    }
    return std::span(static_cast<const T*>(cells_.data), size());
  }

 private:
  friend class Row;

  explicit ListView(const internal::RowCells& cells) : cells_(cells) {}

  internal::RowCells cells_;
};

// One thread's memory for serving. It allocates only to hold longer text or
// lists than it has held before, and to report an error.
class Row {
 public:
  // What Get() gives for a column of T, or nothing for null. Text and lists are
  // views, valid until the next call that is not Get().
  template <typename T>
  using Value = std::optional<std::conditional_t<
      internal::kTypeOf<T>.list, ListView<typename internal::Traits<T>::Item>,
      internal::ItemView<T>>>;

  explicit Row(FittedTransform fitted);
  Row(Row&&) noexcept;
  Row& operator=(Row&&) noexcept;
  ~Row();

  // Copies a number, an integer, a Boolean, text, a time or a range of them. A
  // std::optional of any of these may be null. An integer serves as a number,
  // and text as a time. Run() reports mistakes.
  template <typename T, internal::RowValueFor<T> V>
  void Set(const RowInput<T>& input, const V& value) {
    if (Accept(input.fitted_)) Store<T>(input.index_, value);
  }
  template <typename T>
  void SetNull(const RowInput<T>& input) {
    if (Accept(input.fitted_)) StoreNull(input.index_);
  }

  // Sets an input by its name. As in a batch, a column that the transform does
  // not read is ignored.
  template <internal::RowValue V>
  void Set(std::string_view name, const V& value) {
    constexpr Type kGiven =
        internal::kTypeOf<typename internal::Given<V>::Column>;
    using Numbers =
        std::conditional_t<kGiven.list, std::vector<double>, double>;
    for (const size_t input : InputsFor(name, kGiven)) {
      if constexpr (kGiven.kind == Kind::kInteger) {
        if (fitted_.inputs()[input].type != kGiven) {
          Store<Numbers>(input, value);
          continue;
        }
      }
      if constexpr (kGiven.kind == Kind::kText) {
        if (fitted_.inputs()[input].type != kGiven) {
          Store<std::conditional_t<kGiven.list, std::vector<absl::Time>,
                                   absl::Time>>(input, value);
          continue;
        }
      }
      Store<typename internal::Given<V>::Column>(input, value);
    }
  }
  void SetNull(std::string_view name);

  // Fails unless every input was set since the last Run() or Clear(), so that
  // no row gets a value of an earlier one.
  absl::Status Run();
  // Whether the last Run() succeeded and dropped the row, so that there are no
  // results to get. Selection::all_rows makes a transform that drops none.
  bool dropped() const;
  // Forgets what was set, as for a request that is given up half way.
  void Clear();

  // Fails unless the last call that is not Get() was a Run() that succeeded,
  // and did not drop the row.
  template <typename T>
  absl::StatusOr<Value<T>> Get(const RowOutput<T>& output) const {
    return Load<T>(output.fitted_, output.index_);
  }
  template <typename T>
  absl::StatusOr<Value<T>> Get(std::string_view name) const {
    const absl::StatusOr<size_t> index = OutputFor(name, internal::kTypeOf<T>);
    if (!index.ok()) return index.status();
    return Load<T>(fitted_, *index);
  }

 private:
  friend class FloatColumns;

  struct State;

  // In these, T is the type of the input's column.
  template <typename T, typename V>
  void Store(size_t input, const std::optional<V>& value) {
    if constexpr (std::is_arithmetic_v<V>) {
      // Nulls come at random, and a branch on them would often be mispredicted.
      Store<T>(input, value.value_or(V{}));
      inputs_[input].present = value.has_value();
    } else {
      value ? Store<T>(input, *value) : StoreNull(input);
    }
  }
  template <typename T, typename V>
  void Store(size_t input, const V& value) {
    inputs_[input].set = true;
    if constexpr (internal::kTypeOf<T>.list) {
      BeginList(input);
      for (const std::ranges::range_value_t<V>& item : value)
        AddItem<typename internal::Traits<T>::Item>(input, item);
    } else if constexpr (std::same_as<T, std::string>) {
      StoreText(input, value);
    } else if constexpr (std::same_as<T, absl::Time>) {
      Store<int64_t>(input, TimeCell(input, value));
    } else {
      inputs_[input].Put(CellOf<T>(value));
    }
  }
  template <typename T, typename V>
  void AddItem(size_t input, const std::optional<V>& item) {
    item ? AddItem<T>(input, *item) : AddNull(input);
  }
  template <typename T, typename V>
  void AddItem(size_t input, const V& item) {
    if constexpr (std::same_as<T, absl::Time>) {
      AddItem<int64_t>(input, TimeCell(input, item));
    } else {
      Add(input, CellOf<T>(item));
    }
  }
  template <typename T, typename V>
  static auto CellOf(const V& item) {
    return static_cast<internal::ItemView<T>>(item);
  }

  template <typename T>
  [[gnu::always_inline]] absl::StatusOr<Value<T>> Load(
      const FittedTransform& owner, size_t output) const {
    if (!has_results_ || !Owns(owner)) [[unlikely]]
      return WhyUnread(owner);
    using Items = ListView<typename internal::Traits<T>::Item>;
    if constexpr (internal::kTypeOf<T>.list) {
      const internal::RowCells cells = ReadList(output);
      return cells.null ? Value<T>() : Value<T>(Items(cells));
    } else {
      const internal::Register& result = *outputs_[output];
      return Items({&result.value, 1, &result.present})[0];
    }
  }

  bool Owns(const FittedTransform& owner) const {
    return &owner.internal_fitted() == &fitted_.internal_fitted();
  }
  bool Accept(const FittedTransform& owner) {
    has_results_ = false;
    if (Owns(owner)) [[likely]]
      return true;
    NoteForeignHandle();
    return false;
  }
  void NoteForeignHandle();
  std::span<const size_t> InputsFor(std::string_view name, Type given);
  absl::StatusOr<size_t> OutputFor(std::string_view name, Type type) const;
  void StoreNull(size_t input);
  void StoreText(size_t input, std::string_view text);
  // These give nothing for null, or after noting a mistake.
  std::optional<int64_t> TimeCell(size_t input, absl::Time time);
  std::optional<int64_t> TimeCell(size_t input, std::string_view text);
  void BeginList(size_t input);
  void Add(size_t input, double item);
  void Add(size_t input, int64_t item);
  void Add(size_t input, bool item);
  void Add(size_t input, std::string_view item);
  void AddNull(size_t input);
  const internal::Cells& ResultCells(size_t output) const;
  internal::RowCells ReadList(size_t output) const;
  absl::Status WhyUnread(const FittedTransform& owner) const;

  FittedTransform fitted_;
  std::unique_ptr<State> state_;
  // These point into the state. Single values pass through them with no call.
  internal::Register* inputs_;
  const internal::Register* const* outputs_;
  bool has_results_ = false;
};

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ROW_H_
