#include "penstock/runtime/analysis/kernels/itemwise.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/status.h"

namespace penstock::analysis::internal {
namespace {

// Fills `out` with the lists of `form`, from those of `source` or by repeating
// its values.
template <typename T>
void Spread(const Cells& source, const Cells& form, Buffer& out) {
  const CellReader<T> from(source);
  T* values = out.Like<T>(form);
  uint8_t* present = source.present ? out.Present() : nullptr;
  const size_t step = source.offsets ? 1 : 0;
  for (size_t row = 0; row < form.rows; ++row) {
    size_t index = source.Begin(row);
    for (size_t i = form.offsets[row], end = form.offsets[row + 1]; i < end;
         ++i, index += step) {
      values[i] = from[index];
      if (present) present[i] = source.present[index];
    }
  }
}

// The lists that all operands agree on: null where any is.
absl::Status CommonForm(OperandCells in, Buffer& out) {
  const size_t rows = in[0]->rows;
  auto* offsets = out.offsets.Get<uint32_t>(rows + 1);
  auto* present = out.list_present.Get<uint8_t>(rows);
  offsets[0] = 0;
  bool has_nulls = false;
  for (size_t row = 0; row < rows; ++row) {
    size_t shortest = SIZE_MAX;
    size_t longest = 0;
    present[row] = 1;
    for (const Cells* cells : in) {
      if (!cells->offsets) continue;
      shortest = std::min(shortest, cells->End(row) - cells->Begin(row));
      longest = std::max(longest, cells->End(row) - cells->Begin(row));
      present[row] &= cells->HasRow(row);
    }
    if (present[row] && shortest != longest) {
      return absl::InvalidArgumentError(absl::StrCat(
          "a row has lists of ", shortest, " and ", longest, " items"));
    }
    has_nulls |= !present[row];
    offsets[row + 1] = offsets[row] + shortest;
  }
  out.cells = {.rows = rows,
               .size = offsets[rows],
               .offsets = offsets,
               .list_present = has_nulls ? present : nullptr};
  return absl::OkStatus();
}

struct Alignment {
  std::vector<Buffer> buffers;
  std::vector<const Cells*> operands;
  Buffer result;
};

}  // namespace

Kernel OverItems(const KernelCall& call, Kernel kernel, size_t scalar) {
  if (!call.type.list) return kernel;
  std::vector<Kind> kinds;
  for (const Operand& operand : call.operands) {
    kinds.push_back(operand.type->kind);
    if (!kernel.shape.width) kernel.shape.width = KnownShape(operand).width;
  }
  if (kinds.size() == (scalar == kNoScalar ? 1 : 2)) return kernel;

  kernel.run = [run = std::move(kernel.run), kinds, scalar](OperandCells in,
                                                            Buffer& out) {
    PENSTOCK_RETURN_IF_ERROR(CommonForm(in, out));
    const Cells& form = out.cells;
    auto& [buffers, operands, result] = KeptState<Alignment>(out);
    buffers.resize(in.size());
    operands.assign(in.begin(), in.end());
    for (size_t i = 0; i < in.size(); ++i) {
      if (i == scalar) continue;
      Buffer& buffer = buffers[i];
      operands[i] = &buffer.cells;
      if (in[i]->offsets && in[i]->size == form.size) {
        buffer.cells = *in[i];
        buffer.cells.list_present = form.list_present;
      } else {
        WithCellOf(kinds[i],
                   [&]<typename T>(T) { Spread<T>(*in[i], form, buffer); });
      }
    }
    PENSTOCK_RETURN_IF_ERROR(run(operands, result));
    out.cells = result.cells;
    return absl::OkStatus();
  };
  return kernel;
}

void AddNullsOf(const Cells& operand, Buffer& out) {
  const uint8_t* ours = out.cells.present;
  const uint8_t* theirs = operand.present;
  if (!theirs || ours == theirs) return;
  if (!ours) {
    out.cells.present = theirs;
    return;
  }
  uint8_t* both = out.Present();
  for (size_t i = 0, size = operand.size; i < size; ++i)
    both[i] = ours[i] & theirs[i];
}

}  // namespace penstock::analysis::internal
