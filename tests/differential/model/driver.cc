#include "penstock/tests/differential/model/driver.h"

#include <deque>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "penstock/compiler/ir/cel/expression.h"
#include "penstock/compiler/ir/values.h"
#include "penstock/sdk/base/status.h"

namespace penstock::differential::model {
namespace {

using ml_pipelines::ComponentSpec;
using ml_pipelines::ParameterType;
using ::penstock::internal::Invalid;

// An output of the task with that key.
struct Selector {
  std::string task;
  std::string key;
};

// Returns where `dag` takes its output `key` from. Among several, that is the
// first whose execution has the state of a success.
absl::StatusOr<Selector> ProducerOf(const Execution& dag,
                                    const std::string& key, bool is_artifact) {
  const ml_pipelines::DagOutputsSpec& outputs = dag.component->dag().outputs();
  if (is_artifact ? !outputs.artifacts().contains(key)
                  : !outputs.parameters().contains(key)) {
    return Invalid("output key ", key, " not found in parent task ", dag.name);
  }
  std::vector<Selector> choices;
  if (is_artifact) {
    for (const auto& it : outputs.artifacts().at(key).artifact_selectors()) {
      choices.push_back({it.producer_subtask(), it.output_artifact_key()});
    }
    if (choices.size() == 1) return choices[0];
  } else if (const auto& output = outputs.parameters().at(key);
             output.has_value_from_parameter()) {
    return Selector{output.value_from_parameter().producer_subtask(),
                    output.value_from_parameter().output_parameter_key()};
  } else {
    for (const auto& it : output.value_from_oneof().parameter_selectors()) {
      choices.push_back({it.producer_subtask(), it.output_parameter_key()});
    }
  }
  for (const Selector& choice : choices) {
    // In an iteration, the backend looks under a name that lacks the index.
    const Execution* child =
        dag.iteration_index ? nullptr : dag.Child(choice.task);
    if (child != nullptr && child->succeeded()) return choice;
  }
  return Invalid("OneOf: No successful task found in ", dag.name);
}

// An artifact is its id. The parameter of a failed task is discarded, which is
// neither a value nor null.
absl::StatusOr<Data> OutputOf(const Execution& leaf, const std::string& key,
                              bool is_artifact) {
  if (!is_artifact)
    return leaf.outputs.value(key, Data(Data::value_t::discarded));
  if (leaf.output_artifacts.contains(key)) return leaf.output_artifacts.at(key);
  return Invalid("cannot find output artifact ", key, " of ", leaf.name);
}

// The backend walks down level by level with a single key, which it winds back
// whenever an execution has the name of the one before it.
absl::StatusOr<Data> Collect(const Execution& loop, std::string key,
                             bool is_artifact) {
  Data list = Data::array();
  std::string previous_key = key;
  std::string previous_name = loop.name;
  for (std::deque<const Execution*> open = {&loop}; !open.empty();
       open.pop_front()) {
    const Execution& at = *open.front();
    if (at.name == previous_name) key = previous_key;
    previous_name = at.name;
    previous_key = key;
    if (at.kind == Execution::Kind::kImporter) {
      return Invalid("collecting from the importer ", at.name, " never ends");
    }
    if (at.kind == Execution::Kind::kContainer) {
      PENSTOCK_ASSIGN_OR_RETURN(list.emplace_back(),
                                OutputOf(at, key, is_artifact));
      continue;
    }
    PENSTOCK_ASSIGN_OR_RETURN(const Selector next,
                              ProducerOf(at, key, is_artifact));
    key = next.key;
    if (at.iteration_count) {
      open.insert(open.end(), at.children.begin(), at.children.end());
    } else if (const Execution* child = at.Child(next.task)) {
      open.push_back(child);
    } else {
      return Invalid(next.task, " not in tasks");
    }
  }
  return list;
}

absl::StatusOr<Data> LookUp(const Execution& dag, Selector selector,
                            bool is_artifact) {
  for (const Execution* at = &dag;;) {
    at = at->Child(selector.task);
    if (at == nullptr) return Invalid(selector.task, " not in tasks");
    if (at->kind != Execution::Kind::kDag) {
      return OutputOf(*at, selector.key, is_artifact);
    }
    if (at->iteration_count.value_or(0) > 0) {
      return Collect(*at, selector.key, is_artifact);
    }
    PENSTOCK_ASSIGN_OR_RETURN(selector,
                              ProducerOf(*at, selector.key, is_artifact));
  }
}

absl::StatusOr<Data> StatusOf(const Task& task, const Execution& dag,
                              const std::string& run_id) {
  const Execution* producer = dag.Child(task.dependent_tasks(0));
  if (producer == nullptr) return Invalid("the producer is not in tasks");
  return Data{{"state", StateName(producer->state)},
              {"pipelineTaskName", producer->name},
              {"pipelineJobResourceName", "workflow-" + run_id},
              {"error", Data::object()}};
}

absl::StatusOr<Data> ResolveParameter(
    const Task& task,
    const ml_pipelines::TaskInputsSpec::InputParameterSpec& source,
    const Execution& dag, const std::string& run_id) {
  if (source.has_task_final_status()) return StatusOf(task, dag, run_id);
  if (source.has_task_output_parameter()) {
    const auto& output = source.task_output_parameter();
    return LookUp(dag, {output.producer_task(), output.output_parameter_key()},
                  /*is_artifact=*/false);
  }
  if (source.has_component_input_parameter()) {
    const std::string& name = source.component_input_parameter();
    if (dag.inputs.contains(name)) return dag.inputs.at(name);
    return Invalid("parent DAG does not have input parameter ", name);
  }
  const Data constant = ThroughKubelet(ir::ToJson(source.runtime_value()));
  return constant == "{{$.pipeline_job_uuid}}" ? Data(run_id) : constant;
}

// A group remembers only the newest artifact of each of its inputs.
ArtifactLists Remembered(ArtifactLists lists) {
  std::erase_if(lists, [](const auto& list) { return list.second.empty(); });
  for (auto& [name, list] : lists) list = {std::ranges::max(list)};
  return lists;
}

absl::Status ResolveArtifacts(const Task& task, const Execution& dag,
                              ArtifactLists& lists) {
  const ArtifactLists outer = Remembered(dag.input_artifacts);
  for (const auto& [name, source] : task.inputs().artifacts()) {
    if (!source.has_task_output_artifact()) {
      const auto found = outer.find(source.component_input_artifact());
      if (found == outer.end()) {
        return Invalid("parent DAG does not have input artifact ", name);
      }
      lists[name] = found->second;
      continue;
    }
    const auto& output = source.task_output_artifact();
    PENSTOCK_ASSIGN_OR_RETURN(
        const Data ids,
        LookUp(dag, {output.producer_task(), output.output_artifact_key()},
               /*is_artifact=*/true));
    lists[name] = ids.is_array() ? ids.get<std::vector<size_t>>()
                                 : std::vector{ids.get<size_t>()};
  }
  return absl::OkStatus();
}

bool HasKind(const Data& value, ParameterType::ParameterTypeEnum type) {
  switch (type) {
    case ParameterType::NUMBER_DOUBLE:
    case ParameterType::NUMBER_INTEGER:
      return value.is_number();
    case ParameterType::BOOLEAN:
      return value.is_boolean();
    case ParameterType::LIST:
      return value.is_array();
    default:
      return value.is_object();
  }
}

absl::Status SelectAndConvert(const Task& task, const ComponentSpec& component,
                              const std::string& unchecked, Data& parameters) {
  for (const auto& [name, source] : task.inputs().parameters()) {
    if (source.parameter_expression_selector().empty()) continue;
    if (!parameters.contains(name))
      return Invalid(name, " not found in inputs");
    PENSTOCK_ASSIGN_OR_RETURN(
        const ir::Expression selector,
        ir::Expression::Parse(source.parameter_expression_selector()));
    PENSTOCK_ASSIGN_OR_RETURN(parameters[name],
                              selector.EvaluateSelector(parameters[name]));
  }
  for (const auto& [name, port] : component.input_definitions().parameters()) {
    if (name == unchecked) continue;
    if (!parameters.contains(name)) {
      if (port.is_optional()) continue;
      return Invalid("no value for the non-optional parameter ", name);
    }
    Data& value = parameters[name];
    if (port.parameter_type() == ParameterType::STRING) {
      value = value.is_null() || value.is_discarded() ? "" : TextOf(value);
    } else if (!HasKind(value, port.parameter_type())) {
      return Invalid("input parameter ", name, " type mismatch");
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string ThroughKubelet(const std::string& text) {
  return absl::StrReplaceAll(text, {{"$$", "$"}});
}

Data ThroughKubelet(const Data& value) {
  return Data::parse(ThroughKubelet(value.dump()));
}

std::string TextOf(const Data& value) {
  if (!value.is_structured()) return ir::ParameterText(value);
  return absl::StrReplaceAll(
      value.dump(), {{"<", "\\u003c"}, {">", "\\u003e"}, {"&", "\\u0026"}});
}

absl::StatusOr<Data> ItemsOf(const Task& loop, const Data& parameters) {
  const auto& items = loop.parameter_iterator().items();
  Data list = items.has_raw()
                  ? Data(ThroughKubelet(items.raw()))
                  : parameters.value(items.input_parameter(), Data());
  if (list.is_string()) {
    list = Data::parse(list.get<std::string>(), nullptr,
                       /*allow_exceptions=*/false);
  }
  if (!list.is_array()) return Invalid("the items cannot be iterated");
  return list;
}

absl::StatusOr<Inputs> ResolveInputs(const Task& task,
                                     const ComponentSpec& component,
                                     const Execution& parent,
                                     std::optional<size_t> iteration,
                                     const std::string& run_id) {
  const auto& iterator = task.parameter_iterator();
  const auto& declared = component.input_definitions().parameters();
  Inputs inputs;
  if (iteration) {
    PENSTOCK_ASSIGN_OR_RETURN(const Data items, ItemsOf(task, parent.inputs));
    inputs = {parent.inputs, Remembered(parent.input_artifacts)};
    inputs.parameters.erase(iterator.items().input_parameter());
    inputs.parameters[iterator.item_input()] = items[*iteration];
  } else {
    for (const auto& [name, source] : task.inputs().parameters()) {
      PENSTOCK_ASSIGN_OR_RETURN(Data value,
                                ResolveParameter(task, source, parent, run_id));
      if (!value.is_null() || !source.has_component_input_parameter()) {
        inputs.parameters[name] = std::move(value);
      } else if (!declared.contains(name) || !declared.at(name).is_optional()) {
        return Invalid("the resolved input parameter ", name, " is null");
      }
    }
    PENSTOCK_RETURN_IF_ERROR(ResolveArtifacts(task, parent, inputs.artifacts));
  }
  PENSTOCK_RETURN_IF_ERROR(SelectAndConvert(
      task, component,
      iteration ? iterator.items().input_parameter() : iterator.item_input(),
      inputs.parameters));
  for (const auto& [name, port] : declared) {
    if (component.has_dag() && !iteration && port.is_optional() &&
        !task.inputs().parameters().contains(name)) {
      inputs.parameters[name] = ir::ToJson(port.default_value());
    }
  }
  return inputs;
}

}  // namespace penstock::differential::model
