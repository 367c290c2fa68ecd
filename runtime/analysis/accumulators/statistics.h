// Statistics that other analyzers build on.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_STATISTICS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_STATISTICS_H_

#include "penstock/runtime/analysis/analyzers.h"
#include "penstock/runtime/analysis/columns.h"

namespace penstock::analysis::internal::analyzers {

// Such as "Min".
const char* NameOf(Statistic statistic);

// The kMin or kMax of the finite values as a number, or null with no warning.
NodePtr MakeFiniteExtreme(Statistic statistic, NodePtr x);

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_STATISTICS_H_
