// A cluster downloads each input of a step, even if the step wants only its
// URI. So the producer of an artifact gives that URI as one more output, and
// the `get-uri` step reads this in place of the artifact.

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/adapters.h"
#include "penstock/compiler/plan/commands.h"

namespace penstock::internal {
namespace {

class UriTeller {
 public:
  explicit UriTeller(PipelinePlan& plan)
      : plan_(plan), adapters_(plan.ShellImage()) {}

  void Run() {
    std::set<StepId> may_change;
    for (const StepId id : plan_.steps.ids()) {
      PlanStep& step = plan_.steps[id];
      if (step.node != nullptr || step.component == nullptr ||
          step.component->name != kUriAdapterName) {
        continue;
      }
      Binding& input = step.inputs.at(kAdapterInput);
      const std::vector<StepId> producers = ProducersOf(*input.channel);
      const auto any = [&](const auto& test) {
        return std::ranges::any_of(
            producers, [&](StepId found) { return test(plan_.steps[found]); });
      };
      if (any([](const PlanStep& it) { return it.reimport; })) {
        may_change.insert(id);
      }
      if (any([&](const PlanStep& it) { return !CanTell(it); })) continue;
      input.channel = Tell(*input.channel, step.site);
      step.component = adapters_.Uri(/*from_text=*/true);
    }
    KeepReadersFresh(may_change);
    if (!told_.empty()) Rewire(plan_);
  }

 private:
  // Returns the tasks and importers that may have made the artifact.
  std::vector<StepId> ProducersOf(ChannelId artifact) {
    std::vector<StepId> producers;
    for (std::vector<ChannelId> open = {artifact}; !open.empty();) {
      const ChannelId id = open.back();
      open.pop_back();
      if (!plan_.steps[plan_.channels[id].step].is_group()) {
        producers.push_back(plan_.channels[id].step);
        continue;
      }
      const std::vector<ChannelId>& inner = ExportOf(plan_, id).channels;
      open.insert(open.end(), inner.begin(), inner.end());
    }
    return producers;
  }

  bool CanTell(const PlanStep& step) const {
    if (!step.is_container()) return step.kind == Node::Kind::kImporter;
    const Container& container = step.component->implementation->container;
    if (step.is_hidden() || !container.program_name.empty()) return true;
    // Whoever gets the executor input can answer with another URI, and only
    // Python is at hand to read that answer.
    return HasShell(plan_, step) &&
           (!ReadsExecutorInput(container) || IsPythonComponent(container));
  }

  // Returns the channel that has the URI of `artifact`, beside that.
  ChannelId Tell(ChannelId artifact, Site site) {
    if (const auto known = told_.find(artifact); known != told_.end()) {
      return known->second;
    }
    const ChannelId uri = MakeUriChannel(artifact, site);
    told_.emplace(artifact, uri);
    return uri;
  }

  ChannelId MakeUriChannel(ChannelId artifact, Site site) {
    const Type text = TypeOf<std::string>();
    const Channel& channel = plan_.channels[artifact];
    PlanStep& step = plan_.steps[channel.step];
    if (step.is_group()) {
      std::vector<ChannelId> inner = ExportOf(plan_, artifact).channels;
      for (ChannelId& part : inner) part = Tell(part, site);
      return AddExport(plan_, ScopeId(channel.step), text, std::move(inner));
    }
    if (step.is_container()) {
      step.uri_outputs.insert(channel.port);
      return plan_.AddOutputChannel(
          channel.step, absl::StrCat(ir::kUriOutputPrefix, channel.port), text);
    }
    const ChannelId uri = Connect(
        plan_, {ir::Connector::kResolveUri, text},
        step.source_input.empty() ? Binding{.constant = step.constant_source}
                                  : step.inputs.at(step.source_input),
        step.scope(), site);
    plan_.steps[plan_.channels[uri].step].dependencies.push_back(
        {channel.step, site});
    return uri;
  }

  // The URI of an imported object stays the same when the object changes, so a
  // cluster must not reuse the result of a task that is given only that URI.
  // The URI may reach that task through groups and steps of the compiler's own.
  void KeepReadersFresh(const std::set<StepId>& uri_steps) {
    if (uri_steps.empty()) return;
    const auto flows = FindFlows();
    std::vector<ChannelId> open;
    for (const ChannelId id : plan_.channels.ids()) {
      if (uri_steps.contains(plan_.channels[id].step)) open.push_back(id);
    }
    IdVector<ChannelId, bool> has_uri(plan_.channels.size());
    while (!open.empty()) {
      const ChannelId id = open.back();
      open.pop_back();
      if (has_uri[id]) continue;
      has_uri[id] = true;
      open.insert(open.end(), flows[id].begin(), flows[id].end());
    }
    for (PlanStep& step : plan_.steps) {
      if (step.node == nullptr || step.kind != Node::Kind::kTask ||
          step.asks_for_reuse()) {
        continue;
      }
      for (const auto& [key, binding] : step.inputs) {
        if (binding.channel && has_uri[*binding.channel]) {
          step.caches_only_locally = step.caching;
        }
      }
    }
  }

  // Returns, for each channel, those into which its value goes with no task of
  // the user's in between.
  IdVector<ChannelId, std::vector<ChannelId>> FindFlows() const {
    IdVector<ChannelId, std::vector<ChannelId>> flows(plan_.channels.size());
    for (const ChannelId id : plan_.channels.ids()) {
      const Channel& channel = plan_.channels[id];
      const PlanStep& step = plan_.steps[channel.step];
      if (channel.kind == Channel::Kind::kOutput && step.is_group()) {
        for (const ChannelId inner : ExportOf(plan_, id).channels) {
          flows[inner].push_back(id);
        }
      } else if (channel.kind == Channel::Kind::kOwn ||
                 (step.node == nullptr && step.is_container())) {
        for (const auto& [key, binding] : step.inputs) {
          if (binding.channel) flows[*binding.channel].push_back(id);
        }
      }
    }
    return flows;
  }

  PipelinePlan& plan_;
  Adapters adapters_;
  std::map<ChannelId, ChannelId> told_;
};

}  // namespace

void TellUris(PipelinePlan& plan) { UriTeller(plan).Run(); }

}  // namespace penstock::internal
