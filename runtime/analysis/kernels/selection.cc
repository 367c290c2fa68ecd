// Logic, selection and nulls: the kernels for which a null operand need not
// give null.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/kernels/expressions.h"
#include "penstock/runtime/analysis/kernels/itemwise.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {
namespace {

constexpr Kind kBoolean = Kind::kBoolean;

bool Not(uint8_t x) { return !x; }

// `kDecisive` settles the result alone: false for And, true for Or.
template <bool kDecisive>
absl::Status RunLogic(OperandCells in, Buffer& out) {
  const Cells a = *in[0];
  const Cells b = *in[1];
  const auto* x = a.values<uint8_t>();
  const auto* y = b.values<uint8_t>();
  auto* values = out.Like<uint8_t>(a);
  for (size_t i = 0; i < a.size; ++i)
    values[i] = kDecisive ? x[i] | y[i] : x[i] & y[i];
  if (!a.present && !b.present) return absl::OkStatus();
  uint8_t* present = out.Present();
  for (size_t i = 0; i < a.size; ++i) {
    const bool settled =
        (a.Has(i) & (x[i] == kDecisive)) | (b.Has(i) & (y[i] == kDecisive));
    values[i] = settled == kDecisive;
    present[i] = settled | (a.Has(i) & b.Has(i));
  }
  return absl::OkStatus();
}

template <bool kDecisive>
absl::StatusOr<Kernel> Logic(const KernelCall& call) {
  if (!HasKinds(call, kBoolean, {kBoolean, kBoolean})) return BadCall();
  return OverItems(call, {RunLogic<kDecisive>});
}

template <typename T>
void Choose(const uint8_t* first, const Cells& a, const Cells& b,
            T* __restrict values) {
  const CellReader<T> from_a(a);
  const CellReader<T> from_b(b);
  for (size_t i = 0, size = a.size; i < size; ++i) {
    // Both are read, so that there is no branch.
    const T x = from_a[i];
    const T y = from_b[i];
    values[i] = first[i] ? x : y;
  }
}

template <typename T>
absl::Status RunWhere(OperandCells in, Buffer& out) {
  const auto* first = in[0]->values<uint8_t>();
  Choose(first, *in[1], *in[2], out.Like<T>(*in[0]));
  if (!in[1]->present && !in[2]->present) return absl::OkStatus();
  const Cells condition = *in[0];
  const Cells a = *in[1];
  const Cells b = *in[2];
  uint8_t* present = out.Present();
  for (size_t i = 0; i < a.size; ++i) {
    present[i] = condition.Has(i) &
                 ((first[i] & a.Has(i)) | ((first[i] ^ 1) & b.Has(i)));
  }
  return absl::OkStatus();
}

bool WhereOne(const Register* const* in, Register& out) {
  out = *in[in[0]->Get<uint8_t>() ? 1 : 2];
  out.present &= in[0]->present;
  return true;
}

absl::StatusOr<Kernel> Where(const KernelCall& call) {
  const Kind kind = call.type.kind;
  if (!HasKinds(call, kind, {kBoolean, kind, kind})) return BadCall();
  return OverItems(
      call,
      {WithCellOf(kind, []<typename T>(T) { return &RunWhere<T>; }),
       EitherRange(KnownShape(call.operands[1]), KnownShape(call.operands[2])),
       WhereOne});
}

template <typename T>
absl::Status RunFillNull(OperandCells in, Buffer& out) {
  const Cells& x = *in[0];
  const Cells& fill = *in[1];
  if (!x.present) {
    out.cells = x;
    return absl::OkStatus();
  }
  Choose(x.present, x, fill, out.Like<T>(fill));
  if (fill.present) {
    uint8_t* present = out.Present();
    for (size_t i = 0; i < x.size; ++i)
      present[i] = x.present[i] | fill.present[i];
  }
  return absl::OkStatus();
}

// Coded text stays coded: the fill is one more entry of its dictionary.
void FillCodes(const Cells& x, std::string_view fill, Buffer& out) {
  struct Dictionary {
    uint64_t source = 0;
    uint64_t id = 0;
    std::vector<std::string_view> entries;
  };
  auto& [source, id, entries] = KeptState<Dictionary>(out);
  if (source != x.dictionary_id) {
    source = x.dictionary_id;
    id = NewDictionaryId();
    entries.assign(x.values<std::string_view>(),
                   x.values<std::string_view>() + x.dictionary_size);
    entries.push_back(fill);
  }
  int32_t* __restrict codes = out.Like<int32_t>(x);
  const auto last = static_cast<int32_t>(x.dictionary_size);
  for (size_t i = 0; i < x.size; ++i) {
    const int32_t code = x.codes[i];
    codes[i] = x.Has(i) ? code : last;
  }
  out.cells = {x.rows,         x.size, entries.data(), nullptr, x.offsets,
               x.list_present, codes,  entries.size(), id};
}

template <typename T>
absl::Status RunFillNullWithScalar(OperandCells in, Buffer& out) {
  const Cells x = *in[0];
  const T fill = CellReader<T>(*in[1])[0];
  if constexpr (std::is_same_v<T, std::string_view>) {
    // This is done even in a batch without nulls, so that every batch has the
    // same dictionary.
    if (x.codes) {
      FillCodes(x, fill, out);
      return absl::OkStatus();
    }
  }
  if (!x.present) {
    out.cells = x;
    return absl::OkStatus();
  }
  T* __restrict values = out.Like<T>(x);
  out.cells.present = nullptr;
  for (size_t i = 0; i < x.size; ++i) {
    const T value = x.values<T>()[i];
    values[i] = x.present[i] ? value : fill;
  }
  return absl::OkStatus();
}

bool FillNullOne(const Register* const* in, Register& out) {
  out = *in[in[0]->present ? 0 : 1];
  return true;
}

absl::StatusOr<Kernel> FillNull(const KernelCall& call) {
  const Kind kind = call.type.kind;
  if (!HasKinds(call, kind, {kind, kind})) return BadCall();
  const bool scalar = IsScalar(call.operands[1]);
  const auto run = WithCellOf(kind, [&]<typename T>(T) {
    return scalar ? &RunFillNullWithScalar<T> : &RunFillNull<T>;
  });
  return OverItems(
      call,
      {run,
       EitherRange(KnownShape(call.operands[0]), KnownShape(call.operands[1])),
       FillNullOne},
      scalar ? 1 : kNoScalar);
}

absl::Status RunIsNull(OperandCells in, Buffer& out) {
  const Cells x = *in[0];
  auto* values = out.Like<uint8_t>(x);
  out.cells.present = nullptr;
  for (size_t i = 0; i < x.size; ++i) values[i] = !x.Has(i);
  return absl::OkStatus();
}

absl::StatusOr<Kernel> IsNull(const KernelCall& call) {
  if (call.operands.empty() || !call.operands[0].type ||
      !HasKinds(call, kBoolean, {call.operands[0].type->kind})) {
    return BadCall();
  }
  return OverItems(call, {RunIsNull});
}

}  // namespace

void AddSelectionKernels(KernelRegistry& kernels) {
  kernels["Not"] = ItemKernel<Not>;
  kernels["And"] = Logic<false>;
  kernels["Or"] = Logic<true>;
  kernels["Where"] = Where;
  kernels["FillNull"] = FillNull;
  kernels["IsNull"] = IsNull;
}

}  // namespace penstock::analysis::internal
