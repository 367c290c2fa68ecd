#include "penstock/compiler/plan/plan.h"

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/graph/kubernetes_setting.h"

namespace penstock::internal {

RetryPolicy RetryOf(const Setting& retry) {
  const List& parts = retry.value->constant.list();
  std::optional<RetryOn> on;
  if (parts[4].integer() >= 0) on = static_cast<RetryOn>(parts[4].integer());
  return {.count = static_cast<int>(parts[0].integer()),
          .backoff = {.initial = std::chrono::milliseconds(parts[1].integer()),
                      .factor = static_cast<int>(parts[2].integer()),
                      .limit = std::chrono::milliseconds(parts[3].integer()),
                      .on = on}};
}

bool PlanStep::is_claim_step() const {
  if (!is_container()) return false;
  const std::string& image = component->implementation->container.image;
  return image == kCreatePvcImage || image == kDeletePvcImage;
}

const Setting* PlanStep::FindSetting(Setting::Kind setting_kind) const {
  for (const Setting* setting : settings) {
    if (setting->kind == setting_kind) return setting;
  }
  return nullptr;
}

Type PlanStep::OutputType(OutputId port) const {
  if (auto settled = settled_outputs.find(port);
      settled != settled_outputs.end()) {
    return settled->second;
  }
  const Port& output = PortAt(*component, port);
  if (output.delivery == Port::Delivery::kValue) {
    return output.type.kind == Type::Kind::kOpen ? TypeOf<std::string>()
                                                 : output.type;
  }
  return output.type.is_artifact() ? output.type : TypeOf<Artifact>();
}

StepId PipelinePlan::AddTask(std::shared_ptr<const Component> component,
                             ScopeId scope, Site site) {
  std::string name = step_names.Claim(TaskNameFor(component->name));
  const StepId id = steps.Add({.kind = Node::Kind::kTask,
                               .site = site,
                               .component = std::move(component),
                               .name = std::move(name),
                               .parent = scope});
  steps[scope].children.push_back(id);
  return id;
}

ScopeId PipelinePlan::Home(const Channel& channel) const {
  return channel.kind == Channel::Kind::kOutput ? steps[channel.step].scope()
                                                : ScopeId(channel.step);
}

ChannelRef PipelinePlan::RefTo(ChannelId id, ScopeId scope) const {
  const Channel& channel = channels[id];
  if (Home(channel) != scope || channel.kind == Channel::Kind::kOwn) {
    return {.name = channel.key};
  }
  const bool is_sibling = channel.kind == Channel::Kind::kOutput;
  return {is_sibling ? steps[channel.step].name : "", channel.port};
}

std::string PipelinePlan::Describe(StepId step) const {
  const std::string name = Quoted(steps[step].name);
  switch (steps[step].kind) {
    case Node::Kind::kRoot:
      return "the pipeline";
    case Node::Kind::kTask:
    case Node::Kind::kImporter:
      return "task " + name;
    case Node::Kind::kGroup:
      return "group " + name;
    case Node::Kind::kLoop:
      return "loop " + name;
    case Node::Kind::kChoice:
    case Node::Kind::kBranch:
      return "branch " + name;
    case Node::Kind::kExitScope:
    case Node::Kind::kGuarded:
      break;
  }
  return "exit scope " + name;
}

std::string PipelinePlan::ChannelName(ChannelId id) const {
  const Channel& channel = channels[id];
  if (channel.kind == Channel::Kind::kPipelineInput) return channel.port;
  return absl::StrCat(steps[channel.step].name, ".", channel.port);
}

Location PipelinePlan::Locate(Site site) const {
  if (!file.empty()) return {.file = file};
  return {.file = site.location.file_name(),
          .line = static_cast<int>(site.location.line()),
          .column = static_cast<int>(site.location.column())};
}

Diagnostic& PipelinePlan::Error(Site site, std::string message) const {
  return diagnostics.Error(Locate(site), std::move(message));
}

Diagnostic& PipelinePlan::Warning(Site site, std::string message) const {
  return diagnostics.Warning(Locate(site), std::move(message));
}

Diagnostic& PipelinePlan::Note(Site site, std::string message) const {
  return diagnostics.Note(Locate(site), std::move(message));
}

}  // namespace penstock::internal
