// Puts a hidden group around a loop, for either of two reasons.
//
// A cluster fails to collect from an empty loop, unless it meets that loop
// while it collects from an outer one. So the group is then a loop over one
// item. It has the condition `true`, for which the Python SDK's kfp.local,
// which would not flatten the result, takes it to be a plain group.
//
// kfp.local looks a loop's items up among the inputs of the group around it, by
// the name of the loop's input. It also replaces each value that a loop gets
// from a sibling with the item. The group turns all those into its own inputs.

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {
namespace {

bool ReadsSiblingValue(const PipelinePlan& plan, const PlanStep& loop) {
  const auto is_sibling_value = [&](ChannelId id) {
    const Channel& channel = plan.channels[id];
    return channel.kind == Channel::Kind::kOutput &&
           !channel.type.is_artifact() && plan.Home(channel) == loop.parent;
  };
  return std::ranges::any_of(loop.passed, is_sibling_value) ||
         std::ranges::any_of(loop.inputs, [&](const auto& input) {
           return input.second.channel &&
                  is_sibling_value(*input.second.channel);
         });
}

// Whether the loop's input can have the name that its items have outside. A
// cluster hides that input from the body, so nothing there may need it.
bool CanNameItems(const PipelinePlan& plan, const PlanStep& loop) {
  if (loop.source_input.empty()) return true;
  const ChannelId items = *loop.inputs.at(loop.source_input).channel;
  const Channel& channel = plan.channels[items];
  if (channel.kind == Channel::Kind::kPipelineInput &&
      loop.parent == kRootScope) {
    return true;
  }
  return channel.kind != Channel::Kind::kOutput &&
         std::ranges::count(loop.passed, items) == 0;
}

void WrapLoop(PipelinePlan& plan, StepId id, bool as_loop) {
  const ScopeId group = Enclose(
      plan, {&id, 1}, "loop", as_loop ? Node::Kind::kLoop : Node::Kind::kGroup);
  PlanStep& wrapper = plan.steps[group];
  if (as_loop) {
    plan.AddOwnChannel(group, "item", TypeOf<int64_t>());
    wrapper.constant_source = List{0};
    wrapper.condition = "true";
  }
  PlanStep& loop = plan.steps[id];
  if (loop.source_input.empty()) return;
  Binding& items = loop.inputs.at(loop.source_input);
  const ChannelId alias =
      plan.AddOwnChannel(group, "list", plan.channels[*items.channel].type);
  wrapper.inputs[plan.channels[alias].key] =
      std::exchange(items, {.channel = alias});
}

void NameItems(const PipelinePlan& plan, PlanStep& loop) {
  if (loop.source_input.empty()) return;
  auto items = loop.inputs.extract(loop.source_input);
  loop.source_input = plan.RefTo(*items.mapped().channel, loop.scope()).name;
  items.key() = loop.source_input;
  loop.inputs.insert(std::move(items));
}

}  // namespace

void WrapLoops(PipelinePlan& plan) {
  if (!HasStepOf(plan, Node::Kind::kLoop)) return;
  const size_t count = plan.steps.size();
  const auto looked_up = FindLookedUp(plan, /*through_loops=*/false);
  std::set<StepId> collected;
  for (const ChannelId id : looked_up.ids()) {
    if (looked_up[id] && plan.channels[id].kind == Channel::Kind::kOutput &&
        plan.steps[plan.channels[id].step].kind == Node::Kind::kLoop) {
      collected.insert(plan.channels[id].step);
    }
  }
  for (const StepId id : plan.steps.ids()) {
    PlanStep& loop = plan.steps[id];
    if (loop.kind != Node::Kind::kLoop) continue;
    const bool may_collect_nothing =
        collected.contains(id) &&
        (!loop.source_input.empty() || loop.constant_source == List());
    if (may_collect_nothing || ReadsSiblingValue(plan, loop) ||
        !CanNameItems(plan, loop)) {
      WrapLoop(plan, id, may_collect_nothing);
    }
    NameItems(plan, loop);
  }
  if (plan.steps.size() > count) Rewire(plan);
}

}  // namespace penstock::internal
