#include "penstock/runtime/runner/scheduling/dataflow.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

absl::Status InputError(const std::string& name, std::string_view message) {
  return Invalid("input ", Quoted(name), " ", message);
}

absl::Status NoValue(const std::string& name) {
  return InputError(name,
                    "has no value: it comes from an optional input that is "
                    "unset, or from a task that did not run");
}

bool IsAbsent(const PayloadPtr& parameter) {
  return !parameter || (parameter->known && parameter->parameter.is_null());
}

PayloadPtr FinalStatus(const std::string& task, const Outcome& outcome,
                       const TaskIdentity& reader) {
  if (reader.run.dry_run) return Unknown();
  Json error = Json::object();
  if (outcome.failure) {
    // The codes of google.rpc.Status.
    const absl::StatusCode code = outcome.state == State::kCanceled
                                      ? absl::StatusCode::kCancelled
                                      : absl::StatusCode::kUnknown;
    error["code"] = static_cast<int>(code);
    error["message"] = *outcome.failure;
  }
  Json status;
  status["state"] = outcome.failure ? "FAILED" : "COMPLETE";
  status["error"] = std::move(error);
  status["pipelineTaskName"] = task;
  status["pipelineJobResourceName"] = RunPlaceholderText(
      {.kind = ir::Placeholder::Kind::kJobResourceName}, reader);
  return Share({.parameter = std::move(status)});
}

absl::StatusOr<PayloadPtr> FillTemplate(const InputOrigin& source,
                                        const TaskIdentity& identity,
                                        const PayloadMap& others) {
  bool known = true;
  for (const std::string& name : source.embedded) {
    const PayloadPtr value = Find(others, name);
    if (!value) return NoValue(name);
    known = known && value->known;
  }
  const auto find_input = [&](const std::string& name) -> const Json* {
    if (!source.embedded.contains(name)) return nullptr;
    const Payload& value = *others.at(name);
    return value.known ? &value.parameter : nullptr;
  };
  return Share({.parameter = ExpandConstant(source.constant->parameter,
                                            identity, find_input),
                .known = known});
}

// What an exit task gets for the output of a task that failed: its own default
// if it has one, and else, as on a cluster, an empty string.
PayloadPtr StandIn(const Component& reader, const std::string& name) {
  const auto found = reader.input_parameters.find(name);
  if (found == reader.input_parameters.end()) return nullptr;
  const Input& input = found->second;
  if (input.optional || input.default_value || input.type != Type::kString) {
    return nullptr;
  }
  return Share({.parameter = ""});
}

absl::StatusOr<Json> LeafParameter(const Input& input, const Json& given) {
  PENSTOCK_ASSIGN_OR_RETURN(Json value, Conform(given, input.type));
  PENSTOCK_RETURN_IF_ERROR(CheckLiterals(value, input.literals));
  return value;
}

void ChooseOutputs(const std::map<std::string, Output>& outputs,
                   const std::vector<Outcome>& tasks,
                   PayloadMap Bindings::* side, Bindings& result) {
  for (const auto& [name, output] : outputs) {
    for (const OutputRef& choice : output.choices) {
      const Outcome& task = tasks[choice.task];
      if (PayloadPtr value = Find(task.outputs.*side, choice.name)) {
        (result.*side)[name] = task.undecided ? Unknown() : std::move(value);
        break;
      }
    }
  }
}

PayloadPtr CollectOne(const std::vector<Bindings>& iterations,
                      PayloadMap Bindings::* side, const std::string& name) {
  Payload list{.parameter = Json::array(), .collected = true};
  for (const Bindings& iteration : iterations) {
    const PayloadPtr value = Find(iteration.*side, name);
    if (!value) continue;
    if (!value->known) return Unknown();
    // A parameter has artifacts too if it describes them.
    list.artifacts.insert(list.artifacts.end(), value->artifacts.begin(),
                          value->artifacts.end());
    if (side == &Bindings::artifacts) continue;
    if (value->collected) {
      for (const Json& item : value->parameter) list.parameter.push_back(item);
    } else {
      list.parameter.push_back(value->parameter);
    }
  }
  return Share(std::move(list));
}

}  // namespace

