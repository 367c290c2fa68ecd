#include "penstock/runtime/analysis/fitting/dropping.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "penstock/runtime/analysis/graph/node.h"

namespace penstock::analysis::internal {
namespace {

// Rebuilds expressions so that their analyzers wait for some conditions.
class Postponer {
 public:
  void WaitFor(const Node& condition) {
    level_ = std::max(level_, condition.level);
    digests_ += condition.digest;
    rebuilt_.clear();
  }

  NodePtr Rebuild(const NodePtr& node) {
    const bool has_analyzer = node->level > 0;
    if (!has_analyzer || digests_.empty()) return node;
    if (const auto known = rebuilt_.find(node); known != rebuilt_.end())
      return known->second;
    Node copy = *node;
    for (NodePtr& input : copy.inputs) input = Rebuild(input);
    const bool waits = node->role == Node::Role::kAnalyzer;
    // This tells the analyzer from an equal one that sees other rows.
    if (waits) copy.parameters += digests_;
    return rebuilt_[node] = Remake(std::move(copy), waits ? level_ : 0);
  }

 private:
  int level_ = 0;
  std::string digests_;
  absl::flat_hash_map<NodePtr, NodePtr> rebuilt_;
};

}  // namespace

void WaitForDrops(Graph& graph) {
  Postponer postponer;
  if (!graph.rows.parts.empty()) postponer.WaitFor(*graph.rows.parts[0].node);
  for (NodePtr& condition : graph.rows.drops) {
    condition = postponer.Rebuild(condition);
    postponer.WaitFor(*condition);
  }
  for (Named& named : graph.columns) named.node = postponer.Rebuild(named.node);
  for (Named& named : graph.kept) named.node = postponer.Rebuild(named.node);
}

std::vector<NodePtr> DropsInPhase(const Graph& graph, int phase) {
  std::vector<NodePtr> conditions;
  for (const NodePtr& condition : graph.rows.drops) {
    if (condition->level > phase) break;
    conditions.push_back(condition);
  }
  if (!graph.rows.parts.empty()) conditions.push_back(graph.rows.parts[0].node);
  return conditions;
}

}  // namespace penstock::analysis::internal
