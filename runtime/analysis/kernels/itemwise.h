// Kernels that compute each value from the operands' values at the same place.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_ITEMWISE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_ITEMWISE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

inline constexpr size_t kNoScalar = SIZE_MAX;

// Lets `kernel`, which needs all operands in one form, take any mix of lists
// and single values, and gives it the lists' width. Operand `scalar` is left as
// it is.
Kernel OverItems(const KernelCall& call, Kernel kernel,
                 size_t scalar = kNoScalar);

// Makes null each value of `out` that is null in `operand`.
void AddNullsOf(const Cells& operand, Buffer& out);

// The result of an integer operation that can fail.
struct Exact {
  enum Fault : uint8_t { kNone, kNull, kOverflow };

  int64_t value = 0;
  Fault fault = kNone;
};

template <typename Result>
using CellOfResult = std::conditional_t<
    std::is_same_v<Result, Exact>, int64_t,
    std::conditional_t<std::is_same_v<Result, bool>, uint8_t, Result>>;

// Fills `out` with kFunction of the operands' values, and with null where an
// operand is null.
template <auto kFunction, typename In, size_t kScalar, size_t... kOperand>
absl::Status ItemLoop(OperandCells in, Buffer& out) {
  const CellReader<In> operands[] = {CellReader<In>(*in[kOperand])...};
  In scalar{};
  if constexpr (kScalar != kNoScalar) scalar = operands[kScalar][0];
  const auto compute = [&](size_t i) {
    return kFunction((kOperand == kScalar ? scalar : operands[kOperand][i])...);
  };
  using Result = decltype(compute(0));

  const Cells& model = *in[kScalar == 0 ? 1 : 0];
  const size_t size = model.size;
  auto* __restrict values = out.Like<CellOfResult<Result>>(model);
  for (const size_t operand : {kOperand...}) {
    if (in[operand]->present && in[operand] != &model)
      AddNullsOf(*in[operand], out);
  }
  if constexpr (!std::is_same_v<Result, Exact>) {
    for (size_t i = 0; i < size; ++i) values[i] = compute(i);
  } else {
    unsigned faults = 0;
    for (size_t i = 0; i < size; ++i) {
      const Exact result = compute(i);
      values[i] = result.value;
      faults |= result.fault;
    }
    if (faults == 0) [[likely]]
      return absl::OkStatus();
    // What lies under a null is no fault.
    const Cells before = out.cells;
    uint8_t* present = out.Present();
    for (size_t i = 0; i < size; ++i) {
      const Exact::Fault fault =
          before.Has(i) ? compute(i).fault : Exact::kNull;
      if (fault == Exact::kOverflow) return IntegerOverflow();
      present[i] = fault == Exact::kNone;
    }
  }
  return absl::OkStatus();
}

// Does for one row what ItemLoop does for a batch.
template <auto kFunction, typename In, size_t... kOperand>
bool OneItem(const Register* const* in, Register& out) {
  const auto result = kFunction(in[kOperand]->template Get<In>()...);
  if constexpr (std::is_same_v<decltype(result), const Exact>) {
    if (result.fault != Exact::kNone) return false;
    out.Put(result.value);
  } else {
    out.Put(result);
  }
  out.present = (in[kOperand]->present & ...);
  return true;
}

template <auto kFunction, typename Result, typename In, typename... Rest>
absl::StatusOr<Kernel> ItemKernelFor(const KernelCall& call,
                                     Result (*)(In, Rest...)) {
  if (!HasKinds(call, kKindOfCell<CellOfResult<Result>>,
                {kKindOfCell<In>, kKindOfCell<Rest>...}) ||
      !call.parameters.empty()) {
    return BadCall();
  }
  return [&]<size_t... kOperand>(std::index_sequence<kOperand...>) {
    auto* loop = ItemLoop<kFunction, In, kNoScalar, kOperand...>;
    size_t scalar = kNoScalar;
    if constexpr (sizeof...(Rest) == 1) {
      if (IsScalar(call.operands[1])) {
        loop = ItemLoop<kFunction, In, 1, 0, 1>;
        scalar = 1;
      } else if (IsScalar(call.operands[0])) {
        loop = ItemLoop<kFunction, In, 0, 0, 1>;
        scalar = 0;
      }
    }
    return OverItems(
        call, {.run = loop, .run_one = OneItem<kFunction, In, kOperand...>},
        scalar);
  }(std::index_sequence_for<In, Rest...>());
}

// The kernel of the first function whose types fit the call. A function takes
// cells of one kind, and gives a cell, a bool or an Exact.
template <auto kFunction, auto... kOthers>
absl::StatusOr<Kernel> ItemKernel(const KernelCall& call) {
  absl::StatusOr<Kernel> kernel = ItemKernelFor<kFunction>(call, kFunction);
  if constexpr (sizeof...(kOthers) > 0) {
    if (!kernel.ok()) return ItemKernel<kOthers...>(call);
  }
  return kernel;
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_ITEMWISE_H_
