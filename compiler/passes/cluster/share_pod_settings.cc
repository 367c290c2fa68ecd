// A locked-down cluster admits a pod only with a security context, and pulls an
// image only with a secret. The steps that the compiler adds get the first
// security context that a task of the pipeline has, and each pull secret.

#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/sdk/graph/kubernetes_setting.h"

namespace penstock::internal {
namespace {

struct SharedSetting {
  const Setting* setting;
  // Its value, if that is an input of the pipeline.
  std::optional<ChannelId> channel;
};

std::vector<SharedSetting> FindSharedSettings(const PipelinePlan& plan) {
  std::vector<SharedSetting> shared;
  std::set<std::pair<std::string, std::optional<ChannelId>>> seen;
  for (const PlanStep& step : plan.steps) {
    for (const Setting* setting : step.settings) {
      if (setting->kubernetes == nullptr) continue;
      const Dict& config = setting->kubernetes->config;
      const bool is_context = config.contains("securityContext");
      if (!is_context && !config.contains("imagePullSecret")) continue;
      std::optional<ChannelId> channel;
      if (const auto input = step.setting_inputs.find(setting);
          input != step.setting_inputs.end()) {
        channel = step.inputs.at(input->second).channel;
        const Channel& value = plan.channels[channel.value()];
        // No other value is there for every step.
        if (value.kind != Channel::Kind::kPipelineInput ||
            value.may_be_absent) {
          continue;
        }
      }
      if (seen.emplace(is_context ? "" : Json(config).ToString(), channel)
              .second) {
        shared.push_back({setting, channel});
      }
    }
  }
  return shared;
}

}  // namespace

void SharePodSettings(PipelinePlan& plan) {
  const std::vector<SharedSetting> shared = FindSharedSettings(plan);
  if (shared.empty()) return;
  for (PlanStep& step : plan.steps) {
    if (step.node != nullptr || !step.is_container()) continue;
    for (const auto& [setting, channel] : shared) {
      step.settings.push_back(setting);
      if (!channel) continue;
      const std::string key =
          absl::StrCat(kSettingInputPrefix, step.settings.size());
      step.inputs[key] = {.channel = channel, .is_for_setting = true};
      step.setting_inputs[setting] = key;
    }
  }
  Rewire(plan);
}

}  // namespace penstock::internal