absl::StatusOr<Bindings> BindInputs(const Task& task,
                                    const TaskIdentity& identity,
                                    const Component& dag,
                                    const Bindings& dag_inputs,
                                    const std::vector<Outcome>& siblings) {
  Bindings inputs;
  for (const auto& [name, source] : task.parameters) {
    const auto& [producer, key] = source.from;
    PayloadPtr value = source.constant;
    if (source.is_template) {
      PENSTOCK_ASSIGN_OR_RETURN(
          value, FillTemplate(source, identity, inputs.parameters));
    } else if (source.kind == InputOrigin::Kind::kDagInput) {
      value = Find(dag_inputs.parameters, key);
    } else if (source.kind == InputOrigin::Kind::kFinalStatus) {
      value =
          FinalStatus(dag.tasks[producer].name, siblings[producer], identity);
    } else if (source.kind == InputOrigin::Kind::kTaskOutput) {
      value = Find(siblings[producer].outputs.parameters, key);
      if (!value && siblings[producer].failure && !source.selector) {
        value = StandIn(*task.component, name);
      }
    }
    if (IsAbsent(value)) continue;
    if (source.selector && !value->known) {
      value = Unknown();
    } else if (source.selector) {
      absl::StatusOr<Json> part =
          source.selector->EvaluateSelector(value->parameter);
      if (!part.ok()) {
        return InputError(name, absl::StrCat("cannot be selected: ",
                                             part.status().message()));
      }
      value = Share({.parameter = *std::move(part)});
    }
    inputs.parameters[name] = std::move(value);
  }
  for (const auto& [name, source] : task.artifacts) {
    const Bindings& from = source.kind == InputOrigin::Kind::kDagInput
                               ? dag_inputs
                               : siblings[source.from.task].outputs;
    if (PayloadPtr value = Find(from.artifacts, source.from.name)) {
      inputs.artifacts[name] = std::move(value);
    }
  }
  return inputs;
}

absl::StatusOr<Verdict> Evaluate(const Condition& condition,
                                 const Bindings& inputs) {
  Json parameters = Json::object();
  bool lacks_operand = false;
  for (const auto& [name, value] : inputs.parameters) {
    const bool needed =
        std::ranges::binary_search(condition.expression.inputs(), name);
    const bool named = needed || absl::StrContains(condition.text, name);
    if (value->known) {
      // A list that only passes through the group is not worth a copy.
      if (named || !value->parameter.is_structured()) {
        parameters[name] = value->parameter;
      }
    } else if (needed) {
      lacks_operand = true;
    } else if (named) {
      return Verdict::kUndecided;
    }
  }
  // `false && unknown` still has a value.
  const absl::StatusOr<bool> result =
      condition.expression.EvaluateCondition(parameters);
  if (result.ok()) return *result ? Verdict::kTrue : Verdict::kFalse;
  if (lacks_operand) return Verdict::kUndecided;
  return Invalid("cannot evaluate the condition ", condition.text, ": ",
                 result.status().message());
}

absl::StatusOr<PayloadPtr> LoopItems(const Iterator& iterator,
                                     const Bindings& inputs) {
  if (iterator.items) return iterator.items;
  PayloadPtr items =
      Find(iterator.over_artifacts ? inputs.artifacts : inputs.parameters,
           iterator.items_input);
  if (!items) return NoValue(iterator.items_input);
  if (iterator.over_artifacts || !items->known || items->parameter.is_array()) {
    return items;
  }
  const Json& value = items->parameter;
  absl::StatusOr<Json> list =
      value.is_string()
          ? ParseParameter(value.get_ref<const std::string&>(), Type::kList)
          : Conform(value, Type::kList);
  if (!list.ok()) return Invalid("the loop's items ", list.status().message());
  return Share({.parameter = *std::move(list)});
}

absl::Status EnterDag(const Component& dag, Bindings& inputs) {
  for (const auto& [name, input] : dag.input_parameters) {
    const PayloadPtr value = Find(inputs.parameters, name);
    if (IsAbsent(value)) {
      if (input.default_value) inputs.parameters[name] = input.default_value;
    } else if (value->known && !input.literals.empty()) {
      const absl::Status status =
          LeafParameter(input, value->parameter).status();
      if (!status.ok()) return InputError(name, status.message());
    }
  }
  return absl::OkStatus();
}

