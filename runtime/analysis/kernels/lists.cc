// Kernels that build lists.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/kernels/expressions.h"
#include "penstock/runtime/analysis/kernels/operands.h"
#include "penstock/runtime/analysis/types.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// Makes `out` lists of `width` items, or null where `list_present` says so.
// Without nulls, row r starts at r * width.
absl::StatusOr<Cells> FixedLists(size_t rows, size_t width,
                                 const uint8_t* list_present, Buffer& out) {
  if (rows * width > INT32_MAX) return TooManyItems();
  auto* offsets = out.offsets.Get<uint32_t>(rows + 1);
  offsets[0] = 0;
  for (size_t row = 0; row < rows; ++row)
    offsets[row + 1] =
        offsets[row] + (!list_present || list_present[row] ? width : 0);
  return Cells{.rows = rows,
               .size = offsets[rows],
               .offsets = offsets,
               .list_present = list_present};
}

template <typename T>
absl::Status RunListOfValues(OperandCells in, Buffer& out) {
  const size_t rows = in[0]->rows;
  const size_t width = in.size();
  PENSTOCK_ASSIGN_OR_RETURN(const Cells form,
                            FixedLists(rows, width, nullptr, out));
  T* values = out.Like<T>(form);
  for (size_t place = 0; place < width; ++place) {
    const CellReader<T> column(*in[place]);
    for (size_t row = 0; row < rows; ++row)
      values[row * width + place] = column[row];
  }
  if (std::ranges::none_of(in, &Cells::present)) return absl::OkStatus();
  uint8_t* present = out.Present();
  for (size_t place = 0; place < width; ++place) {
    for (size_t row = 0; row < rows; ++row)
      present[row * width + place] = in[place]->Has(row);
  }
  return absl::OkStatus();
}

template <typename T>
absl::Status RunListOfLists(OperandCells in, Buffer& out) {
  auto& lists = KeptState<ListWriter<T>>(out).Start();
  for (size_t row = 0; row < in[0]->rows; ++row) {
    const bool present = std::ranges::all_of(
        in, [&](const Cells* part) { return part->HasRow(row); });
    for (const Cells* part : in.first(present ? in.size() : 0)) {
      for (size_t i = part->Begin(row); i < part->End(row); ++i)
        lists.AddFrom(*part, i);
    }
    lists.EndList(present);
  }
  return lists.Finish(out.cells);
}

absl::StatusOr<Kernel> List(const KernelCall& call) {
  if (call.operands.empty())
    return absl::InvalidArgumentError("it needs at least one column");
  const std::optional<Type> part = call.operands[0].type;
  if (!part || call.type != Type{part->kind, true}) return BadCall();
  Shape shape = KnownShape(call.operands[0]);
  std::optional<int64_t> width = 0;
  for (const Operand& operand : call.operands) {
    if (operand.type != part) return BadCall();
    const Shape known = KnownShape(operand);
    shape = EitherRange(shape, known);
    const std::optional<int64_t> added = part->list ? known.width : 1;
    width = width && added ? std::optional(*width + *added) : std::nullopt;
    if (width > INT32_MAX) return TooManyItems();
  }
  shape.width = width;
  return Kernel{WithCellOf(part->kind,
                           [&]<typename T>(T) {
                             return part->list ? &RunListOfLists<T>
                                               : &RunListOfValues<T>;
                           }),
                shape};
}

// Returns the result's shape for a mapper that keeps a list's type and ids, but
// not its length.
absl::StatusOr<Shape> ShapeOfItems(const KernelCall& call) {
  if (!call.type.list || !HasTypes(call, call.type, {call.type}))
    return BadCall();
  Shape shape = call.operands[0].shape;
  shape.width.reset();
  return shape;
}

absl::Status RunOrEmpty(OperandCells in, Buffer& out) {
  out.cells = *in[0];
  out.cells.list_present = nullptr;
  return absl::OkStatus();
}

absl::StatusOr<Kernel> OrEmpty(const KernelCall& call) {
  PENSTOCK_ASSIGN_OR_RETURN(const Shape shape, ShapeOfItems(call));
  return Kernel{RunOrEmpty, shape};
}

// Returns a key that is equal for equal values. Both zeros count as one value,
// and so do all NaNs.
template <typename T>
auto Identity(T value) {
  if constexpr (std::is_same_v<T, double>) {
    return std::isnan(value)
               ? UINT64_MAX
               : std::bit_cast<uint64_t>(value == 0 ? 0.0 : value);
  } else {
    return value;
  }
}

template <typename T>
struct DistinctState {
  // A hash table of the row's items. Unlike a library's set, it is emptied at a
  // cost that follows the row's length, and keeps its memory.
  std::vector<uint32_t> slots;
  ListWriter<T> lists;
};

