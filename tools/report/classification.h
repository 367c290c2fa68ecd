// Confusion matrices and ROC curves.

#ifndef PENSTOCK_TOOLS_REPORT_CLASSIFICATION_H_
#define PENSTOCK_TOOLS_REPORT_CLASSIFICATION_H_

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "penstock/sdk/base/html.h"
#include "penstock/tools/report/chart.h"

namespace penstock::report {

// The counts of a confusion matrix, by the indices of the true class and the
// predicted one.
using Confusion = std::map<std::pair<size_t, size_t>, double>;

// Draws the matrix as a table or, if there are many classes, as a list of the
// commonest mistakes.
Html ConfusionMatrix(const std::vector<std::string>& classes,
                     const Confusion& counts);

// Draws the curve from pairs of false and true positive rates, in any order.
Html RocCurve(std::vector<ChartPoint> points);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_CLASSIFICATION_H_
