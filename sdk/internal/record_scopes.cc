// Records groups, loops, branches and exit scopes.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "penstock/sdk/internal/nodes.h"
#include "penstock/sdk/internal/recorder.h"

namespace penstock::internal {
namespace {

void Fill(const NodeRef& ref, const Body& body) {
  const ScopeGuard scope(ref);
  if (!scope.entered()) return;
  Node& node = NodeAt(ref);
  for (BodyResult& result : body()) {
    const bool flatten = result.is_collected ||
                         result.value->type.kind == Type::Kind::kArtifactList;
    node.results.Add({.value = std::move(result.value),
                      .site = node.site,
                      .flatten = flatten});
  }
}

// Returns the type of a loop's item. If the list's type does not say, and the
// list is a constant, the type is taken from its items.
Type TypeOfItems(const Expr& items) {
  Type type = ItemType(items.type);
  if (type.kind != Type::Kind::kJson ||
      items.constant.kind() != Json::Kind::kList) {
    return type;
  }
  const List& list = items.constant.list();
  for (const Type& candidate :
       {list.empty() ? type : TypeOfConstant(list[0]), TypeOf<double>()}) {
    if (Holds(ListType(candidate), items.constant)) return candidate;
  }
  return type;
}

struct Iteration {
  ExprPtr item;
  ExprPtr index;
};

// Fills in the loop's node. This is never inlined, so that its variables are
// off the stack while the body, and any loop in it, runs.
[[gnu::noinline]] Iteration StartLoop(const NodeRef& ref, ExprPtr items,
                                      bool is_indexed,
                                      const LoopOptions& options) {
  Node& node = NodeAt(ref);
  const bool has_artifacts = items->type.is_artifact();
  if (!has_artifacts) items = Convert(items, TypeOf<List>());
  const Type item_type = TypeOfItems(*items);
  // The IR gives an iteration only its item, so that must hold the index.
  const bool is_paired = is_indexed && !has_artifacts;
  node.arguments.Add(is_paired ? MakeIndexed(items) : items);
  node.type = is_paired ? TypeOf<Dict>() : item_type;
  node.parallelism = options.parallelism;
  node.at_least = options.at_least;
  SetDisplayName(ref, options.display_name);
  const auto own = [&](Expr::Kind kind, const Type& type) {
    return std::make_shared<const Expr>(Expr{.kind = kind,
                                             .type = type,
                                             .node = ref.id,
                                             .graph = ref.graph->identity,
                                             .scope_depth = node.depth});
  };
  const ExprPtr item = own(Expr::Kind::kItem, node.type);
  if (!is_paired) return {item, own(Expr::Kind::kIndex, TypeOf<int64_t>())};
  return {MakeField(item, "item", item_type),
          MakeField(item, "index", TypeOf<int64_t>())};
}

}  // namespace

NodeRef RecordGroup(const GraphPtr& graph, std::string name, const Body& body,
                    Site site) {
  NodeRef group = AddNode(graph, Node::Kind::kGroup, site);
  NodeAt(group).name = std::move(name);
  Fill(group, body);
  return group;
}

NodeRef RecordLoop(const GraphPtr& graph, ExprPtr items, bool is_indexed,
                   const LoopBody& body, const LoopOptions& options,
                   Site site) {
  NodeRef loop = AddNode(graph, Node::Kind::kLoop, site);
  const Iteration each = StartLoop(loop, std::move(items), is_indexed, options);
  Fill(loop, [&] { return body(each.item, each.index); });
  return loop;
}

NodeRef RecordChoice(const GraphPtr& graph, Site site) {
  return AddNode(graph, Node::Kind::kChoice, site);
}

void RecordBranch(const NodeRef& choice, ExprPtr condition, const Body& body,
                  std::string_view display_name, Site site) {
  Graph& graph = *choice.graph;
  const Node& node = NodeAt(choice);
  if (graph.scope != node.parent) {
    graph.mistakes.push_back(
        {site, "this branch is not in the same scope as its If"});
  } else if (!node.children.empty() &&
             graph.nodes[node.children.back()].condition == nullptr) {
    graph.mistakes.push_back({site, "this branch comes after an Else"});
  }
  const ScopeGuard scope(choice);
  const NodeRef branch = AddNode(choice.graph, Node::Kind::kBranch, site);
  NodeAt(branch).condition = std::move(condition);
  SetDisplayName(branch, display_name);
  Fill(branch, body);
}

NodeRef RecordExitScope(const GraphPtr& graph,
                        const std::function<void()>& add_exit_task,
                        const Body& body, const ExitOptions& options,
                        Site site) {
  NodeRef outer = AddNode(graph, Node::Kind::kExitScope, site);
  SetDisplayName(outer, options.display_name);
  Fill(outer, [&] {
    const NodeRef guarded = AddNode(graph, Node::Kind::kGuarded, site);
    Fill(guarded, body);
    {
      const SettingsScope settings(*graph, options.settings);
      add_exit_task();
    }
    std::vector<BodyResult> results;
    for (const OutputId output : NodeAt(guarded).results.ids()) {
      results.push_back({OutputOf(guarded, output)});
    }
    return results;
  });
  return outer;
}

}  // namespace penstock::internal
