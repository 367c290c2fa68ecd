#include "penstock/compiler/ir/verify/cycles.h"

#include <algorithm>
#include <span>

#include "penstock/compiler/diagnostics/diagnostics.h"

namespace penstock::ir::internal {
namespace {

constexpr size_t kMaxNamesShown = 10;

std::string Describe(std::span<const size_t> cycle,
                     const std::vector<GraphNode>& graph) {
  std::string text;
  for (const size_t node :
       cycle.first(std::min(cycle.size(), kMaxNamesShown))) {
    text += Quoted(graph[node].name) + " -> ";
  }
  if (cycle.size() > kMaxNamesShown) text += "... -> ";
  return text + Quoted(graph[cycle.front()].name);
}

}  // namespace

std::vector<Cycle> FindCycles(std::vector<GraphNode> graph) {
  enum class State { kNew, kOnPath, kSettled };
  std::vector<State> states(graph.size(), State::kNew);
  std::vector<size_t> depths(graph.size());
  std::vector<size_t> path;
  const auto enter = [&](size_t node) {
    states[node] = State::kOnPath;
    depths[node] = path.size();
    path.push_back(node);
    // Edges come from hash maps, and reports must not depend on their order.
    std::ranges::sort(graph[node].successors);
  };

  std::vector<Cycle> cycles;
  for (size_t first = 0; first < graph.size(); ++first) {
    if (states[first] == State::kNew) enter(first);
    while (!path.empty()) {
      std::vector<size_t>& successors = graph[path.back()].successors;
      if (successors.empty()) {
        states[path.back()] = State::kSettled;
        path.pop_back();
        continue;
      }
      const size_t next = successors.back();
      successors.pop_back();
      if (states[next] == State::kNew) {
        enter(next);
      } else if (states[next] == State::kOnPath) {
        states[next] = State::kSettled;
        cycles.push_back(
            {next, Describe(std::span(path).subspan(depths[next]), graph)});
      }
    }
  }
  return cycles;
}

}  // namespace penstock::ir::internal
