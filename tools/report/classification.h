// Confusion matrices and ROC curves.

#ifndef PENSTOCK_TOOLS_REPORT_CLASSIFICATION_H_
#define PENSTOCK_TOOLS_REPORT_CLASSIFICATION_H_

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "penstock/tools/report/chart.h"
#include "penstock/tools/report/html.h"

namespace penstock::report {

// By the indices of the true class and the predicted one.
using Confusion = std::map<std::pair<size_t, size_t>, double>;

// A table, or for many classes a list of the commonest mistakes.
Html ConfusionMatrix(const std::vector<std::string>& classes,
                     const Confusion& counts);

// Takes false and true positive rates, in any order.
Html RocCurve(std::vector<ChartPoint> points);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_CLASSIFICATION_H_
