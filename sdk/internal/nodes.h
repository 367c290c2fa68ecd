// What the parts of the recorder share.

#ifndef PENSTOCK_SDK_INTERNAL_NODES_H_
#define PENSTOCK_SDK_INTERNAL_NODES_H_

#include <string>
#include <string_view>
#include <utility>

#include "penstock/sdk/graph/graph.h"
#include "penstock/sdk/internal/recorder.h"

namespace penstock::internal {

// Adds a child to the current scope.
NodeRef AddNode(const GraphPtr& graph, Node::Kind kind, Site site);

inline Node& NodeAt(const NodeRef& node) { return node.graph->nodes[node.id]; }

// Does nothing if `name` is empty.
void SetDisplayName(const NodeRef& node, std::string_view name);

// Makes a node the current scope while it lives.
class ScopeGuard {
 public:
  explicit ScopeGuard(const NodeRef& node);
  ScopeGuard(const ScopeGuard&) = delete;
  ScopeGuard& operator=(const ScopeGuard&) = delete;
  ~ScopeGuard() { graph_.scope = outer_; }

  // Whether the node may be filled. If it lies too deep, the graph has a note
  // of that mistake.
  bool entered() const { return entered_; }

 private:
  Graph& graph_;
  ScopeId outer_;
  bool entered_;
};

// What the inside of a pipeline sees of its input `port`, given `argument`,
// which is null if it was left out.
ExprPtr BindInput(const Graph& graph, const Port& port, ExprPtr argument);

// Fills `group`, which has a graph component and its arguments, with the tasks
// of that graph.
void RecordGraphComponent(const NodeRef& group);

}  // namespace penstock::internal

#endif  // PENSTOCK_SDK_INTERNAL_NODES_H_
