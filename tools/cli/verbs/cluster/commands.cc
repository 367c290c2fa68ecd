#include "penstock/tools/cli/verbs/cluster/commands.h"

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/verbs/cluster/print.h"
#include "penstock/tools/cli/verbs/cluster/wait.h"

namespace penstock::cli {
namespace {

using client::Client;

absl::StatusOr<client::ListOptions> NewestFirst(Client& client,
                                                const ClusterFlags& flags) {
  client::ListOptions options = {.sort_by = "created_at desc"};
  if (!flags.experiment.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(const client::Experiment experiment,
                              client.FindExperiment(flags.experiment));
    options.experiment_id = experiment.id;
  }
  return options;
}

absl::Status ChangeSchedule(Client& client, const ClusterFlags& flags,
                            absl::Status (Client::*change)(std::string_view),
                            std::string_view done) {
  PENSTOCK_ASSIGN_OR_RETURN(const client::RecurringRun schedule,
                            client.FindRecurringRun(flags.subject));
  PENSTOCK_RETURN_IF_ERROR((client.*change)(schedule.id));
  Say(absl::StrCat(done, " the schedule ", Quoted(schedule.name)));
  return absl::OkStatus();
}

}  // namespace

absl::Status ListRuns(Client& client, const ClusterFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(client::ListOptions options,
                            NewestFirst(client, flags));
  options.filter.push_back(
      {.key = "storage_state",
       .operation = client::Predicate::Operation::kNotEquals,
       .text = "ARCHIVED"});
  if (!flags.state.empty()) {
    options.filter.push_back({.key = "state", .text = flags.state});
  }
  // Asking for one item more than the limit tells whether the list goes on.
  const size_t limit = flags.limit;
  if (limit > 0) options.limit = limit + 1;
  PENSTOCK_ASSIGN_OR_RETURN(std::vector<client::Run> runs,
                            client.ListRuns(options));
  const bool is_cut = limit > 0 && runs.size() > limit;
  if (is_cut) runs.resize(limit);
  flags.json ? PrintJson(runs) : PrintRuns(runs);
  if (is_cut) Say("There are older runs; --limit 0 lists all.");
  return absl::OkStatus();
}

absl::Status ShowRun(Client& client, const ClusterFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(client::Run run, client.FindRun(flags.subject));
  absl::Status status;
  if (flags.wait) status = Wait(client, flags.server, run);
  flags.json ? PrintJson(run) : PrintRun(run);
  return status;
}

absl::Status StopRun(Client& client, const ClusterFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const client::Run run,
                            client.FindRun(flags.subject));
  if (client::IsFinal(run.state)) {
    return absl::FailedPreconditionError(
        absl::StrCat("run ", run.id, " has already ended: it is ", run.state));
  }
  PENSTOCK_RETURN_IF_ERROR(client.TerminateRun(run.id));
  Say("Stopping run " + run.id);
  return absl::OkStatus();
}

absl::Status RetryRun(Client& client, const ClusterFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const client::Run run,
                            client.FindRun(flags.subject));
  PENSTOCK_RETURN_IF_ERROR(client.RetryRun(run.id));
  Say("Retrying run " + run.id);
  if (!flags.wait) return absl::OkStatus();
  // `run` still describes the attempt that failed, so the new attempt starts
  // from a fresh record.
  client::Run again = {.id = run.id, .state = "PENDING"};
  return Wait(client, flags.server, again);
}

absl::Status ListSchedules(Client& client, const ClusterFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const client::ListOptions options,
                            NewestFirst(client, flags));
  PENSTOCK_ASSIGN_OR_RETURN(const std::vector<client::RecurringRun> schedules,
                            client.ListRecurringRuns(options));
  flags.json ? PrintJson(schedules) : PrintSchedules(schedules);
  return absl::OkStatus();
}

absl::Status EnableSchedule(Client& client, const ClusterFlags& flags) {
  return ChangeSchedule(client, flags, &Client::EnableRecurringRun, "Enabled");
}

absl::Status DisableSchedule(Client& client, const ClusterFlags& flags) {
  return ChangeSchedule(client, flags, &Client::DisableRecurringRun,
                        "Disabled");
}

absl::Status DeleteSchedule(Client& client, const ClusterFlags& flags) {
  return ChangeSchedule(client, flags, &Client::DeleteRecurringRun, "Deleted");
}

}  // namespace penstock::cli
