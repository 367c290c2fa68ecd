// Finds cycles in a directed graph, in linear time and without recursion.

#ifndef PENSTOCK_COMPILER_IR_VERIFY_CYCLES_H_
#define PENSTOCK_COMPILER_IR_VERIFY_CYCLES_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace penstock::ir::internal {

struct GraphNode {
  std::string_view name;
  std::vector<size_t> successors;
};

struct Cycle {
  size_t start;
  std::string text;  // "'a' -> 'b' -> 'a'", cut if it is long.
};

// Returns at least one cycle for each set of nodes that can all reach one
// another, and at most one that starts at any node.
std::vector<Cycle> FindCycles(std::vector<GraphNode> graph);

}  // namespace penstock::ir::internal

#endif  // PENSTOCK_COMPILER_IR_VERIFY_CYCLES_H_
