#include "penstock/tools/cli/verbs/events/trials.h"

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/runtime/tensorboard/value.h"

namespace penstock::cli {
namespace {

template <typename Map>
typename Map::mapped_type& FindOrAdd(Map& map, std::string_view name) {
  const auto found = map.find(name);
  return found != map.end() ? found->second : map[std::string(name)];
}

}  // namespace

void TrialCollector::Add(const tensorboard::Value& value) {
  if (value.kind == tensorboard::ValueKind::kScalar) {
    FindOrAdd(FindOrAdd(runs_, value.run).metrics, value.tag) = {
        value.scalar, value.single_precision};
  } else if (value.tag == "_hparams_/session_start_info") {
    auto decoded = tensorboard::DecodeHyperparameters(value);
    status_.Update(decoded.status());
    Run& run = FindOrAdd(runs_, value.run);
    // TensorBoard also heeds only the first.
    if (decoded.ok() && !run.hyperparameters) {
      run.hyperparameters = *std::move(decoded);
    }
  }
}

std::string TrialCollector::TrialOf(const std::string& run) const {
  for (std::string outer = run;;) {
    const auto found = runs_.find(outer);
    if (found != runs_.end() && found->second.hyperparameters) return outer;
    if (outer == ".") return run;
    const size_t slash = outer.rfind('/');
    outer = slash == std::string::npos ? "." : outer.substr(0, slash);
  }
}

std::vector<TrialRow> TrialCollector::Rows() const {
  std::map<std::string, TrialRow> by_name;
  for (const auto& [name, run] : runs_) {
    const std::string trial = TrialOf(name);
    TrialRow& row = by_name[trial];
    row.run = trial;
    if (run.hyperparameters) row.hyperparameters = *run.hyperparameters;
    std::string prefix;
    if (name != trial) {
      prefix = name.substr(trial == "." ? 0 : trial.size() + 1) + "/";
    }
    for (const auto& [tag, metric] : run.metrics) {
      // The name may be that of another metric, which must not be lost.
      std::string column = prefix + tag;
      while (!row.metrics.try_emplace(column, metric).second) {
        column.insert(0, "./");
      }
    }
  }
  std::vector<TrialRow> rows;
  for (auto& [name, row] : by_name) rows.push_back(std::move(row));
  return rows;
}

}  // namespace penstock::cli
