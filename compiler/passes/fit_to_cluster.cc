// docs/clusters.md lists the backend's defects and what is done about each.

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/adapters.h"

namespace penstock::internal {
namespace {

// Reports the values that a cluster fails to pass into a group or an embedded
// pipeline.
void CheckPassedValues(const PipelinePlan& plan, StepId id) {
  const PlanStep& step = plan.steps[id];
  std::vector<ChannelId> channels = step.passed;
  if (step.kind == Node::Kind::kTask && !step.is_container()) {
    for (const auto& [key, binding] : step.inputs) {
      if (binding.channel) channels.push_back(*binding.channel);
    }
  }
  std::set<ChannelId> artifacts;
  for (const ChannelId passed : channels) {
    const Channel& channel = plan.channels[passed];
    // Only the outermost group that takes a channel gets a diagnostic for it.
    if (plan.Home(channel) != step.parent) continue;
    const auto name = [&] { return Quoted(plan.ChannelName(passed)); };
    if (channel.type.kind == Type::Kind::kArtifactList) {
      plan.Warning(step.site, absl::StrCat("a cluster passes only one artifact "
                                           "of the list ",
                                           name(), " into ", plan.Describe(id)))
          .AddNote("use the list in the scope that collects it");
    } else if (channel.type.is_artifact() && !artifacts.insert(passed).second) {
      plan.Warning(step.site,
                   absl::StrCat("a cluster gives ", name(),
                                " to only one input of ", plan.Describe(id)));
    } else if (channel.may_be_absent) {
      plan.Note(step.site,
                absl::StrCat("on a cluster, ", plan.Describe(id),
                             " fails if a run leaves ", name(), " out"))
          .AddNote("a default avoids that");
    }
  }
}

void CheckLoop(const PipelinePlan& plan, StepId id) {
  const PlanStep& step = plan.steps[id];
  const Expr& items = *step.node->sole_argument();
  if (items.type.kind == Type::Kind::kArtifactList) {
    plan.Warning(step.site, "a cluster refuses a loop over artifacts")
        .AddNote("collect their UriOf(), loop over that, and Import each");
  }
  if (step.exports.empty()) return;
  if (items.constant == Json(List())) {
    plan.Warning(step.site, "a cluster cannot collect from an empty loop");
  } else if (items.kind != Expr::Kind::kConstant &&
             items.kind != Expr::Kind::kList) {
    plan.Note(step.site,
              absl::StrCat("on a cluster, collecting from ", plan.Describe(id),
                           " fails if its list is empty"));
  }
  for (const Export& output : step.exports) {
    const PlanStep& producer =
        plan.steps[plan.channels[output.channels[0]].step];
    if (producer.kind == Node::Kind::kImporter ||
        (producer.node == nullptr && producer.is_group() &&
         plan.steps[producer.children[0]].kind == Node::Kind::kImporter)) {
      plan.Warning(step.site, "a cluster cannot collect from an importer");
    }
  }
}

// A cluster runs a task that ignores upstream failure as a hook on the end of
// the step before it. This warns of what such a hook cannot do.
void CheckIgnoredFailures(const PipelinePlan& plan) {
  IdVector<StepId, bool> has_hook(plan.steps.size());
  for (const StepId id : plan.steps.ids()) {
    const PlanStep& step = plan.steps[id];
    const auto warn = [&](const std::string& problem) {
      plan.Warning(step.site, "on a cluster, " + problem)
          .AddNote("WithExitTask has no such limit");
    };
    for (const Dependency& dependency : step.dependencies) {
      const PlanStep& earlier = plan.steps[dependency.step];
      if (earlier.runs_after_failure) {
        warn(absl::StrCat(plan.Describe(id), " cannot wait for ",
                          plan.Describe(dependency.step),
                          ", which ignores upstream failure"));
      }
      if (!step.runs_after_failure) continue;
      if (step.dependencies.size() > 1 || earlier.kind == Node::Kind::kLoop ||
          earlier.kind == Node::Kind::kImporter || has_hook[dependency.step]) {
        warn(plan.Describe(id) +
             " can ignore the failure of only one step, which is no loop or "
             "importer and whose failure no other task ignores");
      }
      has_hook[dependency.step] = true;
    }
  }
}

// Returns the steps whose state a cluster reads, either to merge the results of
// branches or to give a task a final status.
std::vector<StepId> WatchedGroups(const PipelinePlan& plan) {
  std::vector<StepId> groups;
  for (const PlanStep& step : plan.steps) {
    if (step.kind == Node::Kind::kChoice && !step.exports.empty()) {
      groups.insert(groups.end(), step.children.begin(), step.children.end());
    }
    for (const auto& [key, binding] : step.inputs) {
      if (binding.is_status) groups.push_back(step.dependencies[0].step);
    }
  }
  return groups;
}

// A cluster marks a group as complete only when a container in it ends, so
// whatever can end last in a watched group must really run.
void KeepStatesCurrent(PipelinePlan& plan) {
  IdVector<StepId, bool> is_awaited(plan.steps.size());
  for (const PlanStep& step : plan.steps) {
    for (const Dependency& earlier : step.dependencies) {
      is_awaited[earlier.step] = true;
    }
  }
  Adapters adapters(plan.graph.config.shell_image);
  IdVector<StepId, bool> is_done(plan.steps.size());
  for (std::vector<StepId> groups = WatchedGroups(plan); !groups.empty();) {
    const ScopeId group(groups.back());
    groups.pop_back();
    if (is_done[group]) continue;
    is_done[group] = true;
    for (const StepId id : std::vector<StepId>(plan.steps[group].children)) {
      if (is_awaited[id]) continue;
      PlanStep& step = plan.steps[id];
      if (step.is_claim_step() && step.runs_after_failure) {
        // A cluster lets no step wait for a task that ignores upstream failure,
        // so no container can be added after this one.
        plan.Warning(step.site,
                     absl::StrCat("a cluster takes the scope that ends with ",
                                  plan.Describe(id), " to be still running"))
            .AddNote("put that task in a SubPipeline, and use that instead");
      } else if (step.kind == Node::Kind::kImporter || step.is_claim_step()) {
        PlanStep& last =
            plan.steps[plan.AddTask(adapters.Nothing(), group, step.site)];
        last.dependencies.push_back({id, step.site});
        last.caches_only_locally = true;
      } else if (step.is_container()) {
        step.caches_only_locally = step.caching;
      } else if (step.is_group()) {
        groups.push_back(id);
      }
      const bool may_start_nothing =
          plan.steps[group].kind != Node::Kind::kChoice
              ? !step.condition.empty() ||
                    (step.kind == Node::Kind::kTask && !step.is_container())
              : id == plan.steps[group].children.back() &&
                    step.node->condition != nullptr;
      if (may_start_nothing) {
        plan.Note(step.site,
                  absl::StrCat("if ", plan.Describe(id),
                               " is skipped or cached and ends last, a cluster "
                               "takes its scope to be still running"));
      }
    }
  }
}

void CheckContainers(const PipelinePlan& plan) {
  std::set<const Component*> seen;
  bool noted_tag = false;
  for (const PlanStep& step : plan.steps) {
    if (step.node == nullptr || !step.is_container() || step.is_claim_step()) {
      continue;
    }
    const Container& container = step.component->implementation->container;
    if (container.image.empty() &&
        step.FindSetting(Setting::Kind::kImage) == nullptr) {
      plan.Warning(step.site,
                   absl::StrCat("component ", Quoted(step.component->name),
                                " has an empty image, so no container can "
                                "start"))
          .AddNote("name one in its spec, or with Image() on the task");
      continue;
    }
    if (!seen.insert(step.component.get()).second) continue;
    if (container.command.empty()) {
      plan.Warning(step.site,
                   absl::StrCat("component ", Quoted(step.component->name),
                                " has no command, and a cluster does not use "
                                "its image's entrypoint"));
    }
    if (!noted_tag && step.caching && container.program_name.empty() &&
        step.FindSetting(Setting::Kind::kImage) == nullptr &&
        !absl::StrContains(container.image, "@sha256:")) {
      noted_tag = true;
      plan.Note(
              step.site,
              absl::StrCat("a cluster reuses cached results even if the image "
                           "behind a tag, such as ",
                           Quoted(container.image), ", changes"))
          .AddNote("name images by digest, or turn caching off");
    }
  }
}

}  // namespace

void FitToCluster(PipelinePlan& plan) {
  // After an error the plan has gaps, and warnings would only distract.
  if (plan.diagnostics.has_errors()) return;
  for (const StepId id : plan.steps.ids()) {
    if (id == kRootScope) continue;
    CheckPassedValues(plan, id);
    if (plan.steps[id].kind == Node::Kind::kLoop) CheckLoop(plan, id);
  }
  CheckIgnoredFailures(plan);
  CheckContainers(plan);
  KeepStatesCurrent(plan);
  if (!plan.graph.config.pipeline_root.empty()) {
    plan.Note(*plan.graph.config_site,
              "a cluster ignores the pipeline's root unless the client passes "
              "it on, as `submit` does");
  }
}

}  // namespace penstock::internal
