// Runs an analyzer of single numbers or integers for each position of a list.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_ELEMENTWISE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_ELEMENTWISE_H_

#include <string>
#include <vector>

#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/graph/accumulator.h"
#include "penstock/runtime/analysis/graph/node.h"

namespace penstock::analysis::internal::analyzers {

// As MakeAnalyzer(), for the whole of `inputs`, or for each position of its
// only one. Then statistics become a list, and Boundaries a Matrix.
NodePtr MakeInScope(Scope scope, std::string name, NodeType type,
                    std::vector<NodePtr> inputs, Reduction reduction,
                    Extraction extraction, std::string parameters = {});

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_ELEMENTWISE_H_
