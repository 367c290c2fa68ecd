// Records the tasks of a v1 graph component as if C++ had added them, so that
// they get the same checks and adapter steps.

#include <string>
#include <utility>
#include <vector>

#include "penstock/sdk/graph/implementation.h"
#include "penstock/sdk/internal/nodes.h"
#include "penstock/sdk/internal/recorder.h"

namespace penstock::internal {
namespace {

// What the arguments inside a graph component can refer to.
struct Names {
  IdVector<InputId, ExprPtr> inputs;
  std::vector<NodeRef> tasks;
};

ExprPtr Evaluate(const GraphArgument& argument, const Names& names) {
  switch (argument.kind) {
    case GraphArgument::Kind::kConstant:
      return MakeConstant(argument.constant);
    case GraphArgument::Kind::kInput:
      return names.inputs[InputId(argument.port)];
    case GraphArgument::Kind::kOutput:
      return OutputOf(names.tasks[argument.task], OutputId(argument.port));
    case GraphArgument::Kind::kOperator:
      break;
  }
  std::vector<ExprPtr> operands;
  for (const GraphArgument& operand : argument.operands) {
    operands.push_back(Evaluate(operand, names));
  }
  return MakeOperator(argument.text, std::move(operands));
}

NodeRef RecordGraphTask(const GraphPtr& graph, const GraphTask& task,
                        const Names& names, Site site) {
  std::vector<ExprPtr> arguments;
  for (const Port& port : task.component->inputs) {
    ExprPtr& value = arguments.emplace_back();
    const auto given = task.arguments.find(port.name);
    if (given == task.arguments.end()) continue;
    value = Evaluate(given->second, names);
    // In v1 any constant can feed any port.
    value = value->kind == Expr::Kind::kConstant && port.type.is_artifact()
                ? MakeCast(value, port.type)
                : Convert(value, port.type);
  }
  NodeRef ref = RecordTask(graph, task.component, std::move(arguments), site);
  NodeAt(ref).name = task.name;
  if (task.condition) NodeAt(ref).condition = Evaluate(*task.condition, names);
  Settings settings;
  if (task.retries > 0) settings.Retry(task.retries, {}, site);
  if (!task.caching) settings.Caching(false, site);
  for (const Setting& setting : ListOf(settings)) AddSetting(ref, setting);
  return ref;
}

}  // namespace

void RecordGraphComponent(const NodeRef& group) {
  const ScopeGuard scope(group);
  if (!scope.entered()) return;
  Node& node = NodeAt(group);
  const Component& component = *node.component;

  Names names;
  for (const InputId input : InputIds(component)) {
    names.inputs.Add(BindInput(*group.graph, PortAt(component, input),
                               node.arguments[input]));
  }
  for (const GraphTask& task : component.implementation->tasks) {
    names.tasks.push_back(RecordGraphTask(group.graph, task, names, node.site));
  }
  for (size_t i = 0; i < component.outputs.size(); ++i) {
    const Port& port = component.outputs[i];
    node.results.Add(
        {.value = Convert(Evaluate(component.implementation->results[i], names),
                          port.type),
         .site = node.site,
         .name = port.key,
         .description = port.description});
  }
}

}  // namespace penstock::internal
