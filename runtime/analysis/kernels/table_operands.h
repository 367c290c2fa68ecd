// What the kernels over tables share.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TABLE_OPERANDS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TABLE_OPERANDS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/table_index.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The operand's table if it is one with that many arrays, or else null.
inline const Frame* TableOf(const Operand& operand, size_t arrays) {
  return !operand.type && operand.constant && operand.constant->size() == arrays
             ? operand.constant
             : nullptr;
}

// Returns the operand's table if it has two arrays, and the values of `keys`
// can be looked up in the first. Otherwise it returns null.
inline const Frame* KeyedTableOf(const Operand& operand, const Operand& keys) {
  const Frame* table = TableOf(operand, 2);
  if (!table || !keys.type) return nullptr;
  const Array& first = table->front();
  return TableIndex::CanIndex(first) && first.type().kind == keys.type->kind &&
                 !table->back().type().list
             ? table
             : nullptr;
}

inline bool HoldsNumbers(Type type) {
  return type.kind == Kind::kNumber || type.kind == Kind::kInteger;
}

// Reads one value of an array of numbers or integers as a double.
inline double NumberAt(const Array& array, size_t index) {
  return array.type().kind == Kind::kNumber
             ? array.numbers()[index]
             : static_cast<double>(array.integers()[index]);
}

// Fails unless each list that is not null has `length` items.
inline absl::Status CheckLengths(const Cells& lists, size_t length) {
  for (size_t row = 0; row < lists.rows; ++row) {
    const size_t items = lists.End(row) - lists.Begin(row);
    if (items != length && lists.HasRow(row)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "a list has a length of ", items, ", but needs ", length));
    }
  }
  return absl::OkStatus();
}

// The T that a kernel keeps in `out` between batches.
template <typename T>
T& StateIn(Buffer& out) {
  if (!out.state) out.state = std::make_shared<T>();
  return *static_cast<T*>(out.state.get());
}

// Gives `out` flags of its own, with the nulls that it has so far.
inline uint8_t* OwnPresent(Buffer& out) {
  const uint8_t* inherited = out.cells.present;
  uint8_t* present = out.Present();
  if (inherited) {
    std::memcpy(present, inherited, out.cells.size);
  } else {
    std::memset(present, 1, out.cells.size);
  }
  return present;
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TABLE_OPERANDS_H_
