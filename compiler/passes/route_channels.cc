#include <cstdint>
#include <unordered_set>

#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {

void RouteChannels(Plan& plan) {
  // Each pair of a group and a channel that it passes down.
  std::unordered_set<int64_t> routed;
  const auto route = [&](int reader, int id) {
    const Channel& channel = plan.channels[id];
    const int home = plan.Home(channel);
    int step = reader;
    while (plan.steps[step].parent != home) {
      step = plan.steps[step].parent;
      // An earlier reader has laid the rest of the way.
      if (!routed.insert(int64_t{step} << 32 | id).second) return;
      plan.steps[step].passed.push_back(id);
    }
    if (channel.kind == Channel::Kind::kOutput) {
      plan.steps[step].dependencies.push_back(
          {channel.step, plan.steps[reader].site});
    }
  };
  for (size_t id = 0; id < plan.steps.size(); ++id) {
    for (const auto& [key, binding] : plan.steps[id].inputs) {
      if (binding.channel != kNone)
        route(static_cast<int>(id), binding.channel);
    }
  }
}

}  // namespace penstock::internal
