#include "penstock/compiler/passes/cluster/edits.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/adapters.h"

namespace penstock::internal {
namespace {

std::string HiddenName(PipelinePlan& plan, std::string_view word) {
  return plan.step_names.Claim(absl::StrCat(ir::kHiddenTaskPrefix, word));
}

class Rewiring {
 public:
  explicit Rewiring(PipelinePlan& plan) : plan_(plan) {}

  void Run() {
    for (PlanStep& step : plan_.steps) {
      step.children.clear();
      step.passed.clear();
    }
    for (const StepId id : plan_.steps.ids()) {
      const PlanStep& step = plan_.steps[id];
      if (step.name.empty()) continue;
      plan_.steps[step.scope()].children.push_back(id);
    }
    plan_.NumberSteps();
    for (const StepId id : plan_.steps.ids()) LiftValues(id);
    LiftDependencies();
    RouteChannels(plan_);
    for (PlanStep& step : plan_.steps) step.SortDependencies();
  }

 private:
  void LiftValues(StepId id) {
    PlanStep& step = plan_.steps[id];
    for (auto& [key, binding] : step.inputs) {
      if (binding.channel) binding.channel = Lift(*binding.channel, id);
    }
    // Lifting adds exports only to groups inside this one.
    for (Export& output : step.exports) {
      for (ChannelId& channel : output.channels) channel = Lift(channel, id);
    }
  }

  // Returns the channel by which `id` leaves the groups that hide it from
  // `reader`, which is a step that reads it or a group that exports it.
  ChannelId Lift(ChannelId id, StepId reader) {
    while (!plan_.Contains(plan_.Home(plan_.channels[id]), reader)) {
      const auto [entry, is_new] = lifted_.try_emplace(id, id);
      if (is_new) {
        const Channel& inner = plan_.channels[id];
        entry->second = AddExport(plan_, plan_.Home(inner), inner.type, {id});
        // The two are never visible in one place, so they can share the key.
        plan_.channels[entry->second].key = inner.key;
        plan_.channels[entry->second].may_be_absent = inner.may_be_absent;
      }
      id = entry->second;
    }
    return id;
  }

  void LiftDependencies() {
    std::vector<std::pair<StepId, Dependency>> lifted;
    for (const StepId id : plan_.steps.ids()) {
      PlanStep& step = plan_.steps[id];
      std::erase_if(step.dependencies, [&](Dependency earlier) {
        if (plan_.steps[earlier.step].parent == step.parent) return false;
        while (!plan_.Contains(plan_.steps[earlier.step].scope(), id)) {
          earlier.step = plan_.steps[earlier.step].scope();
        }
        StepId later = id;
        while (plan_.steps[later].parent != plan_.steps[earlier.step].parent) {
          later = plan_.steps[later].scope();
        }
        lifted.emplace_back(later, earlier);
        return true;
      });
    }
    for (const auto& [later, earlier] : lifted) {
      plan_.steps[later].dependencies.push_back(earlier);
    }
  }

