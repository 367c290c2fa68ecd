#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {
namespace {

using StepFlags = IdVector<StepId, bool>;

void TakeSettings(PlanStep& step, const PlanStep* parent) {
  // A claim step starts no pod, so the settings of WithSettings pass it by.
  const int skipped = step.is_claim_step() ? step.node->scope_settings : 0;
  for (const Setting& setting :
       std::span(step.node->settings).subspan(skipped)) {
    std::erase_if(step.settings, [&](const Setting* earlier) {
      return earlier->kind == setting.kind && earlier->name == setting.name;
    });
    step.settings.push_back(&setting);
  }
  const Setting* caching = step.FindSetting(Setting::Kind::kCaching);
  step.caching = caching != nullptr ? caching->value->constant.boolean()
                                    : parent == nullptr || parent->caching;
  // A cluster would reuse the name of a claim that has since been deleted.
  if (step.is_claim_step()) step.caching = false;
  step.runs_after_failure =
      step.FindSetting(Setting::Kind::kIgnoreUpstreamFailure) != nullptr ||
      (parent != nullptr && parent->kind == Node::Kind::kExitScope &&
       step.kind != Node::Kind::kGuarded);
  step.in_exit_task =
      step.runs_after_failure || (parent != nullptr && parent->in_exit_task);
  step.retry = step.FindSetting(Setting::Kind::kRetry);
  if (step.retry == nullptr && parent != nullptr) step.retry = parent->retry;
}

// Gives a task the output that succeeded() reads, and marks the groups around
// one that may fail.
void TakeFailureRule(PipelinePlan& plan, PlanStep& step) {
  const Node& node = *step.node;
  if (node.kind != Node::Kind::kTask ||
      !(node.may_fail || node.success_is_read)) {
    return;
  }
  Component component = *node.component;
  component.outputs.push_back({.name = "succeeded",
                               .key = ir::kSucceededOutput,
                               .type = TypeOf<bool>()});
  step.component = std::make_shared<const Component>(std::move(component));
  step.may_fail = true;
  for (std::optional<ScopeId> scope = node.parent;
       scope && !plan.steps[*scope].holds_trial;
       scope = plan.graph.nodes[*scope].parent) {
    plan.steps[*scope].holds_trial = true;
  }
}

// Marks each If that needs no group around its only branch. An If that a step
// waits for keeps the group, because a cluster skips whatever waits for a
// skipped branch. So does one that may have to tell whether a task in it
// failed.
StepFlags FindNeedlessChoices(const PipelinePlan& plan) {
  StepFlags needless;
  for (const PlanStep& step : plan.steps) {
    const Node& node = *step.node;
    needless.Add(node.kind == Node::Kind::kChoice &&
                 node.children.size() == 1 && node.waits.empty() &&
                 node.settings.empty() && !step.holds_trial);
  }
  for (const Node& node : plan.graph.nodes) {
    for (const Wait& wait : node.waits) needless[wait.node] = false;
  }
  return needless;
}

// On a cluster, an importer waits for nothing, reads only an input of its
// group and must keep its name, and a loop cannot select its items from a
// dict. A group around the step does those things for it.
bool NeedsWrapper(const Node& node) {
  if (node.kind != Node::Kind::kLoop && node.kind != Node::Kind::kImporter)
    return false;
  const Expr::Kind source = Uncast(*node.sole_argument()).kind;
  if (node.kind == Node::Kind::kLoop) return source == Expr::Kind::kField;
  return source != Expr::Kind::kConstant && source != Expr::Kind::kInput &&
         source != Expr::Kind::kItem;
}

void NameSteps(PipelinePlan& plan, const StepFlags& needless) {
  int groups = 0;
  const auto numbered = [&](const char* word) {
    return absl::StrCat(word, "-", ++groups);
  };
  for (const StepId id : plan.steps.ids()) {
    if (id == kRootScope || needless[id]) continue;
    PlanStep& step = plan.steps[id];
    step.name = plan.step_names.Claim(
        step.kind == Node::Kind::kLoop        ? numbered("for-loop")
        : step.kind == Node::Kind::kChoice    ? numbered("condition-branches")
        : step.kind == Node::Kind::kBranch    ? numbered("condition")
        : step.kind == Node::Kind::kExitScope ? numbered("exit-scope")
        : step.kind == Node::Kind::kGuarded   ? numbered("exit-handler")
                                              : TaskNameFor(step.node->name));
  }
}

// Sets the parents and children, without needless groups and with wrappers.
void LinkSteps(PipelinePlan& plan, const StepFlags& needless) {
  for (const StepId id : plan.graph.nodes.ids()) {
    if (id == kRootScope) continue;
    PlanStep& step = plan.steps[id];
    step.parent = step.node->parent;
    if (needless[id]) continue;
    if (needless[step.scope()]) step.parent = plan.steps[step.scope()].parent;
    if (NeedsWrapper(*step.node)) {
      const ScopeId wrapper(
          plan.steps.Add({.kind = Node::Kind::kGroup,
                          .site = step.site,
                          .name = plan.step_names.Claim(step.name + "-scope"),
                          .parent = step.parent,
                          .holds_trial = step.holds_trial}));
      plan.steps[step.scope()].children.push_back(wrapper);
      step.wrapper = wrapper;
      step.parent = wrapper;
    }
    plan.steps[step.scope()].children.push_back(id);
  }
}

}  // namespace

void BuildScopes(PipelinePlan& plan) {
  for (const Node& node : plan.graph.nodes) {
    PlanStep& step = plan.steps[plan.steps.Add(
        {.kind = node.kind, .site = node.site, .node = &node})];
    if (node.kind == Node::Kind::kTask) step.component = node.component;
    TakeFailureRule(plan, step);
    TakeSettings(step, node.parent ? &plan.steps[*node.parent] : nullptr);
  }
  const StepFlags needless = FindNeedlessChoices(plan);
  NameSteps(plan, needless);
  LinkSteps(plan, needless);
  plan.NumberSteps();
}

}  // namespace penstock::internal
