// Makes a cluster reuse no more than a local run does, and reports the defects
// that no IR avoids. docs/internals/backend.md lists them.

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/commands.h"
#include "penstock/compiler/plan/constants.h"
#include "penstock/compiler/plan/escapes.h"

namespace penstock::internal {
namespace {

// Reports a constant for which the IR has no escape. `what` names it.
void CheckRawText(const PipelinePlan& plan, const std::string& what,
                  const Json& constant, Site site) {
  if (constant.kind() == Json::Kind::kNull ||
      !IsRewrittenByCluster(constant.ToString())) {
    return;
  }
  RuleOutCluster(plan, site,
                 absl::StrCat("a cluster rewrites '$$' and Argo's {{...}} in ",
                              what, ", ", DescribeConstant(constant)))
      .AddNote("such text stays as it is only as an argument of a task");
}

void CheckRawTexts(const PipelinePlan& plan) {
  for (const auto& [port, site] : plan.graph.inputs) {
    if (!port->default_value) continue;
    CheckRawText(plan, "the default of " + Quoted(port->name),
                 *port->default_value, site);
  }
  for (const PlanStep& step : plan.steps) {
    if (step.kind != Node::Kind::kTask) {
      CheckRawText(plan, step.is_group() ? "a loop's items" : "a URI",
                   step.constant_source, step.site);
    }
    for (const Setting* setting : step.settings) {
      if (setting->kind != Setting::Kind::kEnv) continue;
      CheckRawText(plan, "the variable " + Quoted(setting->name),
                   setting->value->constant, setting->site);
    }
  }
}

void CheckRetryAndKey(const PipelinePlan& plan, StepId id) {
  const PlanStep& step = plan.steps[id];
  const Container& container = step.component->implementation->container;
  if (RetryInPod(plan, step) && container.program_name.empty() &&
      !HasShell(plan, step) && !step.may_fail) {
    plan.Warning(step.retry->site,
                 absl::StrCat("Kubeflow before 2.18 does not retry ",
                              plan.Describe(id), " when its command fails"))
        .AddNote(
            "start the command with `sh -c`, so that Penstock can repeat "
            "it in its pod, or compile with --kfp 2.18");
  }
  const Setting* key = step.FindSetting(Setting::Kind::kCacheKey);
  if (key == nullptr || !step.caching || step.inputs.empty() ||
      Supports(plan.kfp, KfpFeature::kCacheKey)) {
    return;
  }
  plan.Warning(key->site,
               absl::StrCat("Kubeflow before 2.18 runs ", plan.Describe(id),
                            " again when an input changes, whatever its key"))
      .AddNote("compile with --kfp 2.18, or keep its inputs the same");
}

// A wrapper in the pod turns the failure of such a task into a success, which
// a cluster would cache, and so never try again.
void FitTrials(PipelinePlan& plan) {
  bool is_first = true;
  for (const StepId id : plan.graph.nodes.ids()) {
    PlanStep& step = plan.steps[id];
    if (!step.may_fail) continue;
    step.caches_only_locally = step.caching;
    const Site site = step.node->may_fail.value_or(step.site);
    const Container& container = step.component->implementation->container;
    if (container.program_name.empty() && !HasShell(plan, step)) {
      plan.Note(site,
                absl::StrCat("on a cluster, the image of ", plan.Describe(id),
                             " needs sh and awk to catch its failure"));
    }
    if (!std::exchange(is_first, false)) continue;
    plan.Note(site, "a cluster reuses no result of a task that may fail")
        .AddNote(
            "it also fails the run if it ends such a task's whole pod, as for "
            "its memory or its timeout");
  }
}

void CheckContainers(const PipelinePlan& plan) {
  std::set<const Component*> seen;
  bool noted_tag = false;
  for (const StepId id : plan.graph.nodes.ids()) {
    const PlanStep& step = plan.steps[id];
    if (!step.is_container() || step.is_claim_step()) continue;
    CheckRetryAndKey(plan, id);
    const Container& container = step.component->implementation->container;
    const bool has_own_image =
        step.FindSetting(Setting::Kind::kImage) != nullptr;
    if (container.image.empty() && !has_own_image) {
      plan.Warning(step.site,
                   absl::StrCat("component ", Quoted(step.component->name),
                                " has an empty image, so no container can "
                                "start"))
          .AddNote("name one in its spec, or with Image() on the task");
      continue;
    }
    if (!seen.insert(step.component.get()).second) continue;
    if (container.command.empty()) {
      plan.Warning(step.site,
                   absl::StrCat("component ", Quoted(step.component->name),
                                " has no command, and a cluster does not use "
                                "its image's entrypoint"));
    }
    for (const auto& [name, value] : container.env) {
      CheckRawText(plan, "the variable " + Quoted(name), value, step.site);
    }
    if (!noted_tag && step.caching && !step.may_fail &&
        container.program_name.empty() && !has_own_image &&
        !absl::StrContains(container.image, "@sha256:")) {
      noted_tag = true;
      plan.Note(
              step.site,
              absl::StrCat("a cluster reuses cached results even if the image "
                           "behind a tag, such as ",
                           Quoted(container.image), ", changes"))
          .AddNote(
              "name images by digest, or turn caching off; `submit` pins "
              "a tag whose registry answers");
    }
  }
}

// An exit task, or one with no outputs, is there for its effect. A local run
// repeats it unless the user says otherwise, and so must a cluster.
void RepeatEffects(PipelinePlan& plan) {
  for (const StepId id : plan.graph.nodes.ids()) {
    PlanStep& step = plan.steps[id];
    if (step.kind != Node::Kind::kTask || step.asks_for_reuse()) continue;
    if (step.in_exit_task ||
        (step.is_container() && step.component->outputs.empty())) {
      step.caches_only_locally = step.caching;
    }
  }
}

}  // namespace

void CheckForCluster(PipelinePlan& plan) {
  // After an error the plan has gaps, and warnings would only distract.
  if (plan.diagnostics.has_errors()) return;
  CheckContainers(plan);
  CheckRawTexts(plan);
  FitTrials(plan);
  // Whoever uses a component that is compiled alone decides about its caching.
  if (!plan.graph.is_component) RepeatEffects(plan);
  if (!plan.graph.config.pipeline_root.empty()) {
    plan.Note(*plan.graph.config_site,
              "a cluster ignores the pipeline's root unless the client passes "
              "it on, as `submit` does");
  }
}

}  // namespace penstock::internal
