#include "penstock/runtime/client/internal/requests.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/client/internal/pipeline_file.h"
#include "penstock/runtime/client/internal/schedule_macros.h"
#include "penstock/sdk/base/exact_integers.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/utf8.h"
#include "re2/re2.h"

namespace penstock::client::internal {
namespace {

using ::penstock::internal::Invalid;
using ::penstock::internal::IsInexactInteger;
using ::penstock::internal::IsUtf8;

using nlohmann::json;

constexpr int kMaxPageSize = 200;
constexpr int kMaxConcurrency = 10;
constexpr int kMaxParameterDepth = 100;

absl::Status CheckUtf8(TextFields fields) {
  for (const auto& [key, text] : fields) {
    if (!IsUtf8(text)) {
      return Invalid("the ", key, " ", Quoted(text), " is not UTF-8");
    }
  }
  return absl::OkStatus();
}

// Sets the fields that are not empty.
absl::Status Set(json& object, TextFields fields) {
  PENSTOCK_RETURN_IF_ERROR(CheckUtf8(fields));
  for (const auto& [key, text] : fields) {
    if (!text.empty()) object[key] = text;
  }
  return absl::OkStatus();
}

std::string TimeText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

const char* NameOf(Predicate::Operation operation) {
  switch (operation) {
    case Predicate::Operation::kEquals:
      return "EQUALS";
    case Predicate::Operation::kNotEquals:
      return "NOT_EQUALS";
    case Predicate::Operation::kGreaterThan:
      return "GREATER_THAN";
    case Predicate::Operation::kLessThan:
      return "LESS_THAN";
    case Predicate::Operation::kContains:
      return "IS_SUBSTRING";
  }
  return "";
}

absl::StatusOr<json> ParameterValue(const std::string& name,
                                    const std::string& text) {
  std::string fault;
  json value = json::parse(
      text,
      [&](int depth, json::parse_event_t event, const json& part) {
        const bool opens = event == json::parse_event_t::array_start ||
                           event == json::parse_event_t::object_start;
        if (opens && depth >= kMaxParameterDepth) {
          fault = absl::StrCat("is nested deeper than ", kMaxParameterDepth);
        } else if (IsInexactInteger(part)) {
          fault = "has an integer past 2^53, which the server would round";
        }
        return true;
      },
      /*allow_exceptions=*/false);
  if (value.is_discarded()) {
    fault = "is not JSON; text needs double quotes around it";
  }
  if (!fault.empty()) return Invalid("parameter ", Quoted(name), " ", fault);
  return value;
}

absl::StatusOr<json> RunBody(const RunRequest& run) {
  if (run.name.empty()) return Invalid("a run needs a name");
  if (run.ir.empty() == run.pipeline_id.empty()) {
    return Invalid("a run needs either IR or the ID of a pipeline");
  }
  if (!run.version_id.empty() && run.pipeline_id.empty()) {
    return Invalid("the ID of a version needs the ID of its pipeline");
  }
  json body;
  PENSTOCK_RETURN_IF_ERROR(
      Set(body, {{"display_name", run.name},
                 {"description", run.description},
                 {"experiment_id", run.experiment_id},
                 {"service_account", run.service_account}}));
  std::string root = run.pipeline_root;
  if (run.ir.empty()) {
    PENSTOCK_RETURN_IF_ERROR(Set(body["pipeline_version_reference"],
                                 {{"pipeline_id", run.pipeline_id},
                                  {"pipeline_version_id", run.version_id}}));
  } else {
    PENSTOCK_ASSIGN_OR_RETURN(const PipelineFile file,
                              ReadPipelineFile(run.ir));
    body["pipeline_spec"] = json::parse(file.json);
    // The server ignores the pipeline root that the spec names, so the request
    // repeats it.
    if (root.empty()) root = file.default_root;
  }
  json& config = body["runtime_config"];
  PENSTOCK_RETURN_IF_ERROR(Set(config, {{"pipeline_root", root}}));
  json& parameters = config["parameters"] = json::object();
  for (const auto& [name, text] : run.parameters) {
    PENSTOCK_RETURN_IF_ERROR(CheckUtf8({{"parameter name", name}}));
    PENSTOCK_ASSIGN_OR_RETURN(parameters[name], ParameterValue(name, text));
  }
  return body;
}

absl::StatusOr<json> Trigger(const Schedule& schedule) {
  const bool periodic = schedule.interval != absl::ZeroDuration();
  if (schedule.cron.empty() != periodic) {
    return Invalid("a schedule needs either a cron expression or an interval");
  }
  if (schedule.start && schedule.end && *schedule.end <= *schedule.start) {
    return Invalid("a schedule must end after it starts");
  }
  json trigger;
  json& rule = trigger[periodic ? "periodic_schedule" : "cron_schedule"];
  if (periodic) {
    const int64_t seconds = absl::ToInt64Seconds(schedule.interval);
    if (seconds < 1 || absl::Seconds(seconds) != schedule.interval) {
      return Invalid("an interval is a positive number of whole seconds, not ",
                     absl::FormatDuration(schedule.interval));
    }
    rule["interval_second"] = absl::StrCat(seconds);
  } else {
    // The server would read the minutes of a crontab line as seconds.
    const std::vector<std::string_view> fields = absl::StrSplit(
        schedule.cron, absl::ByAsciiWhitespace(), absl::SkipEmpty());
    if (fields.size() != 6) {
      return Invalid("the cron expression ", Quoted(schedule.cron),
                     " must have six fields, seconds first, such as "
                     "'0 30 2 * * *' for 02:30 each day");
    }
    PENSTOCK_RETURN_IF_ERROR(Set(rule, {{"cron", absl::StrJoin(fields, " ")}}));
  }
  if (schedule.start) rule["start_time"] = TimeText(*schedule.start);
  if (schedule.end) rule["end_time"] = TimeText(*schedule.end);
  return trigger;
}

Request Post(std::string path, const json& body) {
  return {.method = "POST",
          .path = std::move(path),
          .effect = Effect::kOnce,
          .body = body.dump()};
}

absl::StatusOr<Request> PostFile(std::string path, const Upload& upload,
                                 TextFields owner) {
  PENSTOCK_ASSIGN_OR_RETURN(PipelineFile file, ReadPipelineFile(upload.ir));
  const std::string& name = upload.name.empty() ? file.name : upload.name;
  if (name.empty()) return Invalid("a pipeline needs a name");
  const TextFields fields = {{"name", name},
                             {"description", upload.description}};
  PENSTOCK_RETURN_IF_ERROR(CheckUtf8(fields));
  return Request{.method = "POST",
                 .path = std::move(path),
                 .query = AddToQuery(AddToQuery("", fields), owner),
                 .effect = Effect::kOnce,
                 .file = std::move(file.yaml)};
}

}  // namespace

std::string AddToQuery(std::string query, TextFields fields) {
  for (const auto& [key, text] : fields) {
    if (text.empty()) continue;
    absl::StrAppend(&query, query.empty() ? "" : "&", key, "=", Escape(text));
  }
  return query;
}

absl::StatusOr<std::string> PathOf(std::string_view collection,
                                   std::string_view id) {
  static const LazyRE2 kId = {R"([\w-]+)"};
  if (!RE2::FullMatch(id, *kId)) return Invalid(Quoted(id), " is not an ID");
  return absl::StrCat(collection, "/", id);
}

absl::StatusOr<std::string> ListQuery(const ListOptions& options) {
  if (options.page_size < 1 || options.page_size > kMaxPageSize) {
    return Invalid("the page size must be from 1 to ", kMaxPageSize, ", not ",
                   options.page_size);
  }
  std::size_t page_size = options.page_size;
  if (options.limit > 0) page_size = std::min(page_size, options.limit);
  json filter;
  for (const Predicate& predicate : options.filter) {
    PENSTOCK_RETURN_IF_ERROR(
        CheckUtf8({{"key", predicate.key}, {"text", predicate.text}}));
    json& item = filter["predicates"].emplace_back();
    item["key"] = predicate.key;
    item["operation"] = NameOf(predicate.operation);
    if (predicate.time) {
      item["timestamp_value"] = TimeText(*predicate.time);
    } else {
      item["string_value"] = predicate.text;
    }
  }
  // The server percent-decodes the filter twice, so it is encoded twice.
  return AddToQuery(
      "", {{"page_size", absl::StrCat(page_size)},
           {"sort_by", options.sort_by},
           {"filter", filter.is_null() ? "" : Escape(filter.dump())}});
}

absl::StatusOr<Request> NewExperiment(std::string_view name,
                                      std::string_view description,
                                      std::string_view name_space) {
  if (name.empty()) return Invalid("an experiment needs a name");
  json body;
  PENSTOCK_RETURN_IF_ERROR(Set(body, {{"display_name", name},
                                      {"description", description},
                                      {"namespace", name_space}}));
  return Post("/experiments", body);
}

absl::StatusOr<Request> NewPipeline(const Upload& upload,
                                    std::string_view name_space) {
  return PostFile("/pipelines/upload", upload, {{"namespace", name_space}});
}

absl::StatusOr<Request> NewVersion(const Upload& upload,
                                   std::string_view pipeline_id) {
  if (upload.name.empty()) return Invalid("a version needs a name");
  PENSTOCK_RETURN_IF_ERROR(PathOf("/pipelines", pipeline_id).status());
  return PostFile("/pipelines/upload_version", upload,
                  {{"pipelineid", pipeline_id}});
}

absl::StatusOr<Request> NewRun(const RunRequest& run) {
  PENSTOCK_ASSIGN_OR_RETURN(const json body, RunBody(run));
  return Post("/runs", body);
}

absl::StatusOr<Request> NewRecurringRun(const RunRequest& run,
                                        const Schedule& schedule,
                                        std::string_view name_space) {
  if (schedule.max_concurrency < 1 ||
      schedule.max_concurrency > kMaxConcurrency) {
    return Invalid("a schedule's concurrency must be from 1 to ",
                   kMaxConcurrency, ", not ", schedule.max_concurrency);
  }
  PENSTOCK_ASSIGN_OR_RETURN(json body, RunBody(run));
  // The runs of a pipeline's latest version are made by the API server, which
  // does not give them the labels that Argo would need.
  if (!run.ir.empty() || !run.version_id.empty()) {
    for (auto& [name, value] : body["runtime_config"]["parameters"].items()) {
      if (!value.is_string()) continue;
      const absl::StatusOr<std::string> text =
          WithMacrosForArgo(value.get_ref<const std::string&>());
      PENSTOCK_RETURN_IF_ERROR(
          penstock::internal::At("parameter " + Quoted(name), text.status()));
      value = *text;
    }
  }
  PENSTOCK_ASSIGN_OR_RETURN(body["trigger"], Trigger(schedule));
  body["max_concurrency"] = absl::StrCat(schedule.max_concurrency);
  body["mode"] = schedule.enabled ? "ENABLE" : "DISABLE";
  if (!schedule.catch_up) body["no_catchup"] = true;
  // The server takes the namespace from the experiment, if there is one.
  if (run.experiment_id.empty()) {
    PENSTOCK_RETURN_IF_ERROR(Set(body, {{"namespace", name_space}}));
  }
  return Post("/recurringruns", body);
}

}  // namespace penstock::client::internal