template <typename T>
absl::Status RunDistinct(OperandCells in, Buffer& out) {
  constexpr uint32_t kFree = UINT32_MAX;
  const Cells& source = *in[0];
  const CellReader<T> items(source);
  auto& [slots, lists] = KeptState<DistinctState<T>>(out);
  lists.Start();
  for (size_t row = 0; row < source.rows; ++row) {
    slots.assign(std::bit_ceil(2 * (source.End(row) - source.Begin(row))),
                 kFree);
    const size_t mask = slots.size() - 1;
    for (size_t i = source.Begin(row); i < source.End(row); ++i) {
      if (!source.Has(i)) continue;
      const auto key = Identity(items[i]);
      size_t slot = absl::HashOf(key) & mask;
      while (slots[slot] != kFree && Identity(items[slots[slot]]) != key)
        slot = (slot + 1) & mask;
      if (slots[slot] != kFree) continue;
      slots[slot] = i;
      lists.Add(items[i]);
    }
    lists.EndList(source.HasRow(row));
  }
  return lists.Finish(out.cells);
}

absl::StatusOr<Kernel> Distinct(const KernelCall& call) {
  PENSTOCK_ASSIGN_OR_RETURN(const Shape shape, ShapeOfItems(call));
  return Kernel{
      WithCellOf(call.type.kind, []<typename T>(T) { return &RunDistinct<T>; }),
      shape};
}

template <typename T>
absl::Status RunPad(size_t width, bool truncate, OperandCells in, Buffer& out) {
  const Cells& lists = *in[0];
  PENSTOCK_ASSIGN_OR_RETURN(
      const Cells form, FixedLists(lists.rows, width, lists.list_present, out));
  T* values = out.Like<T>(form);
  uint8_t* present = lists.present || in[1]->present ? out.Present() : nullptr;
  for (size_t row = 0; row < lists.rows; ++row) {
    const size_t length = lists.End(row) - lists.Begin(row);
    if (length > width && !truncate) {
      return absl::InvalidArgumentError(
          absl::StrCat("a list has ", length, " items, more than the width of ",
                       width, "; set `truncate` to cut it"));
    }
    for (size_t i = form.Begin(row), place = 0; i < form.End(row);
         ++i, ++place) {
      const Cells& source = *in[place < length ? 0 : 1];
      const size_t index = place < length ? lists.Begin(row) + place : row;
      values[i] = CellReader<T>(source)[index];
      if (present) present[i] = source.Has(index);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Kernel> Pad(const KernelCall& call) {
  Decoder parameters(call.parameters);
  const auto width = parameters.Get<int64_t>();
  const bool truncate = parameters.Get<bool>();
  const Kind kind = call.type.kind;
  if (!parameters.Done() ||
      !HasTypes(call, {kind, true}, {{kind, true}, {kind}}))
    return BadCall();
  PENSTOCK_RETURN_IF_ERROR(CheckWidth(width));
  Shape shape =
      EitherRange(call.operands[0].shape, KnownShape(call.operands[1]));
  shape.width = width;
  return Kernel{std::bind_front(
                    WithCellOf(kind, []<typename T>(T) { return &RunPad<T>; }),
                    width, truncate),
                shape};
}

absl::Status RunHot(int64_t width, OperandCells in, Buffer& out) {
  const Cells& ids = *in[0];
  PENSTOCK_ASSIGN_OR_RETURN(
      const Cells form,
      FixedLists(ids.rows, width, ids.offsets ? ids.list_present : ids.present,
                 out));
  auto* values = out.Like<double>(form);
  std::fill_n(values, form.size, 0.0);
  for (size_t row = 0; row < ids.rows; ++row) {
    for (size_t i = ids.Begin(row); i < ids.End(row); ++i) {
      const int64_t id = ids.values<int64_t>()[i];
      if (!ids.Has(i) || id < 0) continue;
      if (id >= width)
        return absl::OutOfRangeError(
            absl::StrCat("the id ", id, " is not below the width of ", width));
      values[form.offsets[row] + id] = 1;
    }
  }
  return absl::OkStatus();
}

template <bool kLists>
absl::StatusOr<Kernel> Hot(const KernelCall& call) {
  if (!HasTypes(call, {Kind::kNumber, true}, {{Kind::kInteger, kLists}}))
    return BadCall();
  int64_t width = 0;
  if (Decoder parameters(call.parameters); !parameters.Done()) {
    width = parameters.Get<int64_t>();
    if (!parameters.Done()) return BadCall();
  } else if (const std::optional<int64_t> last =
                 call.operands[0].shape.max_id) {
    width = std::clamp<int64_t>(*last, -1, INT64_MAX - 1) + 1;
  } else {
    return absl::InvalidArgumentError(
        "the range of its ids is not known, so it needs a width");
  }
  PENSTOCK_RETURN_IF_ERROR(CheckWidth(width));
  return Kernel{std::bind_front(RunHot, width), {.width = width}};
}

}  // namespace

void AddListKernels(KernelRegistry& kernels) {
  kernels["List"] = List;
  kernels["OrEmpty"] = OrEmpty;
  kernels["Distinct"] = Distinct;
  kernels["Pad"] = Pad;
  kernels["OneHot"] = Hot<false>;
  kernels["MultiHot"] = Hot<true>;
}

}  // namespace penstock::analysis::internal
