// Runs an analyzer of single numbers or integers for each position of a list.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_ELEMENTWISE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_ELEMENTWISE_H_

#include <string>
#include <vector>

#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/graph/accumulator.h"
#include "penstock/runtime/analysis/graph/node.h"

namespace penstock::analysis::internal::analyzers {

// With Scope::kWhole this is MakeAnalyzer(). With Scope::kElementwise there is
// one input, of lists, and the analyzer runs for each position in them. A
// statistic then becomes a list, and Boundaries become a Matrix.
NodePtr MakeInScope(Scope scope, std::string name, NodeType type,
                    std::vector<NodePtr> inputs, Reduction reduction,
                    Extraction extraction, std::string parameters = {});

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_ELEMENTWISE_H_
