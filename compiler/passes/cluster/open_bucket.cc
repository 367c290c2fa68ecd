// To download an artifact of an earlier run, a cluster must open the bucket. It
// does so only if the first artifact of some input is of an earlier run, so a
// list fails if it begins with a new result and goes on with cached ones.
//
// So each reader of a list gets one more input, which is never of this run: an
// imported URI beside the pipeline's runs, at which there is nothing to fetch.

#include <algorithm>
#include <optional>

#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/adapters.h"

namespace penstock::internal {
namespace {

bool ReadsList(const PipelinePlan& plan, const PlanStep& step) {
  return std::ranges::any_of(step.inputs, [&](const auto& input) {
    const std::optional<ChannelId>& channel = input.second.channel;
    return channel &&
           plan.channels[*channel].type.kind == Type::Kind::kArtifactList;
  });
}

ChannelId ImportBucket(PipelinePlan& plan, Site site) {
  const Type text = TypeOf<std::string>();
  const StepId locate = AddConnector(plan, {ir::Connector::kLocateBucket, text},
                                     kRootScope, site);
  // Each run may have another root.
  plan.steps[locate].caching = false;
  return ImportHidden(
      plan, {.channel = plan.AddOutputChannel(locate, kAdapterOutput, text)},
      TypeOf<Artifact>(), kRootScope, site);
}

}  // namespace

void OpenBucket(PipelinePlan& plan) {
  if (!HasChannelOf(plan, Type::Kind::kArtifactList)) return;
  std::optional<ChannelId> bucket;
  for (const StepId id : plan.steps.ids()) {
    PlanStep& step = plan.steps[id];
    if (!step.is_container() || step.runs_after_failure ||
        !ReadsList(plan, step)) {
      continue;
    }
    if (!bucket) bucket = ImportBucket(plan, step.site);
    step.inputs[ir::kBucketInput] = {.channel = bucket};
  }
  if (bucket) Rewire(plan);
}

}  // namespace penstock::internal
