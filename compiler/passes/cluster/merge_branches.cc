// A cluster merges the results of an If by looking for the branch whose state
// is COMPLETE. But it updates a group's state only when a container really runs
// to its end there, so a branch that ends with a cached task, an importer or an
// empty loop stays RUNNING. Only a container's own state is sure to be right.
//
// So a connector beside each branch hands its result on, and is merged in its
// place. To spare a copy of an artifact, a branch without groups instead ends
// with a connector that always runs.

#include <algorithm>

#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {
namespace {

// Whether the state of `branch` is right once a last container has run in it.
bool IsFlat(const PipelinePlan& plan, const PlanStep& branch) {
  return branch.is_group() &&
         std::ranges::all_of(branch.children, [&](StepId id) {
           const PlanStep& step = plan.steps[id];
           return step.condition.empty() &&
                  (step.is_container() || step.kind == Node::Kind::kImporter);
         });
}

void CloseBranch(PipelinePlan& plan, ScopeId id) {
  const PlanStep& branch = plan.steps[id];
  const StepId last =
      AddConnector(plan, {ir::Connector::kNothing}, id, branch.site);
  plan.steps[last].caching = false;
  for (const StepId child : branch.children) {
    if (child == last) continue;
    plan.steps[last].dependencies.push_back({child, branch.site});
  }
}

void MergeChoice(PipelinePlan& plan, ScopeId id,
                 const IdVector<ChannelId, bool>& looked_up) {
  PlanStep& choice = plan.steps[id];
  const auto is_merged_file = [&](const Export& output) {
    return output.type.is_artifact() && IsLookedUp(looked_up, output);
  };
  const auto file = std::ranges::find_if(choice.exports, is_merged_file);
  size_t count = 0;
  for (const Export& output : choice.exports) {
    count = std::max(count, output.channels.size());
  }
  for (size_t i = 0; i < count; ++i) {
    if (file != choice.exports.end() && i < file->channels.size()) {
      const ScopeId branch(plan.channels[file->channels[i]].step);
      if (IsFlat(plan, plan.steps[branch])) {
        CloseBranch(plan, branch);
        continue;
      }
    }
    for (Export& output : choice.exports) {
      if (i >= output.channels.size()) continue;
      ChannelId& channel = output.channels[i];
      const PlanStep& producer = plan.steps[plan.channels[channel].step];
      if (!looked_up[channel] || producer.is_container()) continue;
      channel =
          Connect(plan,
                  {output.type.is_artifact() ? ir::Connector::kPassArtifact
                                             : ir::Connector::kPassValue,
                   output.type},
                  {.channel = channel}, id, producer.site);
    }
  }
}

}  // namespace

void MergeBranches(PipelinePlan& plan) {
  if (!HasStepOf(plan, Node::Kind::kChoice)) return;
  const size_t count = plan.steps.size();
  const auto looked_up = FindLookedUp(plan, /*through_loops=*/true);
  for (const StepId id : plan.steps.ids()) {
    const PlanStep& step = plan.steps[id];
    if (step.kind == Node::Kind::kChoice && !step.exports.empty()) {
      MergeChoice(plan, ScopeId(id), looked_up);
    }
  }
  if (plan.steps.size() > count) Rewire(plan);
}

}  // namespace penstock::internal
