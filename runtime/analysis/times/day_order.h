// Works out whether a column's dates, such as 1/2/2024, have the day or the
// month first.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_TIMES_DAY_ORDER_H_
#define PENSTOCK_RUNTIME_ANALYSIS_TIMES_DAY_ORDER_H_

#include <span>
#include <vector>

#include "penstock/runtime/analysis/dataset.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

// Looks at those of `inputs` that are times with no format, and whose
// conventions have no order yet. The first date in `datasets` that fits only
// one order, such as 31/1/2024, settles its column for all of them. A file is
// left as soon as it shows another spelling. Faults are left to a scan.
//
// Returns datasets that read in the orders found, and that have them in their
// conventions and fingerprints.
std::vector<Dataset> WithDayOrders(std::span<const Dataset> datasets,
                                   std::span<const Field> inputs);
inline Dataset WithDayOrders(const Dataset& dataset,
                             std::span<const Field> inputs) {
  return WithDayOrders({&dataset, 1}, inputs).front();
}

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_TIMES_DAY_ORDER_H_
