#include "penstock/runtime/analysis/fitting/tracing.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/analysis/fitting/dropping.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/times/zone_guard.h"

namespace penstock::analysis::internal {
namespace {

using Role = Node::Role;

// What is wrong with the node itself, or nothing.
std::string Fault(const Node& node) {
  if (node.role == Role::kMistake) return node.parameters;
  if (node.role == Role::kAnalyzer && node.level == kMaxPhases + 1) {
    return absl::StrCat("it needs more than ", kMaxPhases, " phases");
  }
  if (node.role != Role::kDerived) return "";
  for (const NodePtr& input : node.inputs) {
    if (input->varies) {
      return absl::StrCat("it needs statistics or literals, but ",
                          Describe(*input), " differs from row to row");
    }
  }
  return "";
}

class Checker {
 public:
  void Check(std::string_view what, std::span<const Named> all) {
    absl::flat_hash_set<std::string_view> names;
    for (const Named& named : all) {
      const std::string place = absl::StrCat(what, " '", named.name, "': ");
      if (named.name.empty()) mistakes.push_back(place + "the name is empty");
      if (!names.insert(named.name).second)
        mistakes.push_back(place + "the name is used twice");
      Visit(place, *named.node);
    }
  }

  void Check(std::span<const NodePtr> conditions) {
    for (const NodePtr& node : conditions) Visit("choosing rows: ", *node);
  }

  std::vector<std::string> mistakes;

 private:
  void Visit(const std::string& place, const Node& node) {
    if (!visited_.insert(&node).second) return;
    for (const NodePtr& input : node.inputs) Visit(place, *input);
    const auto [first, is_new] =
        classes_.emplace(node.digest, node.reduction.custom_class);
    if (first->second != node.reduction.custom_class) {
      mistakes.push_back(
          absl::StrCat(place, Describe(node),
                       ": another analyzer has the same Name() and a different "
                       "class of the same name; change one Name()"));
    }
    if (!is_new) return;
    if (const std::string fault = Fault(node); !fault.empty()) {
      mistakes.push_back(absl::StrCat(place, Describe(node), ": ", fault));
    }
  }

