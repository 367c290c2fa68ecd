#include "penstock/compiler/plan/plan.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/graph/kubernetes_setting.h"
#include "re2/re2.h"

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

bool PlanStep::asks_for_reuse() const {
  if (!is_container() || !caching) return false;
  const Setting* own = FindSetting(Setting::Kind::kCaching);
  return FindSetting(Setting::Kind::kCacheKey) != nullptr ||
         (own != nullptr &&
          own - node->settings.data() >= node->scope_settings);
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

std::string PlanStep::NewExportKey(const std::string& wanted) const {
  std::string key = wanted;
  for (size_t n = exports.size() + 1;
       std::ranges::count(exports, key, &Export::key) > 0; ++n) {
    key = absl::StrCat(wanted, "-", n);
  }
  return key;
}

void PlanStep::SortDependencies() {
  if (dependencies.size() < 2) return;
  std::ranges::stable_sort(dependencies, {}, &Dependency::step);
  dependencies.erase(
      std::ranges::unique(dependencies, {}, &Dependency::step).begin(),
      dependencies.end());
}

// Kubeflow's launcher runs in the step's image, and reaches the object store
// from there. BusyBox has no CA certificates, so it fails on a store that uses
// TLS.
std::string PipelinePlan::ShellImage() const {
  const std::string& root =
      run_root.empty() ? graph.config.pipeline_root : run_root;
  // A query names a store of one's own, which public certificates do not cover.
  const bool is_in_cloud =
      (root.starts_with("s3://") || root.starts_with("gs://")) &&
      root.find('?') == std::string::npos;
  return is_in_cloud && graph.config.shell_image == PipelineConfig().shell_image
             ? "alpine:3.22"
             : graph.config.shell_image;
}

std::shared_ptr<const Component> PipelinePlan::ConnectorFor(
    const ConnectorForm& form) {
  std::string key =
      absl::StrCat(ir::ConnectorName(form.connector), " ", form.parts, " ",
                   form.is_optional, form.has_descriptions);
  const auto add = [&](const Type& type) {
    absl::StrAppend(&key, " ", type.ToString(), static_cast<int>(type.kind));
  };
  add(form.type);
  std::ranges::for_each(form.outputs, add);
  std::shared_ptr<const Component>& component = connectors[key];
  if (component == nullptr) {
    component =
        std::make_shared<const Component>(MakeConnector(form, ShellImage()));
  }
  return component;
}

StepId PipelinePlan::AddTask(std::shared_ptr<const Component> component,
                             ScopeId scope, Site site) {
  std::string name = step_names.Claim(ir::FindConnector(component->name)
                                          ? component->name
                                          : TaskNameFor(component->name));
  const StepId id = steps.Add({.kind = Node::Kind::kTask,
                               .site = site,
                               .component = std::move(component),
                               .name = std::move(name),
                               .parent = scope});
  steps[scope].children.push_back(id);
  return id;
}

ChannelId PipelinePlan::AddChannel(Channel channel) {
  channel.key = channel_keys.Claim(kChannelPrefix + channel.key);
  return channels.Add(std::move(channel));
}

ChannelId PipelinePlan::AddOutputChannel(StepId step, const std::string& port,
                                         const Type& type) {
  return AddChannel({.kind = Channel::Kind::kOutput,
                     .step = step,
                     .port = port,
                     .key = absl::StrCat(steps[step].name, "-", port),
                     .type = type});
}

ChannelId PipelinePlan::AddOwnChannel(ScopeId step, const std::string& port,
                                      const Type& type) {
  const ChannelId channel = AddOutputChannel(step, port, type);
  channels[channel].kind = Channel::Kind::kOwn;
  steps[step].own_channels.push_back(channel);
  return channel;
}

void PipelinePlan::NumberSteps() {
  int next = 0;
  std::vector<std::pair<StepId, size_t>> path = {{kRootScope, 0}};
  while (!path.empty()) {
    auto& [id, visited] = path.back();
    PlanStep& step = steps[id];
    if (visited == 0) step.first = next++;
    if (visited < step.children.size()) {
      path.emplace_back(step.children[visited++], 0);
    } else {
      step.last = next - 1;
      path.pop_back();
    }
  }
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
  return Report({Severity::kError, Locate(site), std::move(message)});
}

Diagnostic& PipelinePlan::Warning(Site site, std::string message) const {
  return Report({Severity::kWarning, Locate(site), std::move(message)});
}

Diagnostic& PipelinePlan::Note(Site site, std::string message) const {
  return Report({Severity::kNote, Locate(site), std::move(message)});
}

// Each round of a Repeat has the mistakes of the first. Their messages differ
// only in the numbers that tell the steps' names apart.
Diagnostic& PipelinePlan::Report(Diagnostic diagnostic) const {
  if (!graph.has_rounds) return diagnostics.Add(std::move(diagnostic));
  static const LazyRE2 kNumber = {R"(-\d+\b)"};
  std::string likeness = diagnostic.message;
  RE2::GlobalReplace(&likeness, *kNumber, "");
  if (reported_.insert(diagnostic.location.ToString() + likeness).second) {
    return diagnostics.Add(std::move(diagnostic));
  }
  return repeated_ = std::move(diagnostic);
}

}  // namespace penstock::internal
