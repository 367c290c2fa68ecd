// A function's graph, checked and split into phases.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FITTING_TRACING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FITTING_TRACING_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/graph/conventions.h"
#include "penstock/runtime/analysis/plan.h"

namespace penstock::analysis::internal {

inline constexpr int kMaxPhases = 100;

struct Graph {
  std::vector<Named> columns;
  std::vector<Named> kept;
  RowRules rows;
  // Every node that the function's results need, each after its inputs.
  // `described` has the same order.
  std::vector<NodePtr> nodes;
  std::vector<Plan::Node> described;
  std::vector<Plan::Phase> phases;
  Plan::Phase transform;
};

absl::StatusOr<std::shared_ptr<const Graph>> MakeGraph(
    std::vector<Named> columns, std::vector<Named> kept, RowRules rows);

// Returns all columns that the graph reads, as a source is asked for them.
std::vector<Field> InputsOf(const Graph& graph,
                            const Conventions& conventions = {});

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FITTING_TRACING_H_
