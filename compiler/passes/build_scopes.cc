#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {
namespace {

void TakeSettings(PlanStep& step, const PlanStep* parent) {
  // The settings of a scope are for pods.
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
}

// A cluster skips what depends on a skipped task, so an If keeps the group
// around its one branch only if something waits for it.
std::vector<bool> FindNeedlessChoices(const Graph& graph) {
  std::vector<bool> needless;
  for (const Node& node : graph.nodes) {
    needless.push_back(node.kind == Node::Kind::kChoice &&
                       node.children.size() == 1 && node.waits.empty() &&
                       node.settings.empty());
  }
  for (const Node& node : graph.nodes) {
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
  const Expr::Kind source = Uncast(*node.arguments[0]).kind;
  if (node.kind == Node::Kind::kLoop) return source == Expr::Kind::kField;
  return source != Expr::Kind::kConstant && source != Expr::Kind::kInput &&
         source != Expr::Kind::kItem;
}

void NameSteps(Plan& plan, const std::vector<bool>& needless) {
  int groups = 0;
  const auto numbered = [&](const char* word) {
    return absl::StrCat(word, "-", ++groups);
  };
  for (size_t id = 1; id < plan.steps.size(); ++id) {
    if (needless[id]) continue;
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

void LinkSteps(Plan& plan, const std::vector<bool>& needless) {
  const int count = static_cast<int>(plan.steps.size());
  for (int id = 1; id < count; ++id) {
    PlanStep& step = plan.steps[id];
    step.parent = step.node->parent;
    if (needless[id]) continue;
    if (needless[step.parent]) step.parent = plan.steps[step.parent].parent;
    if (NeedsWrapper(*step.node)) {
      step.wrapper = static_cast<int>(plan.steps.size());
      plan.steps.push_back({.kind = Node::Kind::kGroup,
                            .site = step.site,
                            .name = plan.step_names.Claim(step.name + "-scope"),
                            .parent = step.parent});
      plan.steps[step.parent].children.push_back(step.wrapper);
      step.parent = step.wrapper;
    }
    plan.steps[step.parent].children.push_back(id);
  }
}

void NumberSteps(Plan& plan) {
  int next = 0;
  std::vector<std::pair<int, size_t>> path = {{kRootStep, 0}};
  while (!path.empty()) {
    auto& [id, visited] = path.back();
    PlanStep& step = plan.steps[id];
    if (visited == 0) step.first = next++;
    if (visited < step.children.size()) {
      path.emplace_back(step.children[visited++], 0);
    } else {
      step.last = next - 1;
      path.pop_back();
    }
  }
}

}  // namespace

void BuildScopes(Plan& plan) {
  for (const Node& node : plan.graph.nodes) {
    PlanStep& step = plan.steps.emplace_back(
        PlanStep{.kind = node.kind, .site = node.site, .node = &node});
    if (node.kind == Node::Kind::kTask) step.component = node.component;
    TakeSettings(step,
                 node.parent == kNone ? nullptr : &plan.steps[node.parent]);
  }
  const std::vector<bool> needless = FindNeedlessChoices(plan.graph);
  NameSteps(plan, needless);
  LinkSteps(plan, needless);
  NumberSteps(plan);
}

}  // namespace penstock::internal
