#include "penstock/runtime/analysis/checking/statistics.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/kernels/scalers.h"

namespace penstock::analysis::internal {
namespace {

std::string RoleOf(const Node& mapper, size_t operand) {
  if (IsScaler(mapper.name) && operand + 2 >= mapper.inputs.size()) {
    const bool last = operand + 1 == mapper.inputs.size();
    if (absl::StrContains(mapper.name, "ZScore"))
      return last ? "variance" : "mean";
    return last ? "max" : "min";
  }
  const Node& constant = *mapper.inputs[operand];
  if (constant.type) return kPlainValue;
  const std::string first =
      constant.constant->empty() ? "" : constant.constant->front().name();
  if (first == "token") return "vocabulary";
  return first == "boundary" ? "boundaries" : "table";
}

std::string ColumnsUnder(const Node& mapper) {
  std::vector<std::string> columns;
  for (const NodePtr& input : mapper.inputs) {
    if (!input->constant) columns.push_back(Describe(*input));
  }
  return absl::StrJoin(columns, ", ");
}

}  // namespace

std::vector<HeldValue> HeldValues(const FittedTransform& fitted) {
  std::vector<HeldValue> values;
  // The key is a mapper's digest and the place of the operand.
  absl::flat_hash_map<std::pair<std::string_view, size_t>, size_t> places;
  for (const Named& output : fitted.internal_fitted().columns) {
    for (const NodePtr& node : InOrder({&output.node, 1})) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        const Node& operand = *node->inputs[i];
        if (!operand.constant) continue;
        const auto [place, added] =
            places.try_emplace({node->digest, i}, values.size());
        if (added) {
          values.push_back({.role = RoleOf(*node, i),
                            .mapper = node->name,
                            .of = ColumnsUnder(*node),
                            .frame = operand.constant.get(),
                            .is_table = !operand.type});
        }
        values[place->second].outputs.push_back(output.name);
      }
    }
  }
  return values;
}

}  // namespace penstock::analysis::internal
