#include "penstock/runtime/analysis/graph/node.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/graph/time_value.h"
#include "penstock/sdk/base/digest.h"

namespace penstock::analysis::internal {
namespace {

using ::penstock::internal::Digester;

using Role = Node::Role;

NodePtr Finish(Node node) {
  Digester key;
  key.Add(Encode(Encode(node.role, node.name, node.parameters,
                        node.type.has_value(), node.type.value_or(Type{}),
                        node.reduction.name, node.reduction.parameters)));
  if (node.constant)
    EncodeInPieces(*node.constant,
                   [&](std::string_view piece) { key.Add(piece); });
  for (const NodePtr& input : node.inputs) {
    key.Add(Encode(input->digest));
    node.level = std::max(node.level, input->level);
    node.depth = std::max(node.depth, input->depth + 1);
    node.varies |= input->varies && node.role == Role::kMapper;
  }
  if (node.depth > kMaxDepth) {
    // The mistake has no inputs, so that nothing recurses deeper than the
    // limit.
    return MakeMistake(node.name, node.type, {},
                       absl::StrCat("the expression is nested more than ",
                                    kMaxDepth, " deep"));
  }
  node.level += node.role == Role::kAnalyzer;
  node.varies |= node.role == Role::kInput;
  node.digest = key.Finish();
  return std::make_shared<const Node>(std::move(node));
}

template <typename T, typename V>
NodePtr Literal(void (Array::*add)(V), V value) {
  Frame frame = {Array("value", kTypeOf<T>)};
  (frame[0].*add)(value);
  return MakeConstant(kTypeOf<T>, std::move(frame));
}

void Describe(const Node& node, int depth, std::string& text) {
  if (node.role == Role::kInput) {
    text += node.name;
  } else if (node.role != Role::kConstant) {
    absl::StrAppend(&text, node.name, "(");
    for (const NodePtr& input : node.inputs) {
      if (&input != node.inputs.data()) text += ", ";
      if (depth == 0 || text.size() > 120) {
        text += "...";
        break;
      }
      Describe(*input, depth - 1, text);
    }
    text += ")";
  } else if (node.type && !node.type->list) {
    const std::string value = ToString(node.constant->front());
    text.append(value, 1, value.size() - 2);
  } else {
    text += node.type ? "list" : "table";
  }
}

void Visit(const NodePtr& node, absl::flat_hash_set<std::string_view>& seen,
           std::vector<NodePtr>& order) {
  if (!seen.insert(node->digest).second) return;
  for (const NodePtr& input : node->inputs) Visit(input, seen, order);
  order.push_back(node);
}

}  // namespace

NodePtr MakeInput(std::string_view name, Type type, std::string parameters) {
  return Finish({.role = Role::kInput,
                 .name = std::string(name),
                 .parameters = std::move(parameters),
                 .type = type});
}

NodePtr MakeLiteral(double value) {
  return Literal<double>(&Array::AddNumber, value);
}
NodePtr MakeLiteral(int64_t value) {
  return Literal<int64_t>(&Array::AddInteger, value);
}
NodePtr MakeLiteral(bool value) {
  return Literal<bool>(&Array::AddInteger, int64_t{value});
}
NodePtr MakeLiteral(std::string_view value) {
  return Literal<std::string>(&Array::AddText, value);
}
NodePtr MakeLiteral(absl::Time value) {
  if (TimeCellOf(value)) return Literal<absl::Time>(&Array::AddTime, value);
  return MakeMistake("Literal", kTypeOf<absl::Time>, {},
                     absl::StrCat("the time", kOutsideTheYears));
}

NodePtr MakeConstant(NodeType type, Frame frame) {
  return Finish({.role = Role::kConstant,
                 .type = type,
                 .constant = std::make_shared<const Frame>(std::move(frame))});
}

NodePtr MakeMapper(std::string name, Type type, std::vector<NodePtr> inputs,
                   std::string parameters) {
  return Finish({Role::kMapper, std::move(name), std::move(parameters), type,
                 std::move(inputs)});
}

NodePtr MakeAnalyzer(std::string name, NodeType type,
                     std::vector<NodePtr> inputs, Reduction reduction,
                     Extraction extraction, std::string parameters) {
  Node node = {Role::kAnalyzer, std::move(name), std::move(parameters), type,
               std::move(inputs)};
  node.reduction = std::move(reduction);
  node.extraction = std::move(extraction);
  return Finish(std::move(node));
}

NodePtr MakeDerived(std::string name, NodeType type,
                    std::vector<NodePtr> inputs, Derivation derivation,
                    std::string parameters) {
  Node node = {Role::kDerived, std::move(name), std::move(parameters), type,
               std::move(inputs)};
  node.derivation = std::move(derivation);
  return Finish(std::move(node));
}

NodePtr MakeMistake(std::string name, NodeType type,
                    std::vector<NodePtr> inputs, std::string message) {
  return Finish({Role::kMistake, std::move(name), std::move(message), type,
                 std::move(inputs)});
}

NodePtr WithInputs(const Node& mapper, std::vector<NodePtr> inputs) {
  return MakeMapper(mapper.name, *mapper.type, std::move(inputs),
                    mapper.parameters);
}

NodePtr Remake(Node node, int phases) {
  node.level = phases;
  node.depth = 0;
  return Finish(std::move(node));
}

std::string Describe(const Node& node) {
  std::string text;
  Describe(node, 6, text);
  return text;
}

std::vector<NodePtr> InOrder(std::span<const NodePtr> roots) {
  absl::flat_hash_set<std::string_view> seen;
  std::vector<NodePtr> order;
  for (const NodePtr& root : roots) Visit(root, seen, order);
  return order;
}

}  // namespace penstock::analysis::internal
