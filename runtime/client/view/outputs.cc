#include "penstock/runtime/client/view/outputs.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/quoting.h"
#include "re2/re2.h"

namespace penstock::client::internal {
namespace {

// An instance of a task: its record, and what the IR says of it.
struct Instance {
  const Execution* record;
  const ml_pipelines::ComponentSpec* component;
  bool is_loop = false;
};

struct Values {
  runner::Ports ports;
  // The parameters that are lists because a loop collected them.
  std::set<std::string> collected;
};

class OutputFinder {
 public:
  OutputFinder(const ml_pipelines::PipelineSpec& spec,
               const std::vector<Execution>& executions)
      : spec_(spec) {
    // A run that was retried has several records of a task, of which the last
    // one counts.
    for (const Execution& execution : executions) {
      if (execution.parent == 0) {
        root_ = &execution;
      } else if (execution.parent >= execution.id) {
        continue;  // A parent is older than its tasks, so nothing can cycle.
      } else if (execution.iteration) {
        iterations_[execution.parent][*execution.iteration] = &execution;
      } else {
        tasks_[{execution.parent, execution.task}] = &execution;
      }
    }
  }

  std::optional<Instance> At(std::string_view path) {
    if (root_ == nullptr) return std::nullopt;
    std::optional<Instance> at = Instance{root_, &spec_.root()};
    for (std::string_view key : absl::StrSplit(path, '/', absl::SkipEmpty())) {
      int64_t index = -1;
      RE2::FullMatch(key, R"((.*)\[(\d+)\])", &key, &index);
      at = Inner(*at, std::string(key));
      if (!at) break;
      if (index < 0) continue;
      const Execution* iteration = iterations_[at->record->id][index];
      if (iteration == nullptr) return std::nullopt;
      at = Instance{iteration, at->component};
    }
    return at;
  }

  const Values& ValuesOf(const Instance& instance) {
    const auto [known, is_new] = values_.try_emplace(instance.record->id);
    if (is_new && !instance.record->is_skipped) {
      known->second = instance.is_loop                ? OfLoop(instance)
                      : instance.component->has_dag() ? OfGroup(instance)
                                                      : OfLeaf(instance);
    }
    return known->second;
  }

 private:
  std::optional<Instance> Inner(const Instance& group,
                                const std::string& key) const {
    const auto& tasks = group.component->dag().tasks();
    const auto task = tasks.find(key);
    if (task == tasks.end()) return std::nullopt;
    const auto component =
        spec_.components().find(task->second.component_ref().name());
    auto record = tasks_.find({group.record->id, key});
    // An importer is recorded under its display name.
    if (record == tasks_.end()) {
      const std::string& name = task->second.task_info().name();
      if (!tasks.contains(name)) record = tasks_.find({group.record->id, name});
    }
    if (record == tasks_.end() || component == spec_.components().end()) {
      return std::nullopt;
    }
    return Instance{record->second, &component->second,
                    task->second.has_parameter_iterator()};
  }

  // Keeps only the declared outputs, since Kubeflow adds the log as one.
  static Values OfLeaf(const Instance& leaf) {
    if (!leaf.record->has_succeeded) return {};
    const auto& declared = leaf.component->output_definitions();
    Values values = {.ports = leaf.record->outputs};
    std::erase_if(values.ports.parameters, [&](const auto& output) {
      return !declared.parameters().contains(output.first);
    });
    std::erase_if(values.ports.artifacts, [&](const auto& output) {
      return !declared.artifacts().contains(output.first);
    });
    // The metadata does not tell 1.0 from 1.
    for (auto& [name, value] : values.ports.parameters) {
      if (value.is_number() && ir::TypeOf(declared.parameters().at(name)) ==
                                   ml_pipelines::ParameterType::NUMBER_DOUBLE) {
        value = value.get<double>();
      }
    }
    for (auto& [name, artifacts] : values.ports.artifacts) {
      artifacts.is_list = declared.artifacts().at(name).is_artifact_list();
    }
    return values;
  }

  Values OfGroup(const Instance& group) {
    const Values none;
    const auto of = [&](const std::string& key) -> const Values& {
      const std::optional<Instance> task = Inner(group, key);
      return task ? ValuesOf(*task) : none;
    };
    Values values;
    const ml_pipelines::DagOutputsSpec& outputs =
        group.component->dag().outputs();
    for (const auto& [name, output] : outputs.parameters()) {
      auto choices = output.value_from_oneof().parameter_selectors();
      if (output.has_value_from_parameter()) {
        *choices.Add() = output.value_from_parameter();
      }
      for (const auto& choice : choices) {
        const Values& from = of(choice.producer_subtask());
        const std::string& key = choice.output_parameter_key();
        if (!from.ports.parameters.contains(key)) continue;
        values.ports.parameters[name] = from.ports.parameters.at(key);
        if (from.collected.contains(key)) values.collected.insert(name);
        break;
      }
    }
    for (const auto& [name, output] : outputs.artifacts()) {
      for (const auto& choice : output.artifact_selectors()) {
        const auto& from = of(choice.producer_subtask()).ports.artifacts;
        if (!from.contains(choice.output_artifact_key())) continue;
        values.ports.artifacts[name] = from.at(choice.output_artifact_key());
        break;
      }
    }
    return values;
  }

  Values OfLoop(const Instance& loop) {
    Values values;
    const auto& declared = loop.component->output_definitions();
    for (const auto& [name, output] : declared.parameters()) {
      values.ports.parameters[name] = nlohmann::json::array();
      values.collected.insert(name);
    }
    for (const auto& [name, output] : declared.artifacts()) {
      values.ports.artifacts[name].is_list = true;
    }
    for (const auto& [index, record] : iterations_[loop.record->id]) {
      if (record == nullptr) continue;
      const Values& one = ValuesOf({record, loop.component});
      for (auto& [name, list] : values.ports.parameters) {
        if (!one.ports.parameters.contains(name)) continue;
        const nlohmann::json& value = one.ports.parameters.at(name);
        if (one.collected.contains(name)) {
          list.insert(list.end(), value.begin(), value.end());
        } else {
          list.push_back(value);
        }
      }
      for (auto& [name, list] : values.ports.artifacts) {
        if (!one.ports.artifacts.contains(name)) continue;
        const auto& items = one.ports.artifacts.at(name).items;
        list.items.insert(list.items.end(), items.begin(), items.end());
      }
    }
    return values;
  }

  const ml_pipelines::PipelineSpec& spec_;
  const Execution* root_ = nullptr;
  // These two are by the ID of the group or the loop around the record.
  std::map<std::pair<int64_t, std::string>, const Execution*> tasks_;
  std::map<int64_t, std::map<int64_t, const Execution*>> iterations_;
  std::map<int64_t, Values> values_;
};

}  // namespace

absl::StatusOr<runner::Ports> OutputsAt(
    const ml_pipelines::PipelineSpec& spec,
    const std::vector<Execution>& executions, std::string_view full_path) {
  OutputFinder finder(spec, executions);
  const std::optional<Instance> instance = finder.At(full_path);
  if (!instance) {
    return absl::NotFoundError(
        "ML Metadata has no record of " +
        (full_path.empty() ? "the run's tasks" : Quoted(full_path)));
  }
  runner::Ports outputs = finder.ValuesOf(*instance).ports;
  // The compiler adds these, which only repeat the URI of an artifact.
  std::erase_if(outputs.parameters, [](const auto& output) {
    return output.first.starts_with(ir::kUriOutputPrefix);
  });
  return outputs;
}

}  // namespace penstock::client::internal
