#include "penstock/compiler/outline.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock {
namespace {

using internal::ChannelId;
using internal::Node;
using internal::StepId;

Outline::Kind KindOf(Node::Kind kind) {
  switch (kind) {
    case Node::Kind::kRoot:
      return Outline::Kind::kPipeline;
    case Node::Kind::kTask:
      return Outline::Kind::kTask;
    case Node::Kind::kImporter:
      return Outline::Kind::kImporter;
    case Node::Kind::kLoop:
      return Outline::Kind::kLoop;
    case Node::Kind::kChoice:
      return Outline::Kind::kBranches;
    case Node::Kind::kBranch:
      return Outline::Kind::kBranch;
    case Node::Kind::kExitScope:
      return Outline::Kind::kExitScope;
    case Node::Kind::kGroup:
    case Node::Kind::kGuarded:
      break;
  }
  return Outline::Kind::kGroup;
}

void ListValues(const internal::PipelinePlan& plan,
                const internal::PlanStep& step, Outline::Step& result) {
  std::set<std::string> inputs;
  std::set<std::string> tested;
  for (const ChannelId channel : step.passed)
    inputs.insert(plan.ChannelName(channel));
  for (const auto& [key, binding] : step.inputs) {
    if (!binding.channel) continue;
    const std::string name = plan.ChannelName(*binding.channel);
    inputs.insert(name);
    if (absl::StrContains(step.condition, absl::StrCat("['", key, "']"))) {
      tested.insert(name);
    }
  }
  result.inputs.assign(inputs.begin(), inputs.end());
  result.condition_inputs.assign(tested.begin(), tested.end());
}

}  // namespace

std::optional<int> Outline::Find(std::string_view name) const {
  const auto found =
      std::find_if(steps.begin() + 1, steps.end(),
                   [&](auto& step) { return step.name == name; });
  if (found == steps.end()) return std::nullopt;
  return static_cast<int>(found - steps.begin());
}

std::vector<int> Outline::Ancestors(int step) const {
  std::vector<int> ancestors;
  while ((step = steps[step].parent) >= 0) ancestors.push_back(step);
  std::ranges::reverse(ancestors);
  return ancestors;
}

std::vector<std::string> Outline::ConditionInputs(int step) const {
  std::set<std::string> values;
  for (; step >= 0; step = steps[step].parent) {
    values.insert(steps[step].condition_inputs.begin(),
                  steps[step].condition_inputs.end());
  }
  return {values.begin(), values.end()};
}

std::optional<Outline> OutlineOf(const Pipeline& pipeline,
                                 Diagnostics& diagnostics) {
  Diagnostics found;
  internal::PipelinePlan plan(*GraphOf(pipeline), found);
  internal::RunPassesWithoutConnectors(plan);
  for (Diagnostic& diagnostic : found.Sorted()) {
    diagnostics.Add(std::move(diagnostic));
  }
  if (found.has_errors()) return std::nullopt;

  // The outline has only the steps that have a name, so it numbers them afresh.
  plan.steps[internal::kRootScope].name = plan.graph.name;
  internal::IdVector<StepId, int> index;
  int count = 0;
  for (const internal::PlanStep& step : plan.steps) {
    index.Add(count);
    if (!step.name.empty()) ++count;
  }
  Outline outline;
  for (const internal::PlanStep& step : plan.steps) {
    if (step.name.empty()) continue;
    Outline::Step& result = outline.steps.emplace_back(Outline::Step{
        .kind = KindOf(step.kind),
        .name = step.name,
        .location = plan.Locate(step.site),
        .component = step.may_fail ? step.node->component : step.component,
        .is_added = step.node == nullptr,
        .condition = step.condition});
    if (step.parent) result.parent = index[*step.parent];
    for (const StepId child : step.children)
      result.children.push_back(index[child]);
    for (const internal::Dependency& dependency : step.dependencies) {
      result.dependencies.push_back(index[dependency.step]);
    }
    ListValues(plan, step, result);
  }
  return outline;
}

}  // namespace penstock
