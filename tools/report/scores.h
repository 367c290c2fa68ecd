// The numbers that a task gave.

#ifndef PENSTOCK_TOOLS_REPORT_SCORES_H_
#define PENSTOCK_TOOLS_REPORT_SCORES_H_

#include "penstock/tools/history/fields.h"
#include "penstock/tools/report/page.h"

namespace penstock::report {

// Returns its numeric outputs and their numeric fields, and the numeric
// metadata of its artifacts, which is where KFP keeps metrics.
history::Fields ScoresOf(const Task& task);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_SCORES_H_
