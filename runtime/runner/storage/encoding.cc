#include "penstock/runtime/runner/storage/encoding.h"

#include <cstdint>
#include <set>
#include <utility>

namespace penstock::runner::internal {
namespace {

using Json = nlohmann::json;

State StateFromJson(const Json& value) {
  const auto& name = value.get_ref<const std::string&>();
  for (const State state :
       {State::kRunning, State::kRetrying, State::kSucceeded, State::kCached,
        State::kFailed, State::kCanceled, State::kSkipped}) {
    if (name == StateName(state)) return state;
  }
  return State::kInterrupted;
}

absl::Time TimeFromJson(const Json& value) {
  return absl::FromUnixMicros(value.get<int64_t>());
}

Usage UsageFromJson(const Json& task) {
  Usage usage;
  if (task.contains("cpu_time"))
    usage.cpu_time = absl::Microseconds(task["cpu_time"].get<int64_t>());
  if (task.contains("peak_memory"))
    usage.peak_memory_bytes = task["peak_memory"].get<int64_t>();
  return usage;
}

Ports PortsFromJson(const Json& value) {
  Ports ports;
  value.at("parameters").get_to(ports.parameters);
  for (const auto& [name, port] : value.at("artifacts").items()) {
    Artifacts& artifacts = ports.artifacts[name];
    port.at("is_list").get_to(artifacts.is_list);
    for (const Json& item : port.at("items")) {
      artifacts.items.push_back(
          {item.at("uri"), item.at("type"), item.at("metadata")});
    }
  }
  return ports;
}

}  // namespace

std::string Pack(const Json& value) {
  std::string bytes;
  Json::to_cbor(value, bytes);
  return bytes;
}

Json Unpack(std::string_view bytes) { return Json::from_cbor(bytes); }

Json ToJson(const Ports& ports) {
  Json value;
  value["parameters"] = ports.parameters;
  Json& all = value["artifacts"] = Json::object();
  for (const auto& [name, artifacts] : ports.artifacts) {
    all[name]["is_list"] = artifacts.is_list;
    Json& items = all[name]["items"] = Json::array();
    for (const Artifact& artifact : artifacts.items) {
      Json& item = items.emplace_back();
      item["uri"] = artifact.uri;
      item["type"] = artifact.type;
      item["metadata"] = artifact.metadata;
    }
  }
  return value;
}

Json ToJson(const TaskRecord& task) {
  Json value;
  value["name"] = task.name;
  value["path"] = task.path;
  value["state"] = StateName(task.state);
  value["message"] = task.message;
  value["cache_note"] = task.cache_note;
  value["command"] = task.command;
  value["inputs"] = ToJson(task.inputs);
  value["outputs"] = ToJson(task.outputs);
  value["log"] = task.log;
  value["attempts"] = task.attempts;
  value["start_time"] = absl::ToUnixMicros(task.start_time);
  value["duration"] = absl::ToInt64Microseconds(task.duration);
  if (task.label != task.path) value["label"] = task.label;
  if (task.is_added) value["is_added"] = true;
  if (task.failure_is_allowed) value["failure_is_allowed"] = true;
  if (const auto time = task.usage.cpu_time)
    value["cpu_time"] = absl::ToInt64Microseconds(*time);
  if (const auto bytes = task.usage.peak_memory_bytes)
    value["peak_memory"] = *bytes;
  if (!task.gpus.empty()) value["gpus"] = task.gpus;
  if (!task.defaulted.empty()) value["defaulted"] = task.defaulted;
  if (!task.need_names.empty()) value["need_names"] = task.need_names;
  return value;
}

TaskRecord TaskFromJson(const Json& value) {
  return {.name = value.at("name"),
          .path = value.at("path"),
          .label = value.contains("label")
                       ? value["label"].get<std::string>()
                       : LabelOfPath(value.at("path").get<std::string>()),
          .state = StateFromJson(value.at("state")),
          .message = value.at("message"),
          .cache_note = value.at("cache_note"),
          .command = value.at("command"),
          .inputs = PortsFromJson(value.at("inputs")),
          .outputs = PortsFromJson(value.at("outputs")),
          .log = value.at("log"),
          .attempts = value.at("attempts"),
          .start_time = TimeFromJson(value.at("start_time")),
          .duration = absl::Microseconds(value.at("duration").get<int64_t>()),
          .failure_is_allowed = value.value("failure_is_allowed", false),
          .is_added = value.value("is_added", false),
          .usage = UsageFromJson(value),
          .gpus = value.value("gpus", std::vector<std::string>()),
          .defaulted = value.value("defaulted", std::set<std::string>()),
          .need_names =
              value.value("need_names", std::map<std::string, std::string>())};
}

Json ToJson(const RunInfo& run) {
  Json value;
  value["id"] = run.id;
  value["pipeline"] = run.pipeline;
  // A reader that knows no such state takes a stopped run for a canceled one.
  const bool is_stopped = run.state == State::kStopped;
  value["state"] = StateName(is_stopped ? State::kCanceled : run.state);
  if (is_stopped) value["stopped"] = true;
  value["message"] = run.message;
  value["start_time"] = absl::ToUnixMicros(run.start_time);
  if (run.end_time) value["end_time"] = absl::ToUnixMicros(*run.end_time);
  value["params"] = run.params;
  value["outputs"] = ToJson(run.outputs);
  value["working_directory"] = run.working_directory;
  if (run.git) {
    value["git"] = {{"commit", run.git->commit},
                    {"has_changes", run.git->has_changes}};
  }
  if (run.inputs) value["inputs"] = ToJson(*run.inputs);
  if (run.metrics) value["metrics"] = *run.metrics;
  return value;
}

RunInfo RunFromJson(const Json& value) {
  RunInfo run{.id = value.at("id"),
              .pipeline = value.at("pipeline"),
              .state = StateFromJson(value.at("state")),
              .message = value.at("message"),
              .start_time = TimeFromJson(value.at("start_time")),
              .outputs = PortsFromJson(value.at("outputs")),
              .working_directory = value.at("working_directory")};
  if (value.value("stopped", false)) run.state = State::kStopped;
  if (value.contains("end_time"))
    run.end_time = TimeFromJson(value["end_time"]);
  value.at("params").get_to(run.params);
  if (const auto git = value.find("git"); git != value.end())
    run.git = GitState{git->at("commit"), git->at("has_changes")};
  if (value.contains("inputs")) run.inputs = PortsFromJson(value["inputs"]);
  if (value.contains("metrics")) run.metrics = value["metrics"].get<Metrics>();
  return run;
}

}  // namespace penstock::runner::internal
