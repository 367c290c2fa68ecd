// Records tasks, importers and sub-pipelines.

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "penstock/sdk/graph/implementation.h"
#include "penstock/sdk/internal/nodes.h"
#include "penstock/sdk/internal/recorder.h"

namespace penstock::internal {
namespace {

void ReportRepeat(Graph& graph, const Argument& argument, Site site) {
  graph.mistakes.push_back(
      {site, "input '" + argument.name() + "' is given twice"});
}

}  // namespace

NodeRef RecordTask(const GraphPtr& graph,
                   std::shared_ptr<const Component> component,
                   std::vector<ExprPtr> arguments, Site site) {
  if (component == nullptr || component->implementation == nullptr) {
    graph->mistakes.push_back({site, "this task's component did not load"});
    return AddNode(graph, Node::Kind::kGroup, site);
  }
  const bool is_graph =
      component->implementation->kind == Implementation::Kind::kGraph;
  NodeRef ref =
      AddNode(graph, is_graph ? Node::Kind::kGroup : Node::Kind::kTask, site);
  Node& node = NodeAt(ref);
  node.name = component->name;
  node.component = std::move(component);
  node.arguments = IdVector<InputId, ExprPtr>(std::move(arguments));
  for (ExprPtr& argument : node.arguments) {
    if (argument && argument->kind == Expr::Kind::kAbsent) argument = nullptr;
  }
  if (is_graph) {
    RecordGraphComponent(ref);
  } else {
    node.settings = graph->scope_settings;
    node.scope_settings = static_cast<int>(node.settings.size());
  }
  return ref;
}

NodeRef RecordCall(const GraphPtr& graph, const Call& call, Site site) {
  if (call.component == nullptr) return RecordTask(graph, nullptr, {}, site);
  const std::vector<Port>& inputs = call.component->inputs;
  std::vector<ExprPtr> arguments(inputs.size());
  std::vector<std::string> unknown;
  for (const Argument& argument : call.arguments) {
    auto port = std::ranges::find(inputs, argument.name(), &Port::name);
    if (port == inputs.end()) {
      port = std::ranges::find(inputs, argument.name(), &Port::key);
    }
    if (port == inputs.end()) {
      unknown.push_back(argument.name());
      continue;
    }
    ExprPtr& slot = arguments[port - inputs.begin()];
    if (slot != nullptr) ReportRepeat(*graph, argument, site);
    slot = Convert(ExprOf(argument), port->type);
  }
  NodeRef ref = RecordTask(graph, call.component, std::move(arguments), site);
  NodeAt(ref).unknown_arguments = std::move(unknown);
  return ref;
}

NodeRef RecordSubPipeline(const GraphPtr& graph, const SubPipeline& call,
                          Pipeline& pipeline, Site site) {
  NodeRef ref = AddNode(graph, Node::Kind::kGroup, site);
  Node& node = NodeAt(ref);
  node.name = call.name;
  const ScopeGuard scope(ref);
  if (!scope.entered() || !call.build) return ref;

  graph->callers.push_back({.node = ref.id});
  for (const Argument& argument : call.arguments) {
    if (!graph->callers.back()
             .unread_arguments.emplace(argument.name(), ExprOf(argument))
             .second) {
      ReportRepeat(*graph, argument, site);
    }
  }
  call.build(pipeline);
  const Graph::Caller caller = std::move(graph->callers.back());
  graph->callers.pop_back();

  Component interface = {.name = call.name};
  for (const auto& input : caller.inputs) interface.inputs.push_back(*input);
  for (const Returned& result : node.results) {
    interface.outputs.push_back(
        {.name = result.name, .key = result.name, .type = result.value->type});
  }
  node.component = std::make_shared<const Component>(std::move(interface));
  for (const auto& [name, argument] : caller.unread_arguments) {
    node.unknown_arguments.push_back(name);
  }
  return ref;
}

NodeRef RecordImporter(const GraphPtr& graph, ExprPtr uri, Type type,
                       ImportOptions options, Site site) {
  NodeRef ref = AddNode(graph, Node::Kind::kImporter, site);
  Node& node = NodeAt(ref);
  node.name = "importer";
  node.arguments.Add(std::move(uri));
  node.type = std::move(type);
  node.import_options =
      std::make_shared<const ImportOptions>(std::move(options));
  return ref;
}

}  // namespace penstock::internal
