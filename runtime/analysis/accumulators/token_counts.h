// Counting how often each token occurs.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_TOKEN_COUNTS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_TOKEN_COUNTS_H_

#include <cstddef>
#include <vector>

#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/graph/accumulator.h"

namespace penstock::analysis::internal::analyzers {

// Counts every token exactly, in a ByKey<Count>. `inputs` has the column of
// tokens, and may have a column of weights after it.
Reduction CountTokens(const std::vector<NodePtr>& inputs);

// The Misra-Gries summary. It keeps at most `counters` tokens, and a count is
// too low by at most total / (counters + 1), in any order of merging.
Reduction CountFrequentTokens(const std::vector<NodePtr>& inputs,
                              size_t counters);

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_TOKEN_COUNTS_H_
