// Keeps a report from replacing what it is made of.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUNS_REPORT_FILE_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUNS_REPORT_FILE_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/store.h"

namespace penstock::cli {

// Fails if writing to `path` would harm `store`, which is under `root`, or a
// file that one of `tasks` read or wrote.
absl::Status CheckReportFile(const std::string& path, const std::string& root,
                             runner::Store& store,
                             const std::vector<runner::TaskRecord>& tasks);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUNS_REPORT_FILE_H_
