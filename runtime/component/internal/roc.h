// Computes a ROC curve.

#ifndef PENSTOCK_RUNTIME_COMPONENT_INTERNAL_ROC_H_
#define PENSTOCK_RUNTIME_COMPONENT_INTERNAL_ROC_H_

#include <vector>

#include "penstock/runtime/component/viewers.h"

namespace penstock::internal {

// Computes the curve that LogRocCurve in viewers.h describes. Each label needs
// a finite score. The labels must be 0 or 1, and both must occur.
std::vector<RocPoint> ComputeRoc(const std::vector<int>& labels,
                                 const std::vector<double>& scores);

}  // namespace penstock::internal

#endif  // PENSTOCK_RUNTIME_COMPONENT_INTERNAL_ROC_H_
