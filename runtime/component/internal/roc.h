// Computes a ROC curve.

#ifndef PENSTOCK_RUNTIME_COMPONENT_INTERNAL_ROC_H_
#define PENSTOCK_RUNTIME_COMPONENT_INTERNAL_ROC_H_

#include <vector>

#include "penstock/runtime/component/viewers.h"

namespace penstock::internal {

// As LogRocCurve describes. Takes a finite score for each label, and labels
// among which are 0, 1 and nothing else.
std::vector<RocPoint> ComputeRoc(const std::vector<int>& labels,
                                 const std::vector<double>& scores);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_INTERNAL_ROC_H_
