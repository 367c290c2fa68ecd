// Prints a cluster's runs and schedules, as tables or as JSON.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_PRINT_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_PRINT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/client/client.h"
#include "penstock/runtime/client/view/task_view.h"
#include "penstock/tools/cli/verbs/cluster/report.h"

namespace penstock::cli {

// Prints a line on standard error.
void Say(const std::string& line);

// Returns the time from `start` to `end` as text, which is empty unless both
// are known.
std::string Took(std::optional<absl::Time> start,
                 std::optional<absl::Time> end);

// The same for a task, which has no time unless it ran.
std::string Took(const client::TaskView& task);

// These write to standard output.
void PrintRun(const RunReport& report);
void PrintRuns(const std::vector<client::Run>& runs);
void PrintSchedules(const std::vector<client::RecurringRun>& schedules);
void PrintJson(const RunReport& report);
void PrintJson(const std::vector<client::Run>& runs);
void PrintJson(const client::PipelineVersion& version);
void PrintJson(const client::RecurringRun& schedule);
void PrintJson(const std::vector<client::RecurringRun>& schedules);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_PRINT_H_
