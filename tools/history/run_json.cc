#include "penstock/tools/history/run_json.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "penstock/tools/cli/terminal/display.h"
#include "penstock/tools/history/fields.h"

namespace penstock::history {
namespace {

std::string TimeText(absl::Time time) {
  return absl::FormatTime(time, absl::UTCTimeZone());
}

nlohmann::json ArtifactsJson(const runner::Ports& ports) {
  nlohmann::json all = nlohmann::json::object();
  for (const auto& [name, port] : ports.artifacts) {
    nlohmann::json items = nlohmann::json::array();
    for (const auto& [uri, type, metadata] : port.items)
      items.push_back({{"uri", uri}, {"type", type}, {"metadata", metadata}});
    all[name] = port.is_list || items.size() != 1 ? items : items.front();
  }
  return all;
}

// Puts the fields of `more` after those of the JSON text `object`. Neither may
// be empty.
std::string Extended(std::string object, const nlohmann::json& more) {
  return object.replace(object.rfind('}'), 1, "," + JsonText(more).substr(1));
}

}  // namespace

std::string CommitText(const runner::GitState& git) {
  return absl::StrCat(git.commit.substr(0, 8), git.has_changes ? "*" : "");
}

nlohmann::json RunFacts(const runner::RunInfo& run) {
  nlohmann::json facts;
  facts["run"] = run.id;
  facts["pipeline"] = run.pipeline;
  facts["state"] = runner::StateName(run.state);
  if (run.state != runner::State::kDamaged)
    facts["start_time"] = TimeText(run.start_time);
  if (run.end_time) facts["end_time"] = TimeText(*run.end_time);
  if (run.git) {
    facts["git"] = {{"commit", run.git->commit},
                    {"uncommitted_changes", run.git->has_changes}};
  }
  return facts;
}

std::string ShowJson(const runner::RunInfo& run,
                     std::span<const runner::TaskRecord> tasks) {
  std::vector<std::string> items;
  for (const runner::TaskRecord& task : tasks) {
    nlohmann::json more = {{"artifacts", ArtifactsJson(task.outputs)}};
    if (task.attempts > 0) more["start_time"] = TimeText(task.start_time);
    const bool has_ended = task.state != runner::State::kRunning &&
                           task.state != runner::State::kRetrying &&
                           task.state != runner::State::kInterrupted;
    if (task.attempts > 0 && has_ended)
      more["end_time"] = TimeText(task.start_time + task.duration);
    items.push_back(Extended(cli::TaskJson(task), more));
  }
  nlohmann::json more = RunFacts(run);
  more.erase("run");
  more.erase("state");
  more["parameters"] = ValuesOf(*run.inputs);
  more["artifacts"] = ArtifactsJson(run.outputs);
  return Extended(
      cli::RunJson(run.id, {run.state, run.message, run.outputs}, items), more);
}

}  // namespace penstock::history
