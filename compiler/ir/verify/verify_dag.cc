#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/cel/expression.h"
#include "penstock/compiler/ir/internal/maps.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/compiler/ir/verify/cycles.h"
#include "penstock/compiler/ir/verify/verification.h"
#include "penstock/compiler/ir/yaml/yaml.h"
#include "penstock/sdk/base/json_depth.h"

namespace penstock::ir::internal {
namespace {

using ::penstock::internal::NestsPast;

using ml_pipelines::DagOutputsSpec;
using ml_pipelines::ParameterType;
using ArtifactSource = ml_pipelines::TaskInputsSpec::InputArtifactSpec;

struct ArtifactType {
  std::string_view title;
  bool is_list;

  template <typename Spec>
  static ArtifactType Of(const Spec& spec) {
    return {spec.artifact_type().schema_title(), spec.is_artifact_list()};
  }
  bool IsGeneric() const { return title.empty() || title == "system.Artifact"; }
};

template <typename Map>
const typename Map::mapped_type* Find(const Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

bool IsLoop(const Task& task) {
  return task.iterator_case() != Task::ITERATOR_NOT_SET;
}

bool IsExitTask(const Task& task) {
  return task.trigger_policy().strategy() ==
         Task::TriggerPolicy::ALL_UPSTREAM_TASKS_COMPLETED;
}

class DagVerifier {
 public:
  DagVerifier(Component& dag, Verification& verification)
      : dag_(dag),
        verification_(verification),
        report_(verification.report),
        tasks_(dag.tasks) {}

  void Run() && {
    const Path path = dag_.path() / "dag";
    if (tasks_.empty()) {
      report_.Error(path, "the DAG has no tasks");
    } else if (std::ranges::all_of(tasks_, [](const auto& task) {
                 return IsExitTask(*task.second);
               })) {
      report_.RuleOutCluster(path,
                             "Kubeflow refuses a DAG that has only exit tasks");
    }
    index_.reserve(tasks_.size());
    graph_.reserve(tasks_.size());
    for (const auto& [name, task] : tasks_) {
      index_.emplace(name, graph_.size());
      graph_.push_back({name});
    }
    for (size_t i = 0; i < tasks_.size(); ++i) {
      CheckTask(*tasks_[i].second, dag_.callees[i],
                path / "tasks" / tasks_[i].first);
      graph_[i].successors = std::exchange(producers_, {});
    }
    CheckOutputs(path / "outputs");
    for (const Cycle& cycle : FindCycles(std::move(graph_))) {
      report_.Error(path / "tasks" / tasks_[cycle.start].first,
                    "it waits for itself in a cycle: ", cycle.text);
    }
  }

 private:
  // ---- Tasks ----

  void CheckTask(const Task& task, const Component* component,
                 const Path& path) {
    const std::string& name = task.component_ref().name();
    if (!task.has_component_ref()) {
      report_.Error(path, "it has no 'componentRef'");
    } else if (component == nullptr) {
      report_.Unknown(path / "componentRef" / "name", "unknown component", name,
                      verification_.component_index);
    }
    if (task.task_info().name().empty()) {
      report_.RuleOutCluster(path, "Kubeflow needs a name in its 'taskInfo'");
    }
    for (int i = 0; i < task.dependent_tasks_size(); ++i) {
      Sibling(task.dependent_tasks(i), path / "dependentTasks" / i);
    }
    for (const auto& [input, source] :
         SortedEntries(task.inputs().parameters())) {
      CheckParameter(task, component, input, *source,
                     path / "inputs" / "parameters" / input);
    }
    for (const auto& [input, source] :
         SortedEntries(task.inputs().artifacts())) {
      CheckArtifact(component, input, *source,
                    path / "inputs" / "artifacts" / input);
    }
    if (!task.trigger_policy().condition().empty()) {
      CheckCondition(task, path / "triggerPolicy" / "condition");
    }
    if (task.has_parameter_iterator())
      CheckLoop(task, path / "parameterIterator");
    if (task.has_artifact_iterator())
      CheckArtifactLoop(task, path / "artifactIterator");
    if (task.iterator_policy().parallelism_limit() < 0) {
      report_.Error(path / "iteratorPolicy", "'parallelismLimit' is negative");
    }
    if (const auto& retry = task.retry_policy();
        retry.max_retry_count() < 0 || retry.backoff_factor() < 0 ||
        retry.backoff_duration().seconds() < 0 ||
        retry.backoff_max_duration().seconds() < 0) {
      report_.Error(path / "retryPolicy",
                    "its retry policy has a negative number");
    }
    if (component == nullptr) return;

    for (const Port& port : component->required) {
      if (port.IsPassedBy(task)) continue;
      const bool parameter = port.kind == Port::Kind::kInputParameter;
      report_
          .Error(path, "the required input ",
                 parameter ? "parameter " : "artifact ", Quoted(port.name),
                 " is missing")
          .AddNote(report_.Find(component->path() / "inputDefinitions" /
                                (parameter ? "parameters" : "artifacts") /
                                port.name),
                   "component " + Quoted(name) + " declares it");
    }
    if (const auto* parameters =
            Find(verification_.kubernetes, component->spec->executor_label())) {
      const size_t waits_for = producers_.size();
      for (const auto& [at, source] : *parameters) SourceType(source, at);
      // A task does not wait for the producers of its Kubernetes settings.
      producers_.resize(waits_for);
    }
  }

  void CheckParameter(const Task& task, const Component* component,
                      std::string_view name, const ParameterSource& source,
                      const Path& path) {
    const Type type = SourceType(source, path);
    if (task.has_parameter_iterator()) input_types_[&source] = type;
    if (component == nullptr) return;

    const auto& constant = source.runtime_value().constant();
    References references;
    AddReferences(constant, path, references);
    for (const auto& [port, at] : references) {
      if (port.IsPassedBy(task) || port.IsDeclaredBy(*component->spec))
        continue;
      if (component->spec->has_dag()) {  // A task further down may resolve it.
        report_.Warning(at, "a placeholder refers to ", Quoted(port.name),
                        ", which the task does not have");
      } else {
        ReportUnknownPort(port, *component, at, report_);
      }
    }

    const ParameterSpec* input =
        Find(component->spec->input_definitions().parameters(), name);
    if (input == nullptr || verification_.loop_items.contains(name)) return;
    if (!Accepts(TypeOf(*input), type)) {
      report_.Error(path, "input ", Quoted(name), " must be ",
                    TypeName(TypeOf(*input)), ", not ", TypeName(type));
    } else if (type != kAnyType && !Allows(*input, constant)) {
      report_.Error(path, "the value of input ", Quoted(name),
                    " is not one of its literals");
    }
  }

  void CheckArtifact(const Component* component, std::string_view name,
                     const ArtifactSource& source, const Path& path) {
    std::optional<ArtifactType> type;
    if (source.has_task_output_artifact()) {
      const auto& output = source.task_output_artifact();
      type =
          OutputArtifact(output.producer_task(), output.output_artifact_key(),
                         path / "taskOutputArtifact", "producerTask");
    } else if (source.has_component_input_artifact()) {
      const std::string& outer = source.component_input_artifact();
      const auto* input =
          Find(dag_.spec->input_definitions().artifacts(), outer);
      if (input == nullptr) {
        dag_.undeclared.try_emplace({Port::Kind::kInputArtifact, outer},
                                    path / "componentInputArtifact");
      } else if (!verification_.loop_items.contains(outer)) {
        type = ArtifactType::Of(*input);
      }
    } else {
      report_.Error(path, "input ", Quoted(name), " has no source");
    }
    if (!type || component == nullptr) return;
    const auto* input =
        Find(component->spec->input_definitions().artifacts(), name);
    if (input == nullptr) return;
    if (type->is_list && !input->is_artifact_list() &&
        source.has_task_output_artifact() && !component->spec->has_dag()) {
      report_.Error(path, "input ", Quoted(name),
                    " takes one artifact, not a list");
    } else {
      CompareArtifacts(ArtifactType::Of(*input), *type, name, path);
    }
  }

  // These are only warnings, because a cluster does not compare the types of
  // artifacts.
  void CompareArtifacts(ArtifactType wanted, ArtifactType given,
                        std::string_view name, const Path& path) {
    if (!wanted.IsGeneric() && !given.IsGeneric() &&
        wanted.title != given.title) {
      report_.Warning(path, Quoted(name), " is declared as ",
                      Quoted(wanted.title), " but gets ", Quoted(given.title));
    }
    if (wanted.is_list != given.is_list) {
      report_.Warning(path, Quoted(name),
                      wanted.is_list
                          ? " is declared as a list but gets one artifact"
                          : " is declared as one artifact but gets a list");
    }
  }

  void CheckCondition(const Task& task, const Path& path) {
    const std::string& text = task.trigger_policy().condition();
    const absl::StatusOr<Expression> condition = Expression::Parse(text);
    if (!condition.ok()) {
      report_.Error(path, "invalid condition, ", condition.status().message());
      return;
    }
    if (!condition->CanBeCondition())
      report_.Error(path, "a condition can read only 'inputs'");
    if (absl::StrContains(text, "inputs.parameters[")) {
      report_.Warning(
          path,
          "'inputs.parameters' is always empty; use 'inputs.parameter_values'");
    }
    for (const std::string& name : condition->inputs()) {
      if (!Port{Port::Kind::kInputParameter, name}.IsPassedBy(task)) {
        report_.Unknown(path, "the condition reads the unknown input", name,
                        task.inputs().parameters());
      }
    }
  }

  void CheckLoop(const Task& task, const Path& path) {
    const auto& loop = task.parameter_iterator();
    if (loop.item_input().empty())
      report_.Error(path, "the loop has no 'itemInput'");
    if (loop.items().has_raw()) {
      if (NestsPast(loop.items().raw(), kMaxYamlDepth)) {
        report_.Error(path / "items" / "raw",
                      "the loop's items nest more than ", kMaxYamlDepth,
                      " deep");
      } else if (!nlohmann::json::parse(loop.items().raw(), nullptr,
                                        /*allow_exceptions=*/false)
                      .is_array()) {
        report_.Error(path / "items" / "raw",
                      "the loop's items are not a JSON array");
      }
    } else if (loop.items().has_input_parameter()) {
      const std::string& name = loop.items().input_parameter();
      const Path at = path / "items" / "inputParameter";
      if (const auto* source = Find(task.inputs().parameters(), name);
          source == nullptr) {
        report_.Unknown(at, "the loop is over the unknown input", name,
                        task.inputs().parameters());
      } else if (const Type type = input_types_[source];
                 type != ParameterType::STRING &&
                 !Accepts(ParameterType::LIST, type)) {
        report_.Error(at, "the loop is over ", Quoted(name), ", which is ",
                      TypeName(type), ", not LIST");
      }
    } else {
      report_.Error(path, "the loop has no 'items'");
    }
  }

  void CheckArtifactLoop(const Task& task, const Path& path) {
    const auto& loop = task.artifact_iterator();
    report_.RuleOutCluster(path,
                           "open-source Kubeflow cannot loop over artifacts");
    if (loop.item_input().empty())
      report_.Error(path, "the loop has no 'itemInput'");
    if (!task.inputs().artifacts().contains(loop.items().input_artifact())) {
      report_.Unknown(path / "items", "the loop is over the unknown input",
                      loop.items().input_artifact(), task.inputs().artifacts());
    }
  }

  // ---- The DAG's outputs ----

  // Every DAG between a producer and a loop around it declares the output as
  // the list that it becomes.
  bool MayBeCollected() const { return !dag_.is_root; }

  void CheckOutputs(const Path& path) {
    const DagOutputsSpec& outputs = dag_.spec->dag().outputs();
    for (const auto& [name, output] : SortedEntries(outputs.parameters())) {
      const Path at = path / "parameters" / name;
      const auto& choices = output->value_from_oneof().parameter_selectors();
      if (output->has_value_from_parameter()) {
        CheckSelector(name, output->value_from_parameter(),
                      at / "valueFromParameter");
      } else if (choices.empty()) {
        report_.Error(at, "output ", Quoted(name), " has no source");
      }
      for (int i = 0; i < choices.size(); ++i) {
        CheckSelector(name, choices[i],
                      at / "valueFromOneof" / "parameterSelectors" / i);
      }
    }
    for (const auto& [name, output] : SortedEntries(outputs.artifacts())) {
      const Path at = path / "artifacts" / name;
      const auto& choices = output->artifact_selectors();
      if (choices.empty())
        report_.Error(at, "output ", Quoted(name), " has no source");
      for (int i = 0; i < choices.size(); ++i)
        CheckSelector(name, choices[i], at / "artifactSelectors" / i);
    }
    const auto& declared = dag_.spec->output_definitions();
    CompareNames(declared.parameters(), outputs.parameters(), "parameters");
    CompareNames(declared.artifacts(), outputs.artifacts(), "artifacts");
  }

  template <typename Declared, typename Given>
  void CompareNames(const Declared& declared, const Given& given,
                    std::string_view kind) {
    for (const auto& [name, spec] : declared) {
      if (given.contains(name)) continue;
      report_.Warning(dag_.path() / "outputDefinitions" / kind / name,
                      "the DAG gives no value to its output ", Quoted(name));
    }
    for (const auto& [name, source] : given) {
      if (declared.contains(name)) continue;
      report_.Warning(dag_.path() / "dag" / "outputs" / kind / name, "output ",
                      Quoted(name), " is not in 'outputDefinitions'");
    }
  }

  void CheckSelector(std::string_view name,
                     const DagOutputsSpec::ParameterSelectorSpec& selector,
                     const Path& path) {
    const Type type =
        OutputType(selector.producer_subtask(), selector.output_parameter_key(),
                   path, "producerSubtask");
    const auto* output =
        Find(dag_.spec->output_definitions().parameters(), name);
    if (output == nullptr || Accepts(TypeOf(*output), type) ||
        (MayBeCollected() && TypeOf(*output) == ParameterType::LIST)) {
      return;
    }
    report_.Warning(path, "output ", Quoted(name), " is declared as ",
                    TypeName(TypeOf(*output)), " but gets ", TypeName(type));
  }

  void CheckSelector(std::string_view name,
                     const DagOutputsSpec::ArtifactSelectorSpec& selector,
                     const Path& path) {
    auto type =
        OutputArtifact(selector.producer_subtask(),
                       selector.output_artifact_key(), path, "producerSubtask");
    const auto* output =
        Find(dag_.spec->output_definitions().artifacts(), name);
    if (!type || output == nullptr) return;
    if (MayBeCollected()) type->is_list |= output->is_artifact_list();
    CompareArtifacts(ArtifactType::Of(*output), *type, name, path);
  }

  // ---- References. Each is checked, and gives what is known of its type. ----

  Type SourceType(const ParameterSource& source, const Path& path) {
    Type type = kAnyType;
    if (source.has_task_output_parameter()) {
      const auto& output = source.task_output_parameter();
      type = OutputType(output.producer_task(), output.output_parameter_key(),
                        path / "taskOutputParameter", "producerTask");
    } else if (source.has_component_input_parameter()) {
      type = InputType(source.component_input_parameter(),
                       path / "componentInputParameter");
    } else if (source.has_task_final_status()) {
      Sibling(source.task_final_status().producer_task(),
              path / "taskFinalStatus" / "producerTask");
      type = ParameterType::TASK_FINAL_STATUS;
    } else if (const auto& value = source.runtime_value();
               value.has_constant()) {
      if (!absl::StrContains(value.constant().string_value(), "{{$"))
        type = TypeOfValue(value.constant());
    } else if (!value.has_constant_value()) {
      report_.Error(path,
                    "a parameter needs a constant, an input or a task's output "
                    "as its source");
    }

    if (source.parameter_expression_selector().empty()) return type;
    const auto selector =
        Expression::Parse(source.parameter_expression_selector());
    const Path at = path / "parameterExpressionSelector";
    if (!selector.ok()) {
      report_.Error(at, "invalid selector, ", selector.status().message());
    } else if (!selector->CanBeSelector()) {
      report_.Error(at, "a selector cannot read 'inputs'");
    }
    return kAnyType;
  }

  Type InputType(const std::string& name, const Path& path) {
    const ParameterSpec* input =
        Find(dag_.spec->input_definitions().parameters(), name);
    if (input == nullptr)
      dag_.undeclared.try_emplace({Port::Kind::kInputParameter, name}, path);
    return input == nullptr || verification_.loop_items.contains(name)
               ? kAnyType
               : TypeOf(*input);
  }

  // `path` is the reference, and `field` its field that names the producer.
  Type OutputType(std::string_view producer, const std::string& name,
                  const Path& path, std::string_view field) {
    const auto [task, component] = Sibling(producer, path / field);
    if (component == nullptr) return kAnyType;
    const auto* output =
        Find(component->spec->output_definitions().parameters(), name);
    if (output != nullptr)
      return IsLoop(*task) ? ParameterType::LIST : TypeOf(*output);
    if (!component->spec->dag().outputs().parameters().contains(name)) {
      ReportUnknownPort({Port::Kind::kOutputParameter, name}, *component,
                        path / "outputParameterKey", report_);
    }
    return kAnyType;
  }

  std::optional<ArtifactType> OutputArtifact(std::string_view producer,
                                             const std::string& name,
                                             const Path& path,
                                             std::string_view field) {
    const auto [task, component] = Sibling(producer, path / field);
    if (component == nullptr) return std::nullopt;
    if (const auto* output =
            Find(component->spec->output_definitions().artifacts(), name)) {
      ArtifactType type = ArtifactType::Of(*output);
      type.is_list |= IsLoop(*task);
      return type;
    }
    if (!component->spec->dag().outputs().artifacts().contains(name)) {
      ReportUnknownPort({Port::Kind::kOutputArtifact, name}, *component,
                        path / "outputArtifactKey", report_);
    }
    return std::nullopt;
  }

  // A task of this DAG and its component; null where they are unknown.
  std::pair<const Task*, const Component*> Sibling(std::string_view name,
                                                   const Path& path) {
    const size_t* index = Find(index_, name);
    if (index == nullptr) {
      report_.Unknown(path, "this DAG has no task", name, index_);
      return {};
    }
    producers_.push_back(*index);
    return {tasks_[*index].second, dag_.callees[*index]};
  }

  Component& dag_;
  Verification& verification_;
  Reporter& report_;
  const Entries<Task>& tasks_;
  absl::flat_hash_map<std::string_view, size_t> index_;
  // The types of the inputs of loops.
  absl::flat_hash_map<const ParameterSource*, Type> input_types_;
  std::vector<GraphNode> graph_;
  // The siblings that the task which is being checked waits for.
  std::vector<size_t> producers_;
};

}  // namespace

void VerifyDag(Component& dag, Verification& verification) {
  DagVerifier(dag, verification).Run();
}

}  // namespace penstock::ir::internal
