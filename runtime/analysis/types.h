// The types of columns.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TYPES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TYPES_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/time/time.h"

namespace penstock::analysis {

namespace internal {
struct Conventions;
}  // namespace internal

// In C++: double, int64_t, bool, std::string and absl::Time, which is kept to
// the microsecond. Stored files hold these codes.
enum class Kind : uint8_t {
  kNumber = 0,
  kInteger = 1,
  kBoolean = 2,
  kText = 3,
  kTime = 4
};

// A row holds one value, or a list of them (std::vector in C++). A row and an
// item of a list can each be null.
struct Type {
  Kind kind = Kind::kNumber;
  bool list = false;

  friend bool operator==(const Type&, const Type&) = default;
};

// Such as "number" or "list of text".
std::string ToString(Type type);

// What is known of a column beyond its type.
struct Shape {
  // The length of every list that is not null.
  std::optional<int64_t> width;
  // The bounds of ids, both included.
  std::optional<int64_t> min_id;
  std::optional<int64_t> max_id;

  friend bool operator==(const Shape&, const Shape&) = default;
};

// An input or an output of a transform.
struct Field {
  std::string name;
  Type type;
  Shape shape;
  // Set by ColumnsOf() for a column with no values, whose type says nothing.
  bool blank = false;
  // For Penstock's own use. An input of a fitted transform tells its reader how
  // the training data was read.
  std::shared_ptr<const internal::Conventions> internal_conventions;
  // Set by ColumnsOf() for a column that Inputs::Time() can read. It is of
  // times, or of text in which every value spells one.
  bool holds_times = false;
  // For Penstock's own use. The encoded TimeOptions of an input.
  std::string internal_options;
  // For Penstock's own use. It asks a reader for the column's Arrow arrays.
  bool internal_as_stored = false;

  friend bool operator==(const Field& a, const Field& b) {
    return a.name == b.name && a.type == b.type && a.shape == b.shape &&
           a.blank == b.blank && a.holds_times == b.holds_times;
  }
};

namespace internal {

template <typename T>
concept Item = std::is_same_v<T, double> || std::is_same_v<T, int64_t> ||
               std::is_same_v<T, bool> || std::is_same_v<T, std::string> ||
               std::is_same_v<T, absl::Time>;

template <typename T>
struct Traits;

template <Item T>
struct Traits<T> {
  using Item = T;
  // A column of this form with other items.
  template <typename U>
  using With = U;
  static constexpr Type kType = {std::is_same_v<T, double>    ? Kind::kNumber
                                 : std::is_same_v<T, int64_t> ? Kind::kInteger
                                 : std::is_same_v<T, bool>    ? Kind::kBoolean
                                 : std::is_same_v<T, absl::Time> ? Kind::kTime
                                                                 : Kind::kText};
};

template <Item T>
struct Traits<std::vector<T>> {
  using Item = T;
  template <typename U>
  using With = std::vector<U>;
  static constexpr Type kType = {Traits<T>::kType.kind, true};
};

template <typename T>
inline constexpr Type kTypeOf = Traits<T>::kType;

}  // namespace internal
}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TYPES_H_
