#include "penstock/tools/cli/verbs/cluster/print.h"

#include <iostream>
#include <utility>

#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/labels.h"
#include "penstock/tools/cli/terminal/display.h"
#include "penstock/tools/cli/terminal/table.h"

namespace penstock::cli {
namespace {

using Json = nlohmann::json;

std::string LocalTime(std::optional<absl::Time> time) {
  return time ? absl::FormatTime("%Y-%m-%d %H:%M:%S", *time,
                                 absl::LocalTimeZone())
              : "";
}

void SetTime(Json& object, const char* key, std::optional<absl::Time> time) {
  if (time) object[key] = absl::FormatTime(*time, absl::UTCTimeZone());
}

// Describes how a run or task ended, with the same JSON keys as a local run
// uses.
Json Outcome(const std::string& name, const std::string& state,
             const std::string& message, std::optional<absl::Time> start,
             std::optional<absl::Time> end) {
  Json object = {{"name", name}, {"state", state}};
  if (!message.empty()) object["message"] = message;
  SetTime(object, "start_time", start);
  SetTime(object, "end_time", end);
  return object;
}

Json ToJson(const client::Run& run) {
  Json object =
      Outcome(run.name, run.state, run.error, run.created, run.finished);
  object["run"] = run.id;
  object["experiment_id"] = run.experiment_id;
  return object;
}

Json ToJson(const client::RecurringRun& recurring) {
  const client::Schedule& schedule = recurring.schedule;
  Json object = {{"schedule", recurring.id},
                 {"name", recurring.name},
                 {"experiment_id", recurring.experiment_id},
                 {"enabled", schedule.enabled},
                 {"catch_up", schedule.catch_up},
                 {"max_concurrency", schedule.max_concurrency}};
  if (schedule.cron.empty()) {
    object["every_seconds"] = absl::ToInt64Seconds(schedule.interval);
  } else {
    object["cron"] = schedule.cron;
  }
  SetTime(object, "start_time", schedule.start);
  SetTime(object, "end_time", schedule.end);
  return object;
}

void Print(const Json& value) {
  std::cout << value.dump(-1, ' ', false, Json::error_handler_t::replace)
            << "\n";
}

template <typename T>
void PrintList(const std::vector<T>& items) {
  Json list = Json::array();
  for (const T& item : items) list.push_back(ToJson(item));
  Print(list);
}

}  // namespace

void Say(const std::string& line) { std::cerr << Printable(line + "\n"); }

std::string Took(std::optional<absl::Time> start,
                 std::optional<absl::Time> end) {
  if (!start || !end) return "";
  // The server's times are whole seconds.
  const absl::Duration took = absl::Trunc(*end - *start, absl::Seconds(1));
  return took > absl::ZeroDuration() ? absl::FormatDuration(took) : "0s";
}

std::string Took(const client::TaskView& task) {
  return task.state == "CACHED" || task.state == "SKIPPED"
             ? ""
             : Took(task.started, task.finished);
}

void PrintRun(const RunReport& report) {
  const client::Run& run = report.run;
  Rows facts = {{"run:", run.id},
                {"name:", run.name},
                {"state:", run.state},
                {"message:", report.cause},
                {"started:", LocalTime(run.created)},
                {"time:", Took(run.created, run.finished)}};
  std::erase_if(facts, [](const auto& row) { return row[1].empty(); });
  PrintTable(std::move(facts));
  std::cout << "\n";
  Rows rows = {{"STATE", "TIME", "TASK", "NOTE"}};
  for (const client::TaskView& task : report.tasks) {
    rows.push_back(
        {task.state, Took(task), runner::LabelOfPath(task.path), task.message});
  }
  PrintTable(std::move(rows));
  for (const client::TaskView& task : report.tasks) {
    if (task.state != "FAILED") continue;
    const std::string& tail = report.failures.at(task.full_path).tail;
    if (tail.empty()) continue;
    std::cout << Printable("\n==> " + runner::LabelOfPath(task.path) +
                           " (FAILED) <==\n" + tail);
  }
}

void PrintRuns(const std::vector<client::Run>& runs) {
  Rows rows = {{"RUN", "STATE", "STARTED", "TIME", "NAME"}};
  for (const client::Run& run : runs) {
    rows.push_back({run.id, run.state, LocalTime(run.created),
                    Took(run.created, run.finished), run.name});
  }
  PrintTable(std::move(rows));
}

void PrintSchedules(const std::vector<client::RecurringRun>& schedules) {
  Rows rows = {{"SCHEDULE", "STATE", "WHEN", "NAME"}};
  for (const client::RecurringRun& recurring : schedules) {
    const client::Schedule& schedule = recurring.schedule;
    rows.push_back({recurring.id, schedule.enabled ? "ENABLED" : "DISABLED",
                    schedule.cron.empty()
                        ? "every " + absl::FormatDuration(schedule.interval)
                        : schedule.cron,
                    recurring.name});
  }
  PrintTable(std::move(rows));
}

void PrintJson(const RunReport& report) {
  Json object = ToJson(report.run);
  if (!report.cause.empty()) object["message"] = report.cause;
  Json& tasks = object["tasks"] = Json::array();
  for (const client::TaskView& task : report.tasks) {
    Json& item = tasks.emplace_back(Outcome(task.name, task.state, task.message,
                                            task.started, task.finished));
    item["path"] = task.path;
    if (task.failure_is_allowed) item["failure_is_allowed"] = true;
    if (!task.pods.empty()) item["pod"] = task.pods.back().name;
    if (!task.pods.empty() && !task.in_driver) {
      item["attempts"] = task.pods.size();
    }
  }
  Print(object);
}

void PrintJson(const std::vector<client::Run>& runs) { PrintList(runs); }

void PrintJson(const client::PipelineVersion& version) {
  Print({{"version", version.id},
         {"name", version.name},
         {"pipeline_id", version.pipeline_id}});
}

void PrintJson(const client::RecurringRun& schedule) {
  Print(ToJson(schedule));
}

void PrintJson(const std::vector<client::RecurringRun>& schedules) {
  PrintList(schedules);
}

}  // namespace penstock::cli
