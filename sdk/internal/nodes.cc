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

// Returns a type that values of both `a` and `b` can take, if there is one.
std::optional<Type> CommonType(const Type& a, const Type& b) {
  using Kind = Type::Kind;
  if (a == b) return a;
  if (a.is_artifact() && a.kind == b.kind) {
    return Type{.kind = a.kind, .name = std::string(Artifact::kSchemaTitle)};
  }
  if (!Assignable(a, b) && !Assignable(b, a)) return std::nullopt;
  if (a.kind == Kind::kOpen || b.kind == Kind::kOpen) return TypeOf<Open>();
  if (a.kind == Kind::kList && b.kind == Kind::kList) return TypeOf<List>();
  // A struct beside a plain dict stays a struct only if C++ says so.
  if (a.kind == b.kind) return Type{.kind = a.kind};
  return a.kind == Kind::kJson || b.kind == Kind::kDouble ? b : a;
}

// Returns the type that fits what every branch of `choice` returns as `output`.
// There is none if the types differ, or a branch was too deep to record.
std::optional<Type> MergedType(Graph& graph, const Node& choice,
                               OutputId output) {
  std::optional<Type> merged;
  for (const StepId branch : choice.children) {
    const auto& results = graph.nodes[branch].results;
    if (!results.contains(output)) return std::nullopt;
    const Type& type = results[output].value->type;
    const Type earlier = merged.value_or(type);
    merged = CommonType(earlier, type);
    if (!merged) {
      graph.mistakes.push_back(
          {results[output].site, "this branch returns " + type.ToString() +
                                     ", but an earlier one returns " +
                                     earlier.ToString()});
      break;
    }
  }
  return merged;
}

}  // namespace

NodeRef AddNode(const GraphPtr& graph, Node::Kind kind, Site site) {
  Node& parent = graph->nodes[graph->scope];
  const StepId id = graph->nodes.Add({.kind = kind,
                                      .site = site,
                                      .parent = graph->scope,
                                      .depth = parent.depth + 1});
  parent.children.push_back(id);
  return {graph, id};
}

ScopeGuard::ScopeGuard(const NodeRef& node)
    : graph_(*node.graph),
      outer_(std::exchange(graph_.scope, ScopeId(node.id))),
      entered_(NodeAt(node).depth <= kMaxScopeDepth) {
  if (!entered_) graph_.too_deep = NodeAt(node).site;
}

void AddSetting(const NodeRef& node, Setting setting) {
  NodeAt(node).settings.push_back(std::move(setting));
}

void SetDisplayName(const NodeRef& node, std::string_view name) {
  if (name.empty()) return;
  AddSetting(node, {Setting::Kind::kDisplayName, "", MakeConstant(name),
                    NodeAt(node).site});
}

void AddWait(const NodeRef& node, const NodeRef& earlier, Site site) {
  if (earlier.graph == node.graph) {
    NodeAt(node).waits.push_back({earlier.id, site});
  } else {
    node.graph->mistakes.push_back(
        {site, "After names a step of another pipeline"});
  }
}

void AllowFailure(const NodeRef& node, Site site) {
  NodeAt(node).may_fail = site;
}

ExprPtr SuccessOf(const NodeRef& ref, Site site) {
  Node& node = NodeAt(ref);
  if (!node.success_is_read) node.success_is_read = site;
  if (node.kind != Node::Kind::kTask) return MakeInvalid();
  return std::make_shared<const Expr>(
      Expr{.kind = Expr::Kind::kOutput,
           .type = TypeOf<bool>(),
           .node = ref.id,
           .output = OutputId(node.component->outputs.size()),
           .graph = ref.graph->identity,
           .scope_depth = node.depth - 1});
}

ExprPtr OutputOf(const NodeRef& ref, OutputId output) {
  const Node& node = NodeAt(ref);
  std::optional<Type> type;
  if (node.kind == Node::Kind::kTask) {
    type = PortAt(*node.component, output).type;
  } else if (node.kind == Node::Kind::kImporter) {
    type = node.type;
  } else if (node.kind == Node::Kind::kChoice) {
    type = MergedType(*ref.graph, node, output);
  } else if (node.results.contains(output)) {
    const Returned& result = node.results[output];
    type = result.value->type;
    if (node.kind == Node::Kind::kLoop) {
      if (!result.flatten) type = ListType(*type);
    } else if (result.value->scope_depth < node.depth &&
               (!type->is_parameter() || type->kind == Type::Kind::kJson ||
                MayBeAbsent(*ref.graph, *result.value))) {
      // The value comes from outside the scope, and no step could pass it on
      // unchanged, so its readers get it directly. The readers of any other
      // result wait for the scope.
      return result.value;
    }
  }
  if (!type) return MakeInvalid();
  return std::make_shared<const Expr>(Expr{.kind = Expr::Kind::kOutput,
                                           .type = *std::move(type),
                                           .node = ref.id,
                                           .output = output,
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
  return Convert(OutputOf(ref, OutputId(port - outputs.begin())), type);
}

bool MayBeAbsent(const Graph& graph, const Expr& value) {
  const Expr& inner = Uncast(value);
  if (inner.kind != Expr::Kind::kInput || inner.graph != graph.identity) {
    return false;
  }
  const Port& port = *graph.inputs[inner.input].port;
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
