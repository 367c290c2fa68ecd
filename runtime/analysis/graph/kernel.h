// A kernel is the code that computes a mapper. Fitting, transforming batches
// and serving single rows all run the same kernels.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_KERNEL_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_KERNEL_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

struct Operand {
  // The operand's column type, or nothing if it is a table.
  std::optional<Type> type;
  Shape shape;
  // The operand's value, if it is a table or a column that is the same in every
  // row. Such a column is a frame of one row. It outlives the kernel.
  const Frame* constant = nullptr;
};

// What a factory makes a kernel from. A call can come from a stored file, so
// the factory checks all that it relies on.
struct KernelCall {
  // The type of the column that the kernel must give.
  Type type;
  std::vector<Operand> operands;
  std::string_view parameters;
  // The version of the fit that the call belongs to.
  uint32_t version = kFitVersion;
};

struct Kernel {
  // Fills `out.cells` from one column for each operand. A table's is null, and
  // a constant's is repeated for each row. Threads call it at once, each with
  // its own `out`, which is as the last call left it. A row's result must not
  // depend on the batch that it is in.
  std::function<absl::Status(std::span<const Cells* const> in, Buffer& out)>
      run;
  Shape shape;
  // An optional short cut for one row with no lists. It must give the bits that
  // `run` would. If it returns false, `run` is called for the row, so errors
  // and rare cases need to be written only there.
  using RunOne = std::function<bool(const Register* const* in, Register& out)>;
  RunOne run_one;
};

using KernelFactory = std::function<absl::StatusOr<Kernel>(const KernelCall&)>;

// Stored transforms hold a mapper's name and parameters, so neither changes
// its meaning within a version.
using KernelRegistry = absl::flat_hash_map<std::string, KernelFactory>;
const KernelRegistry& AllKernels();

// What a factory gives for a call that no mapper makes.
inline absl::Status BadCall() {
  return absl::InvalidArgumentError("its operands or parameters do not fit");
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_KERNEL_H_
