// The untyped graph behind columns and tables.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_GRAPH_NODE_H_
#define PENSTOCK_RUNTIME_ANALYSIS_GRAPH_NODE_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/columns.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/accumulator.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal {

inline constexpr int kMaxDepth = 4096;

// A column's type, or nothing for a table.
using NodeType = std::optional<Type>;
inline constexpr NodeType kTable;

using Derivation =
    std::function<absl::StatusOr<Frame>(std::span<const Frame* const>)>;

// One operation of the graph. Nodes are immutable, and the functions below make
// them.
struct Node {
  enum class Role : uint8_t {
    kInput = 0,
    kConstant = 1,
    kMapper = 2,
    kAnalyzer,
    kDerived,
    kMistake
  };

  Role role;
  // An input's name, or the operation's, as users write it.
  std::string name;
  // The operation's options as an Encoder wrote them, or a mistake's message.
  std::string parameters;
  NodeType type;
  std::vector<NodePtr> inputs;

  std::shared_ptr<const Frame> constant;
  Reduction reduction;
  Extraction extraction;
  Derivation derivation;

  // Nodes that do equal work have equal digests.
  std::string digest;
  // The number of phases that come before its value is known.
  int level = 0;
  int depth = 0;
  // Whether the value can differ from row to row.
  bool varies = false;
};

// Makes a table, or a column that is the same in every row. For a column,
// `frame` is one array of one row.
NodePtr MakeConstant(NodeType type, Frame frame);

// Runs the kernel that is registered as `name`.
NodePtr MakeMapper(std::string name, Type type, std::vector<NodePtr> inputs,
                   std::string parameters = {});

// Makes a result over all the data. `parameters` must encode all that affects
// `extraction`, since it tells this analyzer from others.
NodePtr MakeAnalyzer(std::string name, NodeType type,
                     std::vector<NodePtr> inputs, Reduction reduction,
                     Extraction extraction, std::string parameters = {});

// Computed during the fit from statistics and tables, such as edges from a
// minimum and a maximum. `parameters` has all that affects `derivation`.
NodePtr MakeDerived(std::string name, NodeType type,
                    std::vector<NodePtr> inputs, Derivation derivation,
                    std::string parameters = {});

// A call with a bad argument. Planning fails if an output needs it.
NodePtr MakeMistake(std::string name, NodeType type,
                    std::vector<NodePtr> inputs, std::string message);

// Returns a copy of `mapper` that reads `inputs` instead of its own.
NodePtr WithInputs(const Node& mapper, std::vector<NodePtr> inputs);

// Makes a node from a copy of one whose parameters were changed, or whose
// inputs were replaced by nodes like them. It waits for `phases` phases at
// least.
NodePtr Remake(Node node, int phases = 0);

// Returns an expression for messages, such as `Max(Subtract(x, Min(x)))`. A
// large one is shortened.
std::string Describe(const Node& node);

// Returns `roots` and all that they need, each after its inputs. Nodes with
// equal digests appear once.
std::vector<NodePtr> InOrder(std::span<const NodePtr> roots);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_GRAPH_NODE_H_
