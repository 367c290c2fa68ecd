#include "penstock/tools/cli/verbs/runs/commands.h"

#include <algorithm>
#include <cstddef>
#include <iostream>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/provenance/completer.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/tools/cli/terminal/display.h"
#include "penstock/tools/cli/terminal/print_log.h"
#include "penstock/tools/cli/terminal/table.h"
#include "penstock/tools/cli/verbs/runs/follow.h"
#include "penstock/tools/cli/verbs/runs/report_file.h"
#include "penstock/tools/history/run_json.h"
#include "penstock/tools/report/load.h"
#include "penstock/tools/report/report.h"

namespace penstock::cli {
namespace {

using runner::RunInfo;
using runner::State;
using runner::Store;
using runner::TaskRecord;

std::string Started(const RunInfo& run) {
  if (run.state == State::kDamaged) return "";
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", run.start_time,
                          absl::LocalTimeZone());
}

std::string Took(const RunInfo& run) {
  return run.end_time ? DurationText(*run.end_time - run.start_time) : "";
}

// The tasks that --task and --failed choose.
absl::StatusOr<std::vector<TaskRecord>> ChosenTasks(Store& store,
                                                    const RunInfo& run,
                                                    const RunsFlags& flags) {
  std::vector<TaskRecord> tasks;
  std::set<std::string> names;
  PENSTOCK_RETURN_IF_ERROR(
      store.ForEachTask(run.id, [&](const TaskRecord& task) {
        names.insert(task.name);
        if (flags.task.empty() || Selects(flags.task, task))
          tasks.push_back(task);
      }));
  if (tasks.empty() && !flags.task.empty()) {
    const std::string hint =
        DidYouMean(flags.task, {names.begin(), names.end()});
    return absl::NotFoundError(
        absl::StrCat("run ", run.id, " has no task ", Quoted(flags.task), "; ",
                     hint.empty() ? "`runs show` lists them" : hint));
  }
  std::erase_if(tasks, [&](const TaskRecord& task) {
    return flags.failed && task.state != State::kFailed;
  });
  return tasks;
}

void PrintRemoval(const runner::Removal& removal, const RunsFlags& flags) {
  if (flags.dry_run) {
    for (const std::string& id : removal.ids)
      std::cout << Printable(id) << "\n";
  }
  std::cout << absl::StrFormat("%s %d run%s and %.1f MB of files.\n",
                               flags.dry_run ? "Would delete" : "Deleted",
                               removal.runs, removal.runs == 1 ? "" : "s",
                               static_cast<double>(removal.bytes) / 1e6);
}

}  // namespace

absl::Status ListRuns(Store& store, const RunsFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::vector<RunInfo> runs, store.ListRuns());
  if (!flags.json) {
    Rows rows = {{"RUN", "PIPELINE", "STATE", "STARTED", "TIME"}};
    for (const RunInfo& run : runs) {
      rows.push_back({run.id, run.pipeline, std::string(StateName(run.state)),
                      Started(run), Took(run)});
    }
    PrintTable(std::move(rows));
    return absl::OkStatus();
  }
  nlohmann::json list = nlohmann::json::array();
  for (const RunInfo& run : runs) {
    nlohmann::json& item = list.emplace_back();
    item["run"] = run.id;
    item["pipeline"] = run.pipeline;
    item["state"] = StateName(run.state);
    item["folder"] = run.folder;
    if (run.state != State::kDamaged) {
      item["start_time"] =
          absl::FormatTime(run.start_time, absl::UTCTimeZone());
    }
    if (run.end_time) {
      item["end_time"] = absl::FormatTime(*run.end_time, absl::UTCTimeZone());
    }
    if (!run.message.empty()) item["message"] = run.message;
  }
  std::cout << list.dump(-1, ' ', false,
                         nlohmann::json::error_handler_t::replace)
            << "\n";
  return absl::OkStatus();
}

absl::Status ShowRun(Store& store, const RunsFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(RunInfo run, store.FindRun(flags.run));
  PENSTOCK_ASSIGN_OR_RETURN(const auto tasks, ChosenTasks(store, run, flags));
  if (flags.json) {
    runner::RunCompleter(store).AddInputs(run);
    std::cout << history::ShowJson(run, tasks);
    return absl::OkStatus();
  }
  Rows facts = {{"run:", run.id},
                {"pipeline:", run.pipeline},
                {"state:", std::string(StateName(run.state))},
                {"message:", run.message},
                {"started:", Started(run)},
                {"time:", Took(run)},
                {"commit:", run.git ? history::CommitText(*run.git) : ""},
                {"folder:", run.folder}};
  std::erase_if(facts, [](const auto& row) { return row[1].empty(); });
  for (const auto& [name, value] : run.params) {
    facts.push_back({"param:", absl::StrCat(name, "=", value)});
  }
  PrintTable(std::move(facts));
  std::cout << "\n";
  Rows rows = {{"STATE", "TIME", "CPU", "MEMORY", "TASK", "NOTE"}};
  for (const TaskRecord& task : tasks) {
    if (task.is_added && task.state != State::kFailed && flags.task.empty())
      continue;
    rows.push_back({std::string(StateName(task.state)),
                    task.attempts > 0 ? DurationText(task.duration) : "",
                    CpuTimeText(task), PeakMemoryText(task), task.label,
                    task.message.empty() ? task.cache_note : task.message});
  }
  PrintTable(std::move(rows));
  return absl::OkStatus();
}

