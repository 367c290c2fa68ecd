#include "penstock/runtime/analysis/evaluation/cross_fitting.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/analysis/evaluation/fitted.h"
#include "penstock/runtime/analysis/graph/node.h"
#include "penstock/runtime/analysis/kernels/target_encoding.h"
#include "penstock/runtime/analysis/row_origin.h"

namespace penstock::analysis {
namespace internal {
namespace {

bool HasFold(const NodePtr& node) {
  return node->role == Node::Role::kMapper && node->name == kTargetEncode &&
         node->inputs.size() == kFoldOperand + 1;
}

// Rebuilds `roots`, and calls `edit` on the operands of each cross-fitted
// mapper.
template <typename Edit>
void EditOperands(std::vector<NodePtr>& roots, Edit edit) {
  const std::vector<NodePtr> nodes = InOrder(roots);
  absl::flat_hash_map<std::string_view, NodePtr> changed;
  for (const NodePtr& node : nodes) {
    std::vector<NodePtr> inputs;
    for (const NodePtr& input : node->inputs)
      inputs.push_back(changed.at(input->digest));
    if (HasFold(node)) edit(inputs);
    changed[node->digest] =
        node->role == Node::Role::kMapper ? WithInputs(*node, inputs) : node;
  }
  for (NodePtr& root : roots) root = changed.at(root->digest);
}

absl::StatusOr<FittedTransform> WithOrigin(const FittedTransform& fitted,
                                           RowOrigin origin) {
  if (!fitted.internal_fitted().cross_fitted) return fitted;
  Fitted told = fitted.internal_fitted();
  told.origin = origin;
  return Complete(std::move(told));
}

}  // namespace

bool IsCrossFitted(const std::vector<NodePtr>& roots) {
  return std::ranges::any_of(InOrder(roots), HasFold);
}

void DropFolds(std::vector<NodePtr>& roots) {
  EditOperands(roots,
               [](std::vector<NodePtr>& operands) { operands.pop_back(); });
}

void DropFoldsWhere(const NodePtr& condition, std::vector<NodePtr>& roots) {
  Frame null = {Array("value", kTypeOf<int64_t>)};
  null[0].AddNull();
  const NodePtr no_fold = MakeConstant(kTypeOf<int64_t>, std::move(null));
  EditOperands(roots, [&](std::vector<NodePtr>& operands) {
    operands.back() = MakeMapper("Where", kTypeOf<int64_t>,
                                 {condition, no_fold, operands.back()});
  });
}

absl::Status CheckOriginIsTold(const FittedTransform& fitted) {
  const Fitted& content = fitted.internal_fitted();
  if (!content.cross_fitted || content.origin != RowOrigin::kUntold)
    return absl::OkStatus();
  return absl::FailedPreconditionError(
      "the transform has a target encoding, so it must be told whether these "
      "are the rows that it was fitted on\n"
      "  note: for those, give --treat-as training; for any others, "
      "--treat-as new\n"
      "  note: a task has the input treat_as, and C++ has ForTrainingRows() "
      "and ForNewRows()");
}

}  // namespace internal

absl::StatusOr<FittedTransform> ForTrainingRows(const FittedTransform& fitted) {
  return internal::WithOrigin(fitted, internal::RowOrigin::kTraining);
}

absl::StatusOr<FittedTransform> ForNewRows(const FittedTransform& fitted) {
  return internal::WithOrigin(fitted, internal::RowOrigin::kNew);
}

}  // namespace penstock::analysis
