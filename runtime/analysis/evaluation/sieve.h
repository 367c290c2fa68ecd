// Removes dropped rows from a batch, before any mapper or analyzer sees them.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_SIEVE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_SIEVE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/evaluation/program.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/graph/source.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Boolean conditions, each of which drops the rows in which it is true. Each
// sees only the rows that those before it leave. Immutable, so threads share
// it.
class Sieve {
 public:
  // `wanted` are the columns of the batches that come out.
  static absl::StatusOr<std::shared_ptr<const Sieve>> Compile(
      std::span<const NodePtr> conditions, std::span<const Field> wanted,
      const Conventions& conventions);

  // The columns of the batches that go in: the wanted ones, and then those that
  // only the conditions need.
  std::span<const Field> inputs() const { return inputs_; }

 private:
  friend class Sifter;

  struct Stage {
    std::shared_ptr<const Program> condition;
    // For each input of the condition, its index in inputs().
    std::vector<size_t> places;
  };

  std::vector<Stage> stages_;
  std::vector<Field> inputs_;
  size_t wanted_ = 0;
};

// One thread's memory for running a sieve.
class Sifter {
 public:
  explicit Sifter(std::shared_ptr<const Sieve> sieve);

  // Returns the rows that are left, which may be none. They are valid until the
  // next call, for as long as `batch` is.
  absl::StatusOr<Batch> Run(const Batch& batch);
  // The indices of those rows in the batch, in ascending order.
  std::span<const uint32_t> kept() const { return kept_; }

 private:
  std::shared_ptr<const Sieve> sieve_;
  std::deque<Workspace> workspaces_;
  std::vector<uint32_t> kept_;
  std::vector<Cells> operands_;
  std::vector<Cells> columns_;
  std::vector<Buffer> buffers_;
};

// Makes `out.cells` the given rows of `cells`. Text stays where it is.
void TakeRows(const Cells& cells, Kind kind, std::span<const uint32_t> rows,
              Buffer& out);

// Works like source.Open(columns), but the scan lacks the rows that
// `conditions` drop.
absl::StatusOr<std::unique_ptr<Scan>> OpenWithout(
    std::span<const NodePtr> conditions, const DataSource& source,
    std::span<const Field> columns, const Conventions& conventions);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_EVALUATION_SIEVE_H_
