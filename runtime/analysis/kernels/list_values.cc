// Kernels that give one value for each list.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/expressions.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {
namespace {

constexpr Type kInteger = {Kind::kInteger};

absl::Status RunLength(OperandCells in, Buffer& out) {
  const Cells lists = *in[0];
  auto* lengths = out.Values<int64_t>(lists.rows);
  out.cells.present = lists.list_present;
  for (size_t row = 0; row < lists.rows; ++row)
    lengths[row] = lists.offsets[row + 1] - lists.offsets[row];
  return absl::OkStatus();
}

absl::StatusOr<Kernel> Length(const KernelCall& call) {
  if (call.operands.empty() || !call.operands[0].type ||
      !HasTypes(call, kInteger, {{call.operands[0].type->kind, true}}))
    return BadCall();
  return Kernel{RunLength};
}

template <typename T>
absl::Status RunItemAt(OperandCells in, Buffer& out) {
  const Cells& lists = *in[0];
  const CellReader<T> items(lists);
  T* values = out.Values<T>(lists.rows);
  uint8_t* present = out.Present();
  for (size_t row = 0; row < lists.rows; ++row) {
    const int64_t length = lists.offsets[row + 1] - lists.offsets[row];
    int64_t index = in[1]->values<int64_t>()[row];
    if (index < 0) index += length;
    present[row] = in[1]->Has(row) && index >= 0 && index < length &&
                   lists.Has(lists.offsets[row] + index);
    values[row] = present[row] ? items[lists.offsets[row] + index] : T{};
  }
  return absl::OkStatus();
}

absl::StatusOr<Kernel> ItemAt(const KernelCall& call) {
  const Kind kind = call.type.kind;
  if (!HasTypes(call, {kind}, {{kind, true}, kInteger})) return BadCall();
  Shape shape = call.operands[0].shape;
  shape.width.reset();
  return Kernel{WithCellOf(kind, []<typename T>(T) { return &RunItemAt<T>; }),
                shape};
}

enum class Summary { kSum, kMean, kMin, kMax };

template <Summary kSummary, typename T>
absl::Status RunSummary(OperandCells in, Buffer& out) {
  constexpr bool kAdds =
      kSummary == Summary::kSum || kSummary == Summary::kMean;
  const Cells lists = *in[0];
  T* values = out.Values<T>(lists.rows);
  uint8_t* present = out.Present();
  for (size_t row = 0; row < lists.rows; ++row) {
    // Integers are added in 128 bits, so only the total can overflow.
    std::conditional_t<std::is_integral_v<T> && kAdds, __int128, T> result = 0;
    size_t count = 0;
    for (size_t i = lists.offsets[row]; i < lists.offsets[row + 1]; ++i) {
      if (!lists.Has(i)) continue;
      const T item = lists.values<T>()[i];
      if constexpr (kAdds) {
        result += item;
      } else if (count == 0 || std::isnan(item) ||
                 (kSummary == Summary::kMin ? item < result : item > result)) {
        result = item;
      }
      ++count;
    }
    if (kSummary == Summary::kMean && count > 0)
      result /= static_cast<T>(count);
    values[row] = static_cast<T>(result);
    if (std::is_integral_v<T> && values[row] != result)
      return IntegerOverflow();
    present[row] = kSummary == Summary::kSum ? lists.HasRow(row) : count > 0;
  }
  return absl::OkStatus();
}

template <Summary kSummary>
absl::StatusOr<Kernel> Summarize(const KernelCall& call) {
  if (HasTypes(call, {Kind::kNumber}, {{Kind::kNumber, true}}))
    return Kernel{RunSummary<kSummary, double>};
  if constexpr (kSummary != Summary::kMean) {
    if (HasTypes(call, kInteger, {{Kind::kInteger, true}}))
      return Kernel{RunSummary<kSummary, int64_t>};
  }
  return BadCall();
}

}  // namespace

void AddListValueKernels(KernelRegistry& kernels) {
  kernels["Length"] = Length;
  kernels["ItemAt"] = ItemAt;
  kernels["ListSum"] = Summarize<Summary::kSum>;
  kernels["ListMean"] = Summarize<Summary::kMean>;
  kernels["ListMin"] = Summarize<Summary::kMin>;
  kernels["ListMax"] = Summarize<Summary::kMax>;
}

}  // namespace penstock::analysis::internal
