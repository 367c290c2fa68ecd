// Statistics that other analyzers build on.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_STATISTICS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_STATISTICS_H_

#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/columns.h"

namespace penstock::analysis::internal::analyzers {

// Returns the name that users write, such as "Min".
const char* NameOf(Statistic statistic);

// Makes the least (kMin) or greatest (kMax) finite value of `x`, as a number.
// If there is none, it is null and the fit gives no warning.
NodePtr MakeFiniteExtreme(Statistic statistic, NodePtr x);

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_STATISTICS_H_
