#include "penstock/compiler/lowering/kubernetes_config.h"

#include <string>

#include "penstock/sdk/graph/kubernetes_setting.h"

namespace penstock::internal {
namespace {

// Returns `ref` as the JSON form of an InputParameterSpec.
Dict SourceFields(const ChannelRef& ref) {
  if (ref.producer.empty()) return {{"componentInputParameter", ref.name}};
  return {{"taskOutputParameter", Dict{{"producerTask", ref.producer},
                                       {"outputParameterKey", ref.name}}}};
}

// Puts `source` in the place of each null of `part`. KubernetesSetting::config
// describes the form.
Json Fill(const Json& part, const Dict& source) {
  if (part.kind() == Json::Kind::kList) {
    List items;
    for (const Json& item : part.list()) items.push_back(Fill(item, source));
    return items;
  }
  if (part.kind() == Json::Kind::kDict) {
    Dict fields = part.dict().contains("") ? source : Dict();
    for (const auto& [key, field] : part.dict()) {
      if (!key.empty()) fields[key] = Fill(field, source);
    }
    return fields;
  }
  return part.kind() == Json::Kind::kNull ? Json(source) : part;
}

Json Merge(const Json& earlier, const Json& later) {
  if (earlier.kind() == Json::Kind::kList) {
    List items = earlier.list();
    items.insert(items.end(), later.list().begin(), later.list().end());
    return items;
  }
  if (earlier.kind() != Json::Kind::kDict) return later;
  Dict fields = earlier.dict();
  for (const auto& [key, field] : later.dict()) {
    fields[key] = Merge(fields[key], field);
  }
  return fields;
}

}  // namespace

Dict KubernetesConfig(const PipelinePlan& plan, const PlanStep& step) {
  Json config = Dict();
  for (const Setting* setting : step.settings) {
    if (setting->kubernetes == nullptr) continue;
    Json part = setting->kubernetes->config;
    if (const auto input = step.setting_inputs.find(setting);
        input != step.setting_inputs.end()) {
      const ChannelId channel = step.inputs.at(input->second).channel.value();
      part = Fill(part, SourceFields(plan.RefTo(channel, step.scope())));
    }
    config = Merge(config, part);
  }
  return config.dict();
}

List ResultChangingSettings(const PlanStep& step) {
  List parts;
  for (const Setting* setting : step.settings) {
    if (setting->kubernetes != nullptr && setting->kubernetes->changes_result) {
      parts.emplace_back(setting->kubernetes->config);
    }
  }
  return parts;
}

}  // namespace penstock::internal
