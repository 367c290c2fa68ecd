// Splits a preprocessing function into phases, each one scan of the data.
//
// Inputs and literals have level 0, and a mapper has the highest level of its
// inputs. An analyzer runs in the phase of that number, and its result has the
// next level.
//
// A plan has at most 100 phases, and an expression is nested at most 4,096
// deep. Mappers are computed again in each phase, so no column is stored.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_PLAN_H_
#define PENSTOCK_RUNTIME_ANALYSIS_PLAN_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis {
namespace internal {
struct Graph;
}  // namespace internal

// A plan is immutable and cheap to copy. It holds equal work once, and leaves
// out work that no output needs.
class Plan {
 public:
  struct Node {
    enum class Role { kInput, kConstant, kMapper, kAnalyzer };

    Role role;
    // An expression such as `Max(Subtract(x, Min(x)))`, shortened if it is
    // large.
    std::string description;
    int level;
    // Indices into nodes(), here and below.
    std::vector<size_t> inputs;
  };

  struct Phase {
    // The columns that this phase's scan reads.
    std::vector<Field> columns;
    std::vector<size_t> analyzers;
    // The lookup tables that are ready from the start of this phase.
    std::vector<size_t> tables;
    // The conditions that drop rows from the scan.
    std::vector<size_t> drops;
  };

  // Calls `function` once. An error lists every mistake, each with its node.
  static absl::StatusOr<Plan> Of(const Function& function);

  // A node's inputs come before it.
  std::span<const Node> nodes() const;
  std::span<const Phase> phases() const;
  // Applying the transform, as one more phase with no analyzers.
  const Phase& transform() const;

  std::string ToText() const;
  // Draws the plan in Graphviz's DOT language.
  std::string ToDot() const;

  // For Penstock's own use.
  const internal::Graph& internal_graph() const { return *graph_; }

 private:
  explicit Plan(std::shared_ptr<const internal::Graph> graph)
      : graph_(std::move(graph)) {}

  std::shared_ptr<const internal::Graph> graph_;
};

}  // namespace penstock::analysis

#endif  // PENSTOCK_RUNTIME_ANALYSIS_PLAN_H_
