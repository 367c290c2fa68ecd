#include "penstock/sdk/internal/nodes.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace penstock::internal {
namespace {

// A type that both can take, if there is one.
std::optional<Type> CommonType(const Type& a, const Type& b) {
  using Kind = Type::Kind;
  if (a == b) return a;
  if (a.is_artifact() && a.kind == b.kind) {
    return Type{.kind = a.kind, .name = std::string(Artifact::kSchemaTitle)};
  }
  if (!Assignable(a, b) && !Assignable(b, a)) return std::nullopt;
  if (a.kind == Kind::kOpen || b.kind == Kind::kOpen) return TypeOf<Open>();
  if (a.kind == Kind::kList && b.kind == Kind::kList) return TypeOf<List>();
  return a.kind == Kind::kJson || b.kind == Kind::kDouble ? b : a;
}

// Nothing if a branch was too deep to record, or the types differ.
std::optional<Type> MergedType(Graph& graph, const Node& choice, size_t index) {
  std::optional<Type> merged;
  for (const int branch : choice.children) {
    const std::vector<Returned>& results = graph.nodes[branch].results;
    if (index >= results.size()) return std::nullopt;
    const Type& type = results[index].value->type;
    const Type earlier = merged.value_or(type);
    merged = CommonType(earlier, type);
    if (!merged) {
      graph.mistakes.push_back(
          {results[index].site, "this branch returns " + type.ToString() +
                                    ", but an earlier one returns " +
                                    earlier.ToString()});
      break;
    }
  }
  return merged;
}

}  // namespace

NodeRef AddNode(const GraphPtr& graph, Node::Kind kind, Site site) {
  const int id = static_cast<int>(graph->nodes.size());
  Node& parent = graph->nodes[graph->scope];
  parent.children.push_back(id);
  graph->nodes.push_back({.kind = kind,
                          .site = site,
                          .parent = graph->scope,
                          .depth = parent.depth + 1});
  return {graph, id};
}

ScopeGuard::ScopeGuard(const NodeRef& node)
    : graph_(*node.graph),
      outer_(std::exchange(graph_.scope, node.id)),
      entered_(NodeAt(node).depth <= kMaxScopeDepth) {
  if (!entered_) graph_.too_deep = NodeAt(node).site;
}

void AddSetting(const NodeRef& node, Setting setting) {
  NodeAt(node).settings.push_back(std::move(setting));
}

void AddWait(const NodeRef& node, const NodeRef& earlier, Site site) {
  if (earlier.graph == node.graph) {
    NodeAt(node).waits.push_back({earlier.id, site});
  } else {
    node.graph->mistakes.push_back(
        {site, "After names a step of another pipeline"});
  }
}

ExprPtr OutputOf(const NodeRef& ref, int index) {
  const Node& node = NodeAt(ref);
  std::optional<Type> type;
  if (node.kind == Node::Kind::kTask) {
    type = node.component->outputs[index].type;
  } else if (node.kind == Node::Kind::kImporter) {
    type = node.type;
  } else if (node.kind == Node::Kind::kChoice) {
    type = MergedType(*ref.graph, node, index);
  } else if (std::cmp_less(index, node.results.size())) {
    const Returned& result = node.results[index];
    type = result.value->type;
    if (node.kind == Node::Kind::kLoop) {
      if (!result.flatten) type = ListType(*type);
    } else if (result.value->scope_depth < node.depth &&
               (!type->is_parameter() || type->kind == Type::Kind::kJson ||
                MayBeAbsent(*ref.graph, *result.value))) {
      // No step can pass it on unchanged. The readers of any other result wait
      // for the scope.
      return result.value;
    }
  }
  if (!type) return MakeInvalid();
  return std::make_shared<const Expr>(Expr{.kind = Expr::Kind::kOutput,
                                           .type = *std::move(type),
                                           .node = ref.id,
                                           .index = index,
                                           .graph = ref.graph->identity,
                                           .scope_depth = node.depth - 1});
}

ExprPtr OutputOf(const NodeRef& ref, std::string_view name, const Type& type,
                 Site site) {
  const std::shared_ptr<const Component>& component = NodeAt(ref).component;
  if (component == nullptr) return MakeInvalid();
  const std::vector<Port>& outputs = component->outputs;
  const auto port = std::ranges::find_if(outputs, [&](const Port& output) {
    return output.name == name || output.key == name;
  });
  if (port == outputs.end()) {
    std::vector<std::string> names;
    for (const Port& output : outputs) names.push_back(output.name);
    ref.graph->mistakes.push_back(
        {site,
         "'" + component->name + "' has no output '" + std::string(name) + "'",
         std::string(name), std::move(names)});
    return MakeInvalid();
  }
  if (type.kind != Type::Kind::kOpen && !Assignable(port->type, type)) {
    ref.graph->mistakes.push_back(
        {site, "output '" + port->name + "' of '" + component->name + "' is " +
                   port->type.ToString() + ", not " + type.ToString()});
    return MakeInvalid();
  }
  return Convert(OutputOf(ref, static_cast<int>(port - outputs.begin())), type);
}

bool MayBeAbsent(const Graph& graph, const Expr& value) {
  const Expr& input = Uncast(value);
  if (input.kind != Expr::Kind::kInput || input.graph != graph.identity) {
    return false;
  }
  const Port& port = *graph.inputs[input.index].port;
  return port.optional && !port.default_value;
}

ExprPtr BindInput(const Graph& graph, const Port& port, ExprPtr argument) {
  if (argument == nullptr || argument->kind == Expr::Kind::kAbsent) {
    if (port.default_value) return MakeConstant(*port.default_value, port.type);
    if (port.type.kind == Type::Kind::kFinalStatus) return MakeFinalStatus();
    if (port.optional) return MakeAbsent(port.name, port.type);
  } else if (Assignable(argument->type, port.type)) {
    argument = Convert(std::move(argument), port.type);
    if (!MayBeAbsent(graph, *argument)) return argument;
    if (port.default_value) return MakeOrElse(argument, *port.default_value);
    if (port.optional) return argument;
  }
  return MakeInvalid();  // The compiler reports the argument itself.
}

}  // namespace penstock::internal
