// Runs mappers over batches.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_PROGRAM_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_PROGRAM_H_

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/evaluation/input_rule.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/kernel.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// The steps that compute some columns. Immutable, so threads share it.
class Program {
 public:
  // `roots` are the columns to compute. They may need only inputs, constants
  // and mappers. The inputs are read by `conventions`.
  static absl::StatusOr<std::shared_ptr<const Program>> Compile(
      std::span<const NodePtr> roots, const Conventions& conventions = {});

  // The columns that each batch must have, in this order.
  std::span<const Field> inputs() const { return inputs_; }
  const Shape& shape(size_t root) const {
    return steps_[roots_[root]].kernel.shape;
  }

 private:
  friend class RowWorkspace;
  friend class Workspace;

  struct Step {
    NodePtr node;
    std::vector<size_t> operands;
    Kernel kernel;
  };

  struct RuledInput {
    size_t input;
    InputRule rule;
  };

  std::vector<Step> steps_;
  std::vector<RuledInput> rules_;
  std::vector<Field> inputs_;
  std::vector<size_t> roots_;
};

// One thread's memory for running a program.
class Workspace {
 public:
  explicit Workspace(std::shared_ptr<const Program> program);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // Computes the program's columns for a batch, which has at least one row.
  absl::Status Run(const Batch& batch);

  // Returns a column for each root of the program. The pointers never change.
  // The cells are valid from a Run() on, for as long as its batch is.
  std::span<const Cells* const> results() const { return results_; }

 private:
  struct Call {
    const Program::Step* step;
    std::vector<const Cells*> in;
    Buffer* out;
  };

  void RepeatConstants(size_t rows);

  std::shared_ptr<const Program> program_;
  std::vector<Buffer> buffers_;
  std::vector<Cells> inputs_;
  // There is one of these for each of the program's rules.
  std::vector<Buffer> ruled_;
  std::vector<Call> calls_;
  std::vector<const Cells*> results_;
  // Constants are repeated for each row of a batch. These say for how many rows
  // that is done now, and for how many there is room.
  size_t rows_ = 0;
  size_t capacity_ = 0;
};

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_PROGRAM_H_
