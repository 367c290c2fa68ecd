// Orders a function's analyzers behind the conditions that drop rows.
//
// The analyzers in a condition see the rows that the conditions before it
// leave, and all other analyzers see the rows that every condition leaves. So
// an analyzer must wait until those conditions can be computed. For example,
// with DropRows(x > Mean(x)) and the output Mean(x), there are two analyzers:
// the condition's in phase 0, and the output's in phase 1.
//
// It follows that all analyzers of a phase see the same rows.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_FITTING_DROPPING_H_
#define PENSTOCK_RUNTIME_ANALYSIS_FITTING_DROPPING_H_

#include <vector>

#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/fitting/tracing.h"

namespace penstock::analysis::internal {

// Replaces the analyzers in the graph's outputs, kept values and conditions by
// ones that wait in this way.
void WaitForDrops(Graph& graph);

// Returns the conditions that drop rows from the scan of a phase, in their
// order. One of them drops the rows outside the first part of a split.
std::vector<NodePtr> DropsInPhase(const Graph& graph, int phase);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_FITTING_DROPPING_H_
