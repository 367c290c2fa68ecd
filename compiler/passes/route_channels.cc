#include <cstdint>
#include <unordered_set>

#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {

void RouteChannels(PipelinePlan& plan) {
  // Holds each pair of a group and a channel that the group already passes
  // down.
  std::unordered_set<uint64_t> routed;
  const auto route = [&](StepId reader, ChannelId id) {
    const Channel& channel = plan.channels[id];
    const ScopeId home = plan.Home(channel);
    StepId step = reader;
    while (plan.steps[step].parent != home) {
      step = plan.steps[step].scope();
      // If this group has the channel for an earlier reader, so do all the
      // groups around it.
      if (!routed.insert(uint64_t{step.index()} << 32 | id.index()).second)
        return;
      plan.steps[step].passed.push_back(id);
    }
    if (channel.kind == Channel::Kind::kOutput) {
      plan.steps[step].dependencies.push_back(
          {channel.step, plan.steps[reader].site});
    }
  };
  for (const StepId id : plan.steps.ids()) {
    for (const auto& [key, binding] : plan.steps[id].inputs) {
      if (binding.channel) route(id, *binding.channel);
    }
  }
}

}  // namespace penstock::internal
