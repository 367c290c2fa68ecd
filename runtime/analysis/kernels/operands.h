// What the kernels of mappers.h share: checking operands, and reading and
// writing their cells.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_OPERANDS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_OPERANDS_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

using OperandCells = std::span<const Cells* const>;

// The kind whose cells are T.
template <typename T>
inline constexpr Kind kKindOfCell =
    std::is_same_v<T, double>             ? Kind::kNumber
    : std::is_same_v<T, int64_t>          ? Kind::kInteger
    : std::is_same_v<T, std::string_view> ? Kind::kText
                                          : Kind::kBoolean;

// Calls `function` with a cell of this kind.
template <typename F>
auto WithCellOf(Kind kind, F function) {
  if (kind == Kind::kNumber) return function(double{});
  if (kind == Kind::kInteger || kind == Kind::kTime) return function(int64_t{});
  if (kind == Kind::kBoolean) return function(uint8_t{});
  return function(std::string_view{});
}

// Whether the call has exactly these types.
bool HasTypes(const KernelCall& call, Type result,
              std::initializer_list<Type> operands);

// Whether the call has these kinds, and gives lists exactly when one of its
// operands has lists.
bool HasKinds(const KernelCall& call, Kind result,
              const std::vector<Kind>& operands);

// Whether the operand is one value, the same in every row and not null.
bool IsScalar(const Operand& operand);

// The operand's shape, or what its constant shows.
Shape KnownShape(const Operand& operand);

// The bounds of ids that come from either operand.
Shape EitherRange(const Shape& a, const Shape& b);

// Refuses a width that is negative, or too large for a batch.
absl::Status CheckWidth(int64_t width);

absl::Status IntegerOverflow();
absl::Status TooManyItems();

// The values of a column. Unlike Cells, a loop can keep it in registers.
template <typename T>
class CellReader {
 public:
  explicit CellReader(const Cells& cells)
      : values_(cells.values<T>()), codes_(cells.codes) {}

  T operator[](size_t index) const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      if (codes_) return values_[codes_[index]];
    }
    return values_[index];
  }

 private:
  const T* values_;
  const int32_t* codes_;
};

// What a kernel keeps between batches. It always asks for the same T.
template <typename T>
T& KeptState(Buffer& out) {
  if (!out.state) [[unlikely]]
    out.state = std::make_shared<T>();
  return *static_cast<T*>(out.state.get());
}

// Builds lists whose lengths are not known beforehand.
template <typename T>
class ListWriter {
 public:
  ListWriter& Start() {
    values_.clear();
    present_.clear();
    offsets_.assign(1, 0);
    list_present_.clear();
    has_nulls_ = has_null_lists_ = false;
    return *this;
  }
  void Add(T value, bool present = true) {
    values_.push_back(value);
    present_.push_back(present);
    has_nulls_ |= !present;
  }
  void AddFrom(const Cells& cells, size_t index) {
    Add(CellReader<T>(cells)[index], cells.Has(index));
  }
  // Ends a row. For a null list, no items may have been added.
  void EndList(bool present) {
    offsets_.push_back(static_cast<uint32_t>(values_.size()));
    list_present_.push_back(present);
    has_null_lists_ |= !present;
  }
  // `cells` is valid until the next Start().
  absl::Status Finish(Cells& cells) {
    if (values_.size() > INT32_MAX) return TooManyItems();
    values_.reserve(1);  // So that `data` is never null.
    cells = {
        list_present_.size(), values_.size(),
        values_.data(),       has_nulls_ ? present_.data() : nullptr,
        offsets_.data(),      has_null_lists_ ? list_present_.data() : nullptr};
    return absl::OkStatus();
  }

 private:
  std::vector<T> values_;
  std::vector<uint8_t> present_;
  std::vector<uint32_t> offsets_;
  std::vector<uint8_t> list_present_;
  bool has_nulls_ = false;
  bool has_null_lists_ = false;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_OPERANDS_H_
