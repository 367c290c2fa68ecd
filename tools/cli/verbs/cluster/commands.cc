#include "penstock/tools/cli/verbs/cluster/commands.h"

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <set>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "penstock/runtime/client/objects/object_store.h"
#include "penstock/runtime/client/view/run_view.h"
#include "penstock/runtime/runner/labels.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/terminal/display.h"
#include "penstock/tools/cli/terminal/print_log.h"
#include "penstock/tools/cli/verbs/cluster/download.h"
#include "penstock/tools/cli/verbs/cluster/print.h"
#include "penstock/tools/cli/verbs/cluster/report.h"
#include "penstock/tools/cli/verbs/cluster/wait.h"

namespace penstock::cli {
namespace {

using client::Client;
using client::RunView;
using client::TaskView;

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

// Returns all tasks if `wanted` is empty.
absl::StatusOr<std::vector<TaskView>> TasksNamed(const std::string& wanted,
                                                 const RunView& view,
                                                 const client::Run& run) {
  std::vector<TaskView> tasks;
  std::set<std::string> names;
  for (const TaskView& task : view.tasks()) {
    names.insert(task.name);
    if (wanted.empty() ||
        runner::Selects(wanted, task.path, runner::LabelOfPath(task.path)))
      tasks.push_back(task);
  }
  if (!tasks.empty() || wanted.empty()) return tasks;
  const std::string hint = DidYouMean(wanted, {names.begin(), names.end()});
  return absl::NotFoundError(
      absl::StrCat("run ", run.id, " has no task ", Quoted(wanted), "; ",
                   hint.empty() ? "`cluster show` lists them" : hint));
}

// Returns the outputs of the one task that is wanted, or else the run's.
absl::StatusOr<runner::Ports> ChosenOutputs(const std::string& wanted,
                                            RunView& view,
                                            const client::Run& run) {
  const auto none = [](const std::string& subject, const std::string& state) {
    return absl::FailedPreconditionError(
        absl::StrCat(subject, " has no outputs: its state is ", state));
  };
  if (wanted.empty()) {
    if (run.state != "SUCCEEDED") return none("run " + run.id, run.state);
    return view.Outputs();
  }
  PENSTOCK_ASSIGN_OR_RETURN(const std::vector<TaskView> tasks,
                            TasksNamed(wanted, view, run));
  // A whole path wins over the paths that only contain it.
  const auto exact = std::ranges::find(tasks, wanted, &TaskView::path);
  if (exact == tasks.end() && tasks.size() > 1) {
    return internal::Invalid(Quoted(wanted), " matches ", tasks.size(),
                             " tasks; give one path, such as ",
                             Quoted(tasks.front().path));
  }
  const TaskView& task = exact == tasks.end() ? tasks.front() : *exact;
  if (task.state != "SUCCEEDED" && task.state != "CACHED") {
    return none("task " + Quoted(task.path), task.state);
  }
  return view.Outputs(task);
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
  PENSTOCK_ASSIGN_OR_RETURN(const client::Run run,
                            client.FindRun(flags.subject));
  RunReport report;
  PENSTOCK_RETURN_IF_ERROR(report.Update(client, run));
  absl::Status status;
  if (flags.wait) status = Wait(client, flags.server, report);
  flags.json ? PrintJson(report) : PrintRun(report);
  return status;
}

absl::Status PrintRunLogs(Client& client, const ClusterFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const client::Run run,
                            client.FindRun(flags.subject));
  PENSTOCK_ASSIGN_OR_RETURN(RunView view, RunView::Load(client, run));
  PENSTOCK_ASSIGN_OR_RETURN(std::vector<TaskView> tasks,
                            TasksNamed(flags.task, view, run));
  std::erase_if(tasks, [&](const TaskView& task) {
    return flags.failed && task.state != "FAILED";
  });
  if (tasks.empty() && flags.failed) {
    Say(absl::StrCat("no ", flags.task.empty() ? "" : "such ",
                     "task failed in run ", run.id));
  }
  const bool alone = tasks.size() == 1 && !flags.task.empty();
  absl::Status status;
  bool all_are_empty = true;
  for (const TaskView& task : tasks) {
    const std::string title =
        absl::StrCat(runner::LabelOfPath(task.path), " (", task.state, ")");
    const absl::StatusOr<std::string> log =
        view.Log(task, flags.whole_pod ? client::LogForm::kWholePod
                                       : client::LogForm::kOwnLines);
    if (!log.ok()) {
      status.Update(internal::At("the log of " + title, log.status()));
    } else if (!log->empty()) {
      if (!alone) std::cout << "==> " << Printable(title) << " <==\n";
      PrintLog(*log, !alone);
      all_are_empty = false;
    }
  }
  if (status.ok() && all_are_empty && !tasks.empty()) {
    Say(alone ? runner::LabelOfPath(tasks.front().path) + " has printed nothing"
              : "the tasks have printed nothing");
  }
  return status;
}

absl::Status PrintRunOutputs(Client& client, const ClusterFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const client::Run run,
                            client.FindRun(flags.subject));
  PENSTOCK_ASSIGN_OR_RETURN(RunView view, RunView::Load(client, run));
  absl::StatusOr<runner::Ports> outputs = ChosenOutputs(flags.task, view, run);
  if (absl::IsUnavailable(outputs.status()) && flags.metadata_host.empty()) {
    return absl::UnavailableError(absl::StrCat(
        outputs.status().message(),
        "\n  note: give the UI's URL as the host, or name the service with "
        "--metadata-host URL"));
  }
  PENSTOCK_RETURN_IF_ERROR(outputs.status());
  if (!flags.folder.empty()) {
    const client::StoreOptions store = {
        .endpoint = flags.store_endpoint,
        .transport = {.ca_file = flags.server.ca_file,
                      .timeout = absl::Seconds(flags.server.timeout_seconds)}};
    PENSTOCK_RETURN_IF_ERROR(
        DownloadOutputs(view, store, flags.folder, *outputs));
  }
  std::cout << (flags.json ? OutputsJson(*outputs) + "\n"
                           : Printable(OutputsText(*outputs)));
  return absl::OkStatus();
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
  if (run.state == "SUCCEEDED") {
    return absl::FailedPreconditionError(
        "run " + run.id + " succeeded, so there is nothing to retry");
  }
  PENSTOCK_RETURN_IF_ERROR(client.RetryRun(run.id));
  Say("Retrying run " + run.id);
  if (!flags.wait) return absl::OkStatus();
  // `run` still describes the attempt that failed, so the new attempt starts
  // from a fresh record.
  RunReport again = {{.id = run.id, .state = "PENDING"}};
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
