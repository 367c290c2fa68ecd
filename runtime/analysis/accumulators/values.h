// How accumulators read their columns and give their results.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_VALUES_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_VALUES_H_

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal::analyzers {

inline constexpr char kNoValues[] = "there are no values";

enum class Infinities : uint8_t { kTake, kSkip };

// These return the values that are neither null nor NaN. The result points into
// `cells` or into `scratch`.
std::span<const double> Numbers(const Cells& cells, Kind kind,
                                Infinities infinities, Block& scratch);
std::span<const int64_t> Integers(const Cells& cells, Block& scratch);

// Reads one value of a column of numbers or integers as a double.
inline double NumberAt(const Cells& cells, Kind kind, size_t index) {
  return kind == Kind::kNumber
             ? cells.values<double>()[index]
             : static_cast<double>(cells.values<int64_t>()[index]);
}

absl::Status UnequalLists(size_t first, size_t second);

// Walks two columns side by side, and calls visit(i, j) with the indexes of
// each pair of values in which neither is null. A single value pairs with each
// item of a list in the same row.
template <typename Visit>
absl::Status ForEachPair(const Cells& a, const Cells& b, Visit visit) {
  const bool lists = a.offsets || b.offsets;
  for (size_t row = 0; row < a.rows; ++row) {
    if (!a.HasRow(row) || !b.HasRow(row)) continue;
    if (!lists) {
      visit(row, row);
      continue;
    }
    const size_t in_a = a.End(row) - a.Begin(row);
    const size_t in_b = b.End(row) - b.Begin(row);
    if (a.offsets && b.offsets && in_a != in_b) return UnequalLists(in_a, in_b);
    for (size_t item = 0; item < (a.offsets ? in_a : in_b); ++item) {
      const size_t i = a.offsets ? a.offsets[row] + item : row;
      const size_t j = b.offsets ? b.offsets[row] + item : row;
      if (a.Has(i) && b.Has(j)) visit(i, j);
    }
  }
  return absl::OkStatus();
}

absl::Status BadWeight(double weight);

// Calls visit(i, weight) for each value i of `x` that has a positive weight.
template <typename Visit>
absl::Status ForEachWeighted(const Cells& x, const Cells& weights, Kind kind,
                             Visit visit) {
  absl::Status status;
  const absl::Status paired = ForEachPair(x, weights, [&](size_t i, size_t j) {
    const double weight = NumberAt(weights, kind, j);
    if (weight < 0 || std::isinf(weight)) {
      status.Update(BadWeight(weight));
    } else if (weight > 0) {
      visit(i, weight);
    }
  });
  status.Update(paired);
  return status;
}

// The length that all lists of a column must share.
class Width {
 public:
  explicit Width(size_t limit) : limit_(limit) {}

  // Nothing until there is a list that is not null.
  std::optional<size_t> get() const { return width_; }

  absl::Status Add(const Cells& cells);
  absl::Status Merge(const Width& later);
  void Save(Encoder& out) const;
  void Load(Decoder& in);

 private:
  absl::Status See(size_t length);

  size_t limit_;
  std::optional<size_t> width_;
};

// These save and load structs as their bytes, so a struct must hold only
// numbers and have no padding.
template <typename T>
void PutStructs(const std::vector<T>& values, Encoder& out) {
  static_assert(std::is_trivially_copyable_v<T>);
  out.Put(std::string_view(reinterpret_cast<const char*>(values.data()),
                           values.size() * sizeof(T)));
}

template <typename T>
std::vector<T> GetStructs(Decoder& in) {
  const std::string_view bytes = in.GetText();
  if (bytes.size() % sizeof(T) != 0) in.Fail();
  std::vector<T> values(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

inline void Add(double value, Array& array) { array.AddNumber(value); }
inline void Add(int64_t value, Array& array) { array.AddInteger(value); }

// Moves arrays into a frame. A list in braces would copy them.
template <typename... Arrays>
Frame FrameOf(Arrays... arrays) {
  Frame frame;
  (frame.push_back(std::move(arrays)), ...);
  return frame;
}

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_VALUES_H_
