#include <cstddef>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {
namespace {

void CheckMayFail(const PipelinePlan& plan, StepId id, Site site) {
  const PlanStep& step = plan.steps[id];
  if (!step.is_container() || step.is_claim_step()) {
    plan.Error(site, absl::StrCat("MayFail is for a task that runs a command, "
                                  "which ",
                                  plan.Describe(id), " does not"))
        .AddNote("in a pipeline, mark the tasks inside it");
  } else if (const Setting* key = step.FindSetting(Setting::Kind::kCacheKey)) {
    plan.Error(key->site,
               plan.Describe(id) + " may fail, so it cannot have a cache key")
        .AddNote("a cluster would keep a failure under that key");
  }
}

void CheckAtLeast(const PipelinePlan& plan, StepId id) {
  const Node& loop = plan.graph.nodes[id];
  const Json& items = loop.sole_argument()->constant;
  if (loop.at_least < 0) {
    plan.Error(loop.site, "a loop's at_least is negative");
  } else if (items.kind() == Json::Kind::kList &&
             items.list().size() < static_cast<size_t>(loop.at_least)) {
    plan.Error(
        loop.site,
        absl::StrCat(plan.Describe(id), " needs at least ", loop.at_least,
                     " iterations, but has only ", items.list().size()));
  }
}

}  // namespace

void CheckTrials(PipelinePlan& plan) {
  for (const StepId id : plan.graph.nodes.ids()) {
    const Node& node = plan.graph.nodes[id];
    if (node.kind == Node::Kind::kLoop) CheckAtLeast(plan, id);
    if (node.may_fail) {
      CheckMayFail(plan, id, *node.may_fail);
    } else if (node.success_is_read) {
      plan.Error(*node.success_is_read,
                 absl::StrCat("succeeded() is for a task that may fail, which ",
                              plan.Describe(id), " may not"))
          .AddNote("call MayFail() on the task");
    }
  }
}

}  // namespace penstock::internal
