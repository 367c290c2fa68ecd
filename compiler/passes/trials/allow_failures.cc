// trials.h shows what this pass makes of a pipeline.

#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/passes/trials/trials.h"
#include "penstock/compiler/plan/adapters.h"

namespace penstock::internal {

IdVector<StepId, std::vector<ChannelId>> OutputChannels(
    const PipelinePlan& plan) {
  IdVector<StepId, std::vector<ChannelId>> outputs(plan.steps.size());
  for (const ChannelId id : plan.channels.ids()) {
    const Channel& channel = plan.channels[id];
    if (channel.kind == Channel::Kind::kOutput) {
      outputs[channel.step].push_back(id);
    }
  }
  return outputs;
}

ChannelId AllOf(PipelinePlan& plan, const Needs& needs, ScopeId scope) {
  const Type type = TypeOf<bool>();
  const StepId id = AddConnector(
      plan, {ir::Connector::kAll, type, static_cast<int>(needs.size())}, scope,
      plan.steps[scope].site);
  auto& inputs = plan.steps[id].inputs;
  for (const ChannelId flag : needs) {
    inputs[absl::StrCat(kAdapterInput, "-", inputs.size())] = {.channel = flag};
  }
  return plan.AddOutputChannel(id, kAdapterOutput, type);
}

void AllowFailures(PipelinePlan& plan) {
  bool has_work = plan.steps[kRootScope].holds_trial;
  // The steps that follow such a loop go into its group, so that what waits for
  // the loop waits for them too.
  for (const StepId id : plan.graph.nodes.ids()) {
    const PlanStep& step = plan.steps[id];
    if (step.kind == Node::Kind::kLoop &&
        (step.holds_trial || step.node->at_least > 0)) {
      plan.steps[Enclose(plan, {&id, 1}, "trials")].holds_trial =
          step.holds_trial;
      has_work = true;
    }
  }
  if (!has_work) return;
  Rewire(plan);
  const FailureTrace trace = TraceFailures(plan);
  if (plan.diagnostics.has_errors()) return;
  SkipSteps(plan, trace.steps);
  DropIterations(plan, trace.iterations);
  Rewire(plan);
}

}  // namespace penstock::internal