absl::Status PrintLogs(Store& store, const RunsFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const RunInfo run, store.FindRun(flags.run));
  if (flags.follow) {
    PENSTOCK_RETURN_IF_ERROR(FollowLogs(store, run.id, flags));
    // Only now is it known that --task names no task.
    return ChosenTasks(store, run, flags).status();
  }
  PENSTOCK_ASSIGN_OR_RETURN(const auto tasks, ChosenTasks(store, run, flags));
  const bool alone = tasks.size() == 1 && !flags.task.empty();
  if (tasks.empty() && flags.failed) {
    std::cerr << "no " << (flags.task.empty() ? "" : "such ")
              << "task failed in run " << run.id << "\n";
  }
  absl::Status status;
  for (const TaskRecord& task : tasks) {
    const std::string title =
        absl::StrCat(Printable(task.label), " (", StateName(task.state), ")");
    if (task.log.empty()) {
      if (alone) std::cerr << title << " has no log\n";
      continue;
    }
    if (!alone) std::cout << "==> " << title << " <==\n";
    status.Update(CopyLog(task.log, !alone));
  }
  return status;
}

absl::Status PrintOutputs(Store& store, const RunsFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const RunInfo run, store.FindRun(flags.run));
  runner::Ports outputs = run.outputs;
  State state = run.state;
  std::string subject = "run " + run.id;
  if (!flags.task.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(auto tasks, ChosenTasks(store, run, flags));
    // A whole path or label wins over those that only contain it.
    auto exact = std::ranges::find(tasks, flags.task, &TaskRecord::path);
    if (std::ranges::count(tasks, flags.task, &TaskRecord::label) == 1)
      exact = std::ranges::find(tasks, flags.task, &TaskRecord::label);
    if (exact == tasks.end() && tasks.size() > 1) {
      const TaskRecord& first = tasks.front();
      return absl::InvalidArgumentError(absl::StrCat(
          Quoted(flags.task), " matches ", tasks.size(),
          " tasks; give one, such as ",
          Quoted(first.label == flags.task ? first.path : first.label)));
    }
    const TaskRecord& task = exact == tasks.end() ? tasks.front() : *exact;
    outputs = task.outputs;
    state = task.state;
    subject = "task " + Quoted(task.label);
  }
  if (state != State::kSucceeded && state != State::kCached) {
    return absl::FailedPreconditionError(absl::StrCat(
        subject, " has no outputs: its state is ", StateName(state)));
  }
  std::cout << (flags.json ? OutputsJson(outputs) + "\n"
                           : Printable(OutputsText(outputs)));
  return absl::OkStatus();
}

absl::Status WriteReport(Store& store, const RunsFlags& flags) {
  PENSTOCK_ASSIGN_OR_RETURN(const RunInfo run, store.FindRun(flags.run));
  PENSTOCK_ASSIGN_OR_RETURN(const auto data, report::LoadRun(store, run));
  if (!data.ir_error.empty()) {
    std::cerr << "warning: the report has no graph: " << data.ir_error << "\n";
  }
  const std::string path = flags.output.empty()
                               ? absl::StrCat("report-", run.id, ".html")
                               : flags.output;
  PENSTOCK_RETURN_IF_ERROR(
      CheckReportFile(path, flags.root, store, data.tasks));
  PENSTOCK_RETURN_IF_ERROR(
      internal::WriteOutput(path, report::RenderReport(data)));
  // A stream may be standard output itself.
  if (!internal::IsStream(path)) std::cout << path << "\n";
  return absl::OkStatus();
}

absl::Status DeleteRuns(Store& store, const RunsFlags& flags) {
  std::set<std::string> ids;
  for (const std::string& name : flags.runs) {
    PENSTOCK_ASSIGN_OR_RETURN(const RunInfo run, store.FindRun(name));
    ids.insert(run.id);
  }
  PENSTOCK_ASSIGN_OR_RETURN(const runner::Removal removal,
                            store.DeleteRuns({ids.begin(), ids.end()}));
  PrintRemoval(removal, flags);
  return absl::OkStatus();
}

absl::Status CleanRuns(Store& store, const RunsFlags& flags) {
  runner::CleanOptions options{.dry_run = flags.dry_run};
  if (flags.keep >= 0) options.keep = flags.keep;
  PENSTOCK_ASSIGN_OR_RETURN(const runner::Removal removal,
                            store.CleanUp(options));
  PrintRemoval(removal, flags);
  return absl::OkStatus();
}

}  // namespace penstock::cli
