// The handles that a preprocessing function works with.
//
//   void Preprocess(Inputs& in, Outputs& out) {
//     auto x = in.Number("x");
//     auto shifted = x - Min(x);
//     out.Add("scaled", shifted / Max(shifted));
//   }
//
// The function only records a graph. Handles are immutable and cheap to copy.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_COLUMNS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_COLUMNS_H_

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {

// What to make of a clock reading that a change of the clock skips or repeats.
// Stored files hold these codes.
enum class ClockChange : uint8_t {
  kError = 0,
  kNull = 1,
  kEarlier = 2,
  kLater = 3
};

// A time is an instant in the years 0 to 10000, kept to the microsecond. A date
// is the first instant of its day. Empty text, "NaT", "nan" and the null
// markers are null. These spellings need no format:
// - The date: 2024-01-31, 2024/1/31, 2024.01.31, 20240131, 31 Jan 2024,
//   31-Jan-2024, January 31, 2024; and 31.01.2024 or 1/31/2024, with '.', '/'
//   or '-'.
// - Then a clock, after 'T' or a space: 18:30, 18:30:05.25, 183005, 6:30 PM.
// - Then an offset: Z, UTC, GMT, +05:30, -0800, +01. Names such as EST are not
//   read.
struct TimeOptions {
  // How text is written, such as "%d.%m.%y %H:%M". By default it is ISO 8601 or
  // another usual spelling, such as 31.01.2024 or 1/31/2024 6:30 PM. A year of
  // two digits needs a format. It has these fields of strptime: %Y %y %m %b %B
  // %d %e %j %a %A %H %I %p %M %S %z %F %T %%, and %f for the digits of a
  // fraction. Names are English, and %y is from 1969 to 2068.
  std::string format;
  // The zone of the values that have none of their own, and the default zone of
  // calendar fields. It is a name such as "Europe/Berlin" or "UTC", or an
  // offset such as "+05:30". Without it, such values count as UTC, and are an
  // error if the function uses them in another zone. That includes comparing or
  // combining them with a column whose zone is not UTC. Stored dates and
  // Spark's 96-bit timestamps have no zone of their own. The fit reads the
  // machine's zone data, or that in TZDIR.
  std::string zone;
  // When clocks jump from 02:00 to 03:00, the earlier 02:30 is 01:30, and the
  // later is 03:30. A skipped reading is an error by default, since it suggests
  // a wrong zone; Python gives the later.
  ClockChange skipped = ClockChange::kError;
  ClockChange repeated = ClockChange::kEarlier;
  // Whether a value that is no time, such as "0000-00-00", is null and not an
  // error. An ambiguous value is an error all the same.
  bool invalid_is_null = false;
};

namespace internal {

struct Node;
using NodePtr = std::shared_ptr<const Node>;

NodePtr MakeInput(std::string_view name, Type type,
                  std::string parameters = {});
NodePtr MakeTimeInput(std::string_view name, Type type,
                      const TimeOptions& options);
NodePtr MakeLiteral(double value);
NodePtr MakeLiteral(int64_t value);
NodePtr MakeLiteral(bool value);
NodePtr MakeLiteral(std::string_view value);
NodePtr MakeLiteral(absl::Time value);

struct Named {
  std::string name;
  NodePtr node;
};

// The conditions that choose rows. Each drops the rows in which it is true.
struct RowRules {
  std::vector<NodePtr> drops;
  // The condition of a part drops the rows of all other parts.
  std::vector<Named> parts;
};

// Whether a C++ value can stand for a column of T.
template <typename V, typename T>
concept LiteralOf =
    (std::same_as<T, bool> && std::same_as<V, bool>) ||
    (std::same_as<T, absl::Time> && std::same_as<V, absl::Time>) ||
    (std::same_as<T, int64_t> && std::integral<V> && !std::same_as<V, bool>) ||
    (std::same_as<T, double> && std::is_arithmetic_v<V> &&
     !std::same_as<V, bool>) ||
    (std::same_as<T, std::string> && std::convertible_to<V, std::string_view>);

}  // namespace internal

// A value of T for each row. A literal, or a statistic such as Mean(x), is a
// column that has the same value in every row.
template <typename T>
class Column {
 public:
  template <internal::LiteralOf<T> V>
  Column(const V& value)  // NOLINT(google-explicit-constructor)
      : node_(internal::MakeLiteral(
            std::conditional_t<std::same_as<T, std::string>, std::string_view,
                               T>(value))) {}

  // For Penstock's own use.
  explicit Column(internal::NodePtr node) : node_(std::move(node)) {}
  const internal::NodePtr& internal_node() const { return node_; }

 private:
  internal::NodePtr node_;
};

// A result with many rows, such as a vocabulary, that mappers look values up
// in. `Layout` says which arrays it has; tables.h lists the layouts.
template <typename Layout>
class Table {
 public:
  // For Penstock's own use.
  explicit Table(internal::NodePtr node) : node_(std::move(node)) {}
  const internal::NodePtr& internal_node() const { return node_; }

 private:
  internal::NodePtr node_;
};

// The columns of the data, by name. Only those that an output needs are read.
class Inputs {
 public:
  template <typename T>
  Column<T> Get(std::string_view name) const {
    return Column<T>(internal::MakeInput(name, internal::kTypeOf<T>));
  }

  Column<double> Number(std::string_view name) const {
    return Get<double>(name);
  }
  Column<int64_t> Integer(std::string_view name) const {
    return Get<int64_t>(name);
  }
  Column<bool> Boolean(std::string_view name) const { return Get<bool>(name); }
  Column<std::string> Text(std::string_view name) const {
    return Get<std::string>(name);
  }
  // Reads dates, timestamps or their text. times.h has what to do with them.
  Column<absl::Time> Time(std::string_view name,
                          const TimeOptions& options = {}) const {
    return Column<absl::Time>(
        internal::MakeTimeInput(name, {Kind::kTime}, options));
  }
  Column<std::vector<double>> Numbers(std::string_view name) const {
    return Get<std::vector<double>>(name);
  }
  Column<std::vector<int64_t>> Integers(std::string_view name) const {
    return Get<std::vector<int64_t>>(name);
  }
  Column<std::vector<std::string>> Texts(std::string_view name) const {
    return Get<std::vector<std::string>>(name);
  }
  Column<std::vector<absl::Time>> Times(std::string_view name,
                                        const TimeOptions& options = {}) const {
    return Column<std::vector<absl::Time>>(
        internal::MakeTimeInput(name, {Kind::kTime, true}, options));
  }
};

struct SplitPart {
  std::string name;
  // The fraction of all keys that it gets.
  double share = 0;
};

class Outputs {
 public:
  // A column of the transformed data.
  template <typename T>
  void Add(std::string name, const Column<T>& column) {
    columns_.push_back({std::move(name), column.internal_node()});
  }

  // Stores a statistic or a table in the fitted transform, to be read with
  // FittedTransform::Kept().
  template <typename T>
  void Keep(std::string name, const Column<T>& statistic) {
    kept_.push_back({std::move(name), statistic.internal_node()});
  }
  template <typename Layout>
  void Keep(std::string name, const Table<Layout>& table) {
    kept_.push_back({std::move(name), table.internal_node()});
  }

  // Drops the rows in which `condition` is true; null drops none. No output or
  // kept value is computed from them, wherever in the function this call is.
  // The condition itself, with its analyzers, sees the rows that earlier calls
  // leave.
  //
  // For example, DropRows(Abs(ZScore(x)) > 3) finds the outliers in one phase,
  // and an output ZScore(x) is fitted without them in the next. No mapper of an
  // output fails on a dropped row, but its cells must be readable as their
  // types. The profile covers all rows, which takes one more scan.
  void DropRows(const Column<bool>& condition) {
    rows_.drops.push_back(condition.internal_node());
  }

  // Gives each row to one of `parts`, by the hash of its key's text. Every
  // analyzer sees only the first part. The shares must add up to 1.
  // FittedTransform::Select() chooses a part to transform.
  //
  // A key's slot is the XXH3-64 of its text, with `seed`, modulo 1,000,000,007,
  // and the parts take consecutive ranges of slots in their order. So the
  // shares are met only as closely as chance allows. An integer is its decimal
  // digits, and null is the empty text. For a key of several columns, use
  // Concat().
  void SplitRows(const Column<std::string>& key,
                 const std::vector<SplitPart>& parts, uint64_t seed = 0);
  void SplitRows(const Column<int64_t>& key,
                 const std::vector<SplitPart>& parts, uint64_t seed = 0);

 private:
  friend class Plan;

  std::vector<internal::Named> columns_;
  std::vector<internal::Named> kept_;
  internal::RowRules rows_;
};

using Function = std::function<void(Inputs&, Outputs&)>;

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_COLUMNS_H_
