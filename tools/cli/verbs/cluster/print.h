// Prints a cluster's runs and schedules, as tables or as JSON.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_PRINT_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_PRINT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "penstock/runtime/client/client.h"

namespace penstock::cli {

// Prints a line on standard error.
void Say(const std::string& line);

// Returns the time from `start` to `end` as text, which is empty unless both
// are known.
std::string Took(std::optional<absl::Time> start,
                 std::optional<absl::Time> end);

// Returns the tasks in the order of their starts. The drivers that Kubeflow
// adds are left out, unless they failed.
std::vector<client::Task> ShownTasks(const client::Run& run);

// These write to standard output.
void PrintRun(const client::Run& run);
void PrintRuns(const std::vector<client::Run>& runs);
void PrintSchedules(const std::vector<client::RecurringRun>& schedules);
void PrintJson(const client::Run& run);
void PrintJson(const std::vector<client::Run>& runs);
void PrintJson(const client::RecurringRun& schedule);
void PrintJson(const std::vector<client::RecurringRun>& schedules);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_PRINT_H_
