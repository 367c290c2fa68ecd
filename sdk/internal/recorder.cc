#include "penstock/sdk/internal/recorder.h"

#include <memory>
#include <string>
#include <utility>

#include "penstock/sdk/declared_type.h"
#include "penstock/sdk/graph/graph.h"
#include "penstock/sdk/internal/nodes.h"

namespace penstock::internal {

GraphPtr NewGraph(std::string name, Site site) {
  auto graph =
      std::make_shared<Graph>(Graph{.name = std::move(name), .site = site});
  graph->nodes.Add({.kind = Node::Kind::kRoot, .site = site});
  return graph;
}

void RecordConfig(Graph& graph, PipelineConfig config, Site site) {
  if (!graph.callers.empty()) return;
  graph.config = std::move(config);
  graph.config_site = site;
}

ExprPtr RecordInput(Graph& graph, const std::shared_ptr<Port>& port,
                    const ExprPtr& default_value, Site site) {
  if (default_value != nullptr) {
    if (default_value->kind != Expr::Kind::kConstant) {
      graph.mistakes.push_back(
          {site, "the default of input '" + port->name + "' is not a constant" +
                     (default_value->kind == Expr::Kind::kInvalid
                          ? ": " + default_value->text
                          : "")});
      return MakeInvalid();
    }
    port->default_value = default_value->constant;
  }
  if (graph.callers.empty()) {
    // With these choices a cluster itself refuses a misspelt enumerator.
    if (port->type.kind == Type::Kind::kString && port->type.declared) {
      port->choices = Json(port->type.declared->enumerators).list();
    }
    const InputId input = graph.inputs.Add({port, site});
    return std::make_shared<const Expr>(Expr{.kind = Expr::Kind::kInput,
                                             .type = port->type,
                                             .input = input,
                                             .graph = graph.identity});
  }

  Graph::Caller& caller = graph.callers.back();
  for (const std::shared_ptr<Port>& earlier : caller.inputs) {
    if (earlier->name != port->name) continue;
    graph.mistakes.push_back(
        {site, "there is already an input '" + port->name + "'"});
    return MakeInvalid();
  }
  const auto given = caller.unread_arguments.extract(port->name);
  const ExprPtr argument = given.empty() ? nullptr : given.mapped();
  caller.inputs.push_back(port);
  graph.nodes[caller.node].arguments.Add(argument);
  return BindInput(graph, *port, argument);
}

void RecordOutput(Graph& graph, std::string name, ExprPtr value,
                  std::string description, Site site) {
  const StepId node =
      graph.callers.empty() ? StepId(kRootScope) : graph.callers.back().node;
  graph.nodes[node].results.Add({.value = std::move(value),
                                 .site = site,
                                 .name = std::move(name),
                                 .description = std::move(description)});
}

SettingsScope::SettingsScope(Graph& graph, const Settings& settings)
    : graph_(graph), outer_count_(graph.scope_settings.size()) {
  for (const Setting& setting : ListOf(settings)) {
    graph.scope_settings.push_back(setting);
  }
}

SettingsScope::~SettingsScope() {
  while (graph_.scope_settings.size() > outer_count_) {
    graph_.scope_settings.pop_back();
  }
}

}  // namespace penstock::internal
