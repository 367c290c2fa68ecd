// Runs mappers over single rows.
//
// A batch of one row spends most of its time on describing itself. So here each
// column of single values is one Register, and a kernel's `run_one` works on
// those. Any other kernel gets its batch of one row, in cells that point into
// the registers for good.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_ROW_WORKSPACE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_ROW_WORKSPACE_H_

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/evaluation/input_rule.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/internal/register.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Copies the first value of `cells`, which are not lists.
void LoadRegister(const Cells& cells, Kind kind, Register& out);

// One thread's memory. No address that it gives ever changes.
class RowWorkspace {
 public:
  explicit RowWorkspace(std::shared_ptr<const Program> program);
  RowWorkspace(const RowWorkspace&) = delete;
  RowWorkspace& operator=(const RowWorkspace&) = delete;

  // Before each Run(), every input needs a value: in its register, or in its
  // cells if it is a list. The order is that of Program::inputs().
  std::span<Register> inputs() { return inputs_; }
  Cells& list_input(size_t input) { return cells_[input]; }
  // The inputs as a batch of one row.
  Batch AsBatch() const { return {1, std::span(cells_).first(inputs_.size())}; }

  absl::Status Run();

  // Each root of the program as a batch of one row, and as a register if it is
  // not a list.
  std::span<const Cells* const> results() const { return results_; }
  std::span<const Register* const> values() const { return values_; }

 private:
  struct Call {
    // This is empty if the call has lists, or the kernel has no such form.
    Kernel::RunOne run_one;
    std::vector<const Register*> values;
    Register* value;

    const Program::Step* step;
    std::vector<const Cells*> in;
    Buffer* out;
  };

  static absl::Status RunAsBatch(const Call& call);

  std::shared_ptr<const Program> program_;
  // These have a place for each input, and then for each other step.
  std::vector<Register> registers_;
  std::vector<Cells> cells_;
  std::vector<Buffer> buffers_;
  std::span<Register> inputs_;

  // The rules of inputs that are not lists, and of those that are.
  std::vector<std::pair<const InputRule*, Register*>> value_rules_;
  std::vector<const Program::RuledInput*> list_rules_;
  std::vector<Call> calls_;
  std::vector<const Cells*> results_;
  std::vector<const Register*> values_;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_ROW_WORKSPACE_H_