  absl::flat_hash_set<const Node*> visited_;
  // By digest, the custom class of the first node that had it, or null.
  absl::flat_hash_map<std::string_view, const void*> classes_;
};

absl::Status Check(const Graph& graph) {
  Checker checker;
  checker.Check(graph.rows.drops);
  checker.Check("part", graph.rows.parts);
  checker.Check("output", graph.columns);
  checker.Check("kept value", graph.kept);
  for (const Named& kept : graph.kept) {
    if (kept.node->varies) {
      checker.mistakes.push_back(
          absl::StrCat("kept value '", kept.name, "': ", Describe(*kept.node),
                       " differs from row to row; use Add() for a column"));
    }
  }
  if (graph.columns.empty() && graph.kept.empty())
    checker.mistakes.emplace_back("the function has no outputs");
  if (checker.mistakes.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrJoin(checker.mistakes, "\n"));
}

Plan::Node::Role PublicRole(Role role) {
  switch (role) {
    case Role::kInput:
      return Plan::Node::Role::kInput;
    case Role::kConstant:
      return Plan::Node::Role::kConstant;
    case Role::kAnalyzer:
      return Plan::Node::Role::kAnalyzer;
    default:
      return Plan::Node::Role::kMapper;
  }
}

// The columns to read in order to compute the nodes in `wanted`.
std::vector<Field> ColumnsFor(const Graph& graph, std::vector<size_t> wanted) {
  absl::flat_hash_set<size_t> seen;
  std::vector<size_t> found;
  while (!wanted.empty()) {
    const size_t index = wanted.back();
    wanted.pop_back();
    if (!graph.nodes[index]->varies || !seen.insert(index).second) continue;
    if (graph.nodes[index]->role == Role::kInput) found.push_back(index);
    const std::vector<size_t>& inputs = graph.described[index].inputs;
    wanted.insert(wanted.end(), inputs.begin(), inputs.end());
  }
  std::ranges::sort(found);
  std::vector<Field> columns;
  for (size_t index : found)
    columns.push_back({graph.nodes[index]->name, *graph.nodes[index]->type});
  return columns;
}

void SplitIntoPhases(Graph& graph) {
  absl::flat_hash_map<std::string_view, size_t> places;
  // The last phase stands for applying the transform.
  std::vector<Plan::Phase> phases(1);
  for (const NodePtr& node : graph.nodes) {
    const size_t index = places[node->digest] = graph.described.size();
    Plan::Node& described = graph.described.emplace_back(
        Plan::Node{PublicRole(node->role), Describe(*node), node->level});
    for (const NodePtr& input : node->inputs)
      described.inputs.push_back(places.at(input->digest));
    phases.resize(std::max<size_t>(phases.size(), node->level + 1));
    if (node->role == Role::kAnalyzer)
      phases[node->level - 1].analyzers.push_back(index);
    if (!node->type) phases[node->level].tables.push_back(index);
  }
  for (Plan::Phase& phase : phases) {
    std::vector<size_t> wanted;
    for (size_t analyzer : phase.analyzers) {
      const std::vector<size_t>& inputs = graph.described[analyzer].inputs;
      wanted.insert(wanted.end(), inputs.begin(), inputs.end());
    }
    if (&phase == &phases.back()) {
      for (const Named& column : graph.columns)
        wanted.push_back(places.at(column.node->digest));
    }
    for (const NodePtr& condition :
         &phase == &phases.back()
             ? graph.rows.drops
             : DropsInPhase(graph, static_cast<int>(&phase - phases.data()))) {
      phase.drops.push_back(places.at(condition->digest));
      wanted.push_back(phase.drops.back());
    }
    phase.columns = ColumnsFor(graph, std::move(wanted));
  }
  graph.transform = std::move(phases.back());
  phases.pop_back();
  graph.phases = std::move(phases);
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Graph>> MakeGraph(
    std::vector<Named> columns, std::vector<Named> kept, RowRules rows) {
  auto graph = std::make_shared<Graph>(
      Graph{std::move(columns), std::move(kept), std::move(rows)});
  if (absl::Status status = Check(*graph); !status.ok()) return status;
  std::vector<NodePtr*> guarded;
  for (Named& named : graph->columns) guarded.push_back(&named.node);
  for (Named& named : graph->kept) guarded.push_back(&named.node);
  for (NodePtr& node : graph->rows.drops) guarded.push_back(&node);
  for (Named& named : graph->rows.parts) guarded.push_back(&named.node);
  if (absl::Status status = GuardZones(guarded); !status.ok()) return status;
  WaitForDrops(*graph);
  // Analyzers that wait for conditions may now need too many phases.
  if (absl::Status status = Check(*graph); !status.ok()) return status;
  std::vector<NodePtr> roots;
  for (const Named& named : graph->columns) roots.push_back(named.node);
  for (const Named& named : graph->kept) roots.push_back(named.node);
  for (const NodePtr& node : graph->rows.drops) roots.push_back(node);
  for (const Named& named : graph->rows.parts) roots.push_back(named.node);
  graph->nodes = InOrder(roots);
  SplitIntoPhases(*graph);
  return graph;
}

std::vector<Field> InputsOf(const Graph& graph,
                            const Conventions& conventions) {
  const auto shared = std::make_shared<const Conventions>(conventions);
  std::vector<Field> inputs;
  for (const NodePtr& node : graph.nodes) {
    if (node->role != Role::kInput) continue;
    inputs.push_back({.name = node->name,
                      .type = *node->type,
                      .internal_conventions = shared,
                      .internal_options = node->parameters});
  }
  return inputs;
}

}  // namespace penstock::analysis::internal