std::string LocalPath(const Artifact& artifact, const Downloads& downloads) {
  if (!IsRemote(artifact.uri)) return artifact.uri;
  const auto copy = downloads.find(artifact.uri);
  return copy == downloads.end() ? "" : copy->second.value_or("");
}

absl::StatusOr<LeafInputs> EnterLeaf(const Component& leaf,
                                     const Bindings& inputs) {
  LeafInputs result;
  auto& [parameters, artifacts] = result.ports;
  for (const auto& [name, value] : inputs.parameters) {
    if (IsAbsent(value)) continue;
    if (name.starts_with(kNeedInputPrefix)) {
      if (value->known && value->parameter.is_string())
        result.need_names[name] = value->parameter.get<std::string>();
      continue;
    }
    if (!value->known) result.unknown.insert(name);
    parameters[name] =
        value->parameter.is_null()
            ? Json(absl::StrCat("{{$.inputs.parameters['", name, "']}}"))
            : value->parameter;
  }
  for (const auto& [name, input] : leaf.input_parameters) {
    if (result.unknown.contains(name)) continue;
    if (const auto given = parameters.find(name); given != parameters.end()) {
      absl::StatusOr<Json> value = LeafParameter(input, given->second);
      if (!value.ok()) return InputError(name, value.status().message());
      given->second = *std::move(value);
    } else if (input.default_value) {
      const Json& value = input.default_value->parameter;
      parameters[name] = Conform(value, input.type).value_or(value);
      result.defaulted.insert(name);
    } else if (!input.optional) {
      result.lack.Update(NoValue(name));
    }
  }

  for (const auto& [name, value] : inputs.artifacts) {
    artifacts[name].items =
        value->known ? value->artifacts : std::vector<Artifact>(1);
    if (!value->known) result.unknown.insert(name);
  }
  for (const auto& [name, input] : leaf.input_artifacts) {
    const auto given = artifacts.find(name);
    if (given == artifacts.end()) {
      if (!input.optional) result.lack.Update(NoValue(name));
      continue;
    }
    given->second.is_list = input.is_list;
    if (const size_t count = given->second.items.size();
        !input.is_list && count != 1) {
      return InputError(name, absl::StrCat("takes one artifact, not ", count));
    }
  }
  return result;
}

Bindings DagOutputs(const Component& dag, const std::vector<Outcome>& tasks) {
  Bindings outputs;
  ChooseOutputs(dag.output_parameters, tasks, &Bindings::parameters, outputs);
  ChooseOutputs(dag.output_artifacts, tasks, &Bindings::artifacts, outputs);
  return outputs;
}

Bindings Collect(const Component& body,
                 const std::vector<Bindings>& iterations) {
  Bindings outputs;
  for (const auto& [name, output] : body.output_parameters) {
    outputs.parameters[name] =
        CollectOne(iterations, &Bindings::parameters, name);
  }
  for (const auto& [name, output] : body.output_artifacts) {
    outputs.artifacts[name] =
        CollectOne(iterations, &Bindings::artifacts, name);
  }
  return outputs;
}

Bindings ToBindings(const Ports& outputs) {
  Bindings bindings;
  for (const auto& [name, value] : outputs.parameters) {
    bindings.parameters[name] = Share({.parameter = value});
  }
  for (const auto& [name, artifacts] : outputs.artifacts) {
    bindings.artifacts[name] = Share({.artifacts = artifacts.items});
  }
  return bindings;
}

Ports ToPorts(const Component& component, const Bindings& outputs) {
  Ports ports;
  for (const auto& [name, value] : outputs.parameters) {
    if (value->known) ports.parameters[name] = value->parameter;
  }
  for (const auto& [name, value] : outputs.artifacts) {
    if (!value->known) continue;
    ports.artifacts[name] = {
        value->artifacts,
        value->collected || component.output_artifacts.at(name).is_list};
  }
  return ports;
}

}  // namespace penstock::runner::internal
