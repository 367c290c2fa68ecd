// Gathers what a report shows, from the store and from the IR that ran.

#ifndef PENSTOCK_TOOLS_REPORT_LOAD_H_
#define PENSTOCK_TOOLS_REPORT_LOAD_H_

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/tools/report/report.h"

namespace penstock::report {

absl::StatusOr<RunData> LoadRun(runner::Store& store,
                                const runner::RunInfo& run);

}  // namespace penstock::report

#endif  // PENSTOCK_TOOLS_REPORT_LOAD_H_