  PipelinePlan& plan_;
  std::map<ChannelId, ChannelId> lifted_;
};

}  // namespace

ScopeId AddHiddenGroup(PipelinePlan& plan, std::string_view word, ScopeId scope,
                       Site site, Node::Kind kind) {
  return ScopeId(plan.steps.Add({.kind = kind,
                                 .site = site,
                                 .name = HiddenName(plan, word),
                                 .parent = scope}));
}

ScopeId Enclose(PipelinePlan& plan, std::span<const StepId> members,
                std::string_view word, Node::Kind kind) {
  const PlanStep& first = plan.steps[members[0]];
  const ScopeId group =
      AddHiddenGroup(plan, word, first.scope(), first.site, kind);
  for (const StepId member : members) plan.steps[member].parent = group;
  return group;
}

StepId AddConnector(PipelinePlan& plan, const ConnectorForm& form,
                    ScopeId scope, Site site) {
  return plan.AddTask(plan.ConnectorFor(form), scope, site);
}

ChannelId Connect(PipelinePlan& plan, const ConnectorForm& form, Binding input,
                  ScopeId scope, Site site) {
  const StepId step = AddConnector(plan, form, scope, site);
  plan.steps[step].inputs[kAdapterInput] = std::move(input);
  return plan.AddOutputChannel(step, kAdapterOutput, form.type);
}

ChannelId ImportHidden(PipelinePlan& plan, Binding uri, const Type& type,
                       ScopeId scope, Site site) {
  // An importer reads only an input of its group, and waits for nothing.
  const ScopeId group = AddHiddenGroup(plan, "import-scope", scope, site);
  const ChannelId alias =
      plan.AddOwnChannel(group, "uri", TypeOf<std::string>());
  plan.steps[group].inputs[plan.channels[alias].key] = std::move(uri);
  const StepId importer =
      plan.steps.Add({.kind = Node::Kind::kImporter,
                      .site = site,
                      .name = HiddenName(plan, "import"),
                      .parent = group,
                      .inputs = {{"uri", {.channel = alias}}},
                      .settled_outputs = {{kSoleOutput, type}},
                      .source_input = "uri"});
  return AddExport(plan, group, type,
                   {plan.AddOutputChannel(importer, "artifact", type)});
}

ChannelId RestoreEach(PipelinePlan& plan, ScopeId id, ChannelId descriptions,
                      const Type& type) {
  PlanStep& loop = plan.steps[id];
  loop.own_channels.clear();
  const ChannelId item = plan.AddOwnChannel(id, "description", TypeOf<Dict>());
  loop.source_input = "items";
  loop.inputs["items"] = {.channel = descriptions};
  loop.has_distinct_items = true;
  const ChannelId imported = ImportHidden(
      plan, {.channel = item, .fields = {"uri"}}, type, id, loop.site);
  const ChannelId artifact = Connect(plan, {ir::Connector::kRestore, type},
                                     {.channel = imported}, id, loop.site);
  plan.steps[plan.channels[artifact].step].inputs["description"] = {.channel =
                                                                        item};
  return artifact;
}

ChannelId AddExport(PipelinePlan& plan, ScopeId group, const Type& type,
                    std::vector<ChannelId> channels) {
  PlanStep& step = plan.steps[group];
  const std::string key = step.NewExportKey(plan.channels[channels[0]].port);
  step.exports.push_back(
      {.key = key, .type = type, .channels = std::move(channels)});
  return plan.AddOutputChannel(group, key, type);
}

Export& ExportOf(PipelinePlan& plan, ChannelId channel) {
  const Channel& output = plan.channels[channel];
  return *std::ranges::find(plan.steps[output.step].exports, output.port,
                            &Export::key);
}

const PlanStep& OriginOf(PipelinePlan& plan, ChannelId id) {
  while (true) {
    const PlanStep& step = plan.steps[plan.channels[id].step];
    if (!step.is_group() || step.kind == Node::Kind::kLoop ||
        step.kind == Node::Kind::kChoice) {
      return step;
    }
    id = ExportOf(plan, id).channels[0];
  }
}

void Rewire(PipelinePlan& plan) { Rewiring(plan).Run(); }

bool HasStepOf(const PipelinePlan& plan, Node::Kind kind) {
  return std::ranges::find(plan.steps, kind, &PlanStep::kind) !=
         plan.steps.end();
}

bool HasChannelOf(const PipelinePlan& plan, Type::Kind kind) {
  return std::ranges::any_of(plan.channels, [kind](const Channel& channel) {
    return channel.type.kind == kind;
  });
}

IdVector<ChannelId, bool> FindLookedUp(PipelinePlan& plan, bool through_loops) {
  IdVector<ChannelId, bool> marks(plan.channels.size());
  std::vector<ChannelId> pending;
  for (const PlanStep& step : plan.steps) {
    for (const auto& [key, binding] : step.inputs) {
      if (binding.channel) pending.push_back(*binding.channel);
    }
  }
  while (!pending.empty()) {
    const ChannelId id = pending.back();
    pending.pop_back();
    if (marks[id]) continue;
    marks[id] = true;
    const Channel& channel = plan.channels[id];
    const PlanStep& producer = plan.steps[channel.step];
    if (channel.kind == Channel::Kind::kOutput && producer.is_group() &&
        (through_loops || producer.kind != Node::Kind::kLoop)) {
      const std::vector<ChannelId>& inner = ExportOf(plan, id).channels;
      pending.insert(pending.end(), inner.begin(), inner.end());
    }
  }
  return marks;
}

Diagnostic& RuleOutCluster(const PipelinePlan& plan, Site site,
                           std::string message) {
  Diagnostic& warning = plan.Warning(site, std::move(message));
  warning.rules_out_cluster = true;
  return warning;
}

}  // namespace penstock::internal
