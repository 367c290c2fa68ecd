// A cluster runs a task that ignores upstream failure, such as an exit task, as
// a hook on the end of the step before it. It ignores how the hook ends, lets
// nothing wait for it, and often gives it a wrong status and no defaults. So
//
//   work <── notify, which ignores upstream failure <── later
//
// becomes the following, where `a <── b` means that b waits for a:
//
//   attempt { watched { work <── good; bad }
//               <── hook { status <── notify <── later <── done } } <── check
//
// `good` and `bad` give the texts COMPLETE and FAILED, and `watched` exports
// the first of them that ran. That is the true state of `work`, whatever the
// cluster makes of its groups, and `status` hands it to `notify`. Defaults for
// the outputs of `work` come in the same way. `check` reads what `done` gives,
// so it fails, and with it the run, unless all of the hook has succeeded.

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"
#include "penstock/compiler/plan/adapters.h"

namespace penstock::internal {
namespace {

using StepSet = std::set<StepId>;

// The siblings that take part in one hook.
struct Hook {
  // The steps whose failure is ignored.
  StepSet watched;
  // The adapters, such as `get-uri`, through which the tasks read a watched
  // step. They go into its group.
  StepSet adapters;
  // The steps that ignore that failure.
  StepSet tasks;
  // Those, and the steps that wait for them and may run after that failure.
  StepSet members;
  // The steps that wait for a member, and also for the watched to succeed.
  StepSet later;
};

StepSet UpstreamOf(const PlanStep& step) {
  StepSet upstream;
  for (const Dependency& earlier : step.dependencies) {
    upstream.insert(earlier.step);
  }
  return upstream;
}

bool IsAdapter(const PlanStep& step) {
  return step.node == nullptr && step.is_container() && !step.is_hidden();
}

// One round makes the hooks that have no step in common. A hook among the
// members of another waits for the next round.
class HookRound {
 public:
  // `pending` has the steps that ignore upstream failure and have no hook yet.
  HookRound(PipelinePlan& plan, StepSet& pending)
      : plan_(plan), pending_(pending), downstream_(plan.steps.size()) {
    for (const StepId id : plan.steps.ids()) {
      for (const Dependency& earlier : plan.steps[id].dependencies) {
        downstream_[earlier.step].push_back(id);
      }
    }
  }

  void Run() {
    for (const StepId id : StepSet(pending_)) {
      if (!pending_.contains(id) || touched_.contains(id)) continue;
      const Hook hook = Survey(id);
      if (MustWait(hook)) continue;
      for (const StepId task : hook.tasks) pending_.erase(task);
      if (IsPossible(hook)) Make(hook);
      // A later survey may meet the new steps, before it finds that it must
      // wait.
      while (downstream_.size() < plan_.steps.size()) downstream_.Add({});
    }
  }

 private:
  // Returns all that waits for one of `steps`, but not by way of `barred`.
  StepSet Descendants(const StepSet& steps, const StepSet& barred) const {
    StepSet found;
    for (std::vector<StepId> open(steps.begin(), steps.end()); !open.empty();) {
      const StepId id = open.back();
      open.pop_back();
      for (const StepId next : downstream_[id]) {
        if (!barred.contains(next) && found.insert(next).second) {
          open.push_back(next);
        }
      }
    }
    return found;
  }

  StepSet Ancestors(StepId id) const {
    StepSet found;
    for (std::vector<StepId> open = {id}; !open.empty();) {
      const PlanStep& step = plan_.steps[open.back()];
      open.pop_back();
      for (const Dependency& earlier : step.dependencies) {
        if (found.insert(earlier.step).second) open.push_back(earlier.step);
      }
    }
    return found;
  }

  Hook Survey(StepId task) const {
    Hook hook = {.watched = UpstreamOf(plan_.steps[task])};
    for (const StepId other : downstream_[*hook.watched.begin()]) {
      if (pending_.contains(other) &&
          UpstreamOf(plan_.steps[other]) == hook.watched) {
        hook.tasks.insert(other);
      }
    }
    LookPastAdapters(hook);
    hook.members = hook.tasks;
    const StepSet dependents = Descendants(hook.tasks, {});
    if (dependents.empty()) return hook;
    const StepSet after_success = Descendants(hook.watched, hook.tasks);
    for (const StepId id : dependents) {
      (after_success.contains(id) ? hook.later : hook.members).insert(id);
    }
    AddAdapters(hook);
    return hook;
  }

  // A task that reads one step through adapters ignores that step's failure.
  void LookPastAdapters(Hook& hook) const {
    StepSet sources;
    StepSet adapters;
    for (StepId id : hook.watched) {
      while (IsAdapter(plan_.steps[id]) &&
             plan_.steps[id].dependencies.size() == 1) {
        adapters.insert(id);
        id = plan_.steps[id].dependencies[0].step;
      }
      sources.insert(id);
    }
    if (sources.size() > 1) return;
    hook.watched = std::move(sources);
    hook.adapters = std::move(adapters);
  }

  // Adds the steps of the compiler's own that serve only the dependents.
  void AddAdapters(Hook& hook) const {
    const auto is_dependent = [&](StepId id) {
      return hook.members.contains(id) && !hook.tasks.contains(id);
    };
    std::vector<StepId> open(hook.members.begin(), hook.members.end());
    while (!open.empty()) {
      const StepSet upstream = UpstreamOf(plan_.steps[open.back()]);
      open.pop_back();
      for (const StepId id : upstream) {
        const PlanStep& step = plan_.steps[id];
        if (step.node == nullptr && step.is_container() &&
            std::ranges::all_of(downstream_[id], is_dependent) &&
            hook.members.insert(id).second) {
          open.push_back(id);
        }
      }
    }
  }

  bool MustWait(const Hook& hook) const {
    const auto is_touched = [&](StepId id) { return touched_.contains(id); };
    return std::ranges::any_of(hook.members, is_touched) ||
           std::ranges::any_of(hook.later, is_touched) ||
           std::ranges::any_of(hook.adapters, is_touched) ||
           std::ranges::any_of(hook.watched, [&](StepId id) {
             return is_touched(id) || pending_.contains(id);
           });
  }

  // Whether the steps can be grouped without a change in which of them run.
  bool CanGroup(const Hook& hook) const {
    const StepSet shared = UpstreamOf(plan_.steps[*hook.watched.begin()]);
    const auto is_task = [&](StepId id) { return hook.tasks.contains(id); };
    return std::ranges::all_of(hook.watched, [&](StepId id) {
      const PlanStep& step = plan_.steps[id];
      return !step.runs_after_failure &&
             (hook.watched.size() == 1 ||
              (UpstreamOf(step) == shared &&
               std::ranges::all_of(downstream_[id], is_task)));
    });
  }

  // Whether the input is an output of a step that may have failed.
  bool ReadsWatched(const Hook& hook, const Binding& input) const {
    if (!input.channel) return false;
    const Channel& channel = plan_.channels[*input.channel];
    return channel.kind == Channel::Kind::kOutput &&
           (hook.watched.contains(channel.step) ||
            hook.adapters.contains(channel.step));
  }

  // A list enters a group only with the help of a step beside its producer,
  // and a hook cannot wait for that step too.
  bool ReadsWatchedList(const Hook& hook, StepId task) const {
    return std::ranges::any_of(
        plan_.steps[task].inputs, [&](const auto& input) {
          return ReadsWatched(hook, input.second) &&
                 plan_.channels[*input.second.channel].type.kind ==
                     Type::Kind::kArtifactList;
        });
  }

  // Returns whether the hook can be made, and warns if it cannot. The steps
  // then stay as they are, for a local run.
  bool IsPossible(const Hook& hook) const {
    const StepId task = *hook.tasks.begin();
    const StepId watched = *hook.watched.begin();
    if (!CanGroup(hook)) {
      RuleOutCluster(plan_, plan_.steps[task].site,
                     absl::StrCat("on a cluster, ", plan_.Describe(task),
                                  " cannot ignore the failure of the steps "
                                  "that it waits for"))
          .AddNote("put those steps in one WithGroup, or use WithExitTask");
      return false;
    }
    for (const StepId id : hook.tasks) {
      if (!ReadsWatchedList(hook, id)) continue;
      RuleOutCluster(plan_, plan_.steps[id].site,
                     absl::StrCat("on a cluster, ", plan_.Describe(id),
                                  " cannot take a list of artifacts from a "
                                  "step whose failure it ignores"))
          .AddNote("collect the UriOf() each, and pass that list instead");
      return false;
    }
    std::optional<StepSet> ancestors;
    for (const StepId id : hook.members) {
      const PlanStep& step = plan_.steps[id];
      if (hook.tasks.contains(id)) continue;
      for (const StepId other : UpstreamOf(step)) {
        if (hook.members.contains(other)) continue;
        if (!ancestors) ancestors = Ancestors(watched);
        if (ancestors->contains(other) && !step.runs_after_failure) continue;
        RuleOutCluster(
            plan_, step.site,
            absl::StrCat("on a cluster, ", plan_.Describe(id),
                         " cannot wait for both ", plan_.Describe(other),
                         " and ", plan_.Describe(task),
                         ", which ignores upstream failure"))
            .AddNote(absl::StrCat("let ", plan_.Describe(watched), " wait for ",
                                  plan_.Describe(other), ", with After"));
        return false;
      }
    }
    return true;
  }

  ChannelId Give(const Json& constant, const Type& type, ScopeId scope,
                 Site site) {
    return Connect(plan_, {ir::Connector::kPassValue, type},
                   {.constant = constant}, scope, site);
  }

  // Returns a value that exists only if each of `steps` has succeeded.
  ChannelId ProofOf(const StepSet& steps, ScopeId scope, Site site) {
    const ChannelId proof =
        Give("COMPLETE", TypeOf<std::string>(), scope, site);
    for (const StepId id : steps) {
      plan_.steps[plan_.channels[proof].step].dependencies.push_back(
          {id, site});
      // Whatever waits for a skipped step is skipped too.
      if (!plan_.steps[id].condition.empty() &&
          plan_.steps[id].parent == scope) {
        Enclose(plan_, {&id, 1}, "branch");
      }
    }
    return proof;
  }

  // Returns a step that fails unless each of `steps` in the hook has succeeded.
  StepId AddCheck(const StepSet& steps, ScopeId group, ScopeId scope,
                  Site site) {
    const ChannelId result =
        Connect(plan_, {ir::Connector::kPassValue, TypeOf<std::string>()},
                {.channel = ProofOf(steps, group, site)}, scope, site);
    return plan_.channels[result].step;
  }

  ChannelId AddStatus(const Hook& hook, ScopeId watched, ScopeId group,
                      Site site) {
    const Type text = TypeOf<std::string>();
    const Type type = TypeOf<TaskFinalStatus>();
    const ChannelId state = AddExport(plan_, watched, text,
                                      {ProofOf(hook.watched, watched, site),
                                       Give("FAILED", text, watched, site)});
    const ChannelId given = plan_.AddOwnChannel(group, "status", type);
    plan_.steps[group].inputs[plan_.channels[given].key] = {.is_status = true};
    const ChannelId status =
        Connect(plan_, {ir::Connector::kSettleStatus, type}, {.channel = given},
                group, site);
    auto& inputs = plan_.steps[plan_.channels[status].step].inputs;
    inputs["state"] = {.channel = state};
    inputs["task"] = {.constant = plan_.steps[*hook.watched.begin()].name};
    return status;
  }

  // Returns `source` if its producer succeeds. If that fails, the result is the
  // default of `port`, or is absent.
  ChannelId AddFallback(const Binding& source, const Port& port,
                        ScopeId watched, Site site) {
    const Type type =
        port.type.is_parameter() ? port.type : TypeOf<std::string>();
    ChannelId value = *source.channel;
    // A cluster chooses by the states of the steps, and only a container's is
    // sure to be right.
    if (!source.fields.empty() ||
        !plan_.steps[plan_.channels[value].step].is_container()) {
      value = Connect(plan_, {ir::Connector::kPassValue, type}, source, watched,
                      site);
    }
    if (port.default_value) {
      const Json fallback = port.type.is_parameter()
                                ? *port.default_value
                                : Json(ConstantText(*port.default_value));
      return AddExport(plan_, watched, type,
                       {value, Give(fallback, type, watched, site)});
    }
    const StepId absence = AddConnector(
        plan_, {ir::Connector::kPassValue, type, 0, /*is_optional=*/true},
        watched, site);
    const ChannelId result = AddExport(
        plan_, watched, type,
        {value, plan_.AddOutputChannel(absence, kAdapterOutput, type)});
    plan_.channels[result].may_be_absent = true;
    return result;
  }

  void RebindInputs(const Hook& hook, ScopeId watched, ScopeId group) {
    std::optional<ChannelId> status;
    for (const StepId id : hook.tasks) {
      PlanStep& task = plan_.steps[id];
      for (auto& [key, binding] : task.inputs) {
        if (binding.is_status) {
          if (!status) status = AddStatus(hook, watched, group, task.site);
          binding = {.channel = status};
          continue;
        }
        if (!ReadsWatched(hook, binding)) continue;
        const Channel& channel = plan_.channels[*binding.channel];
        if (channel.type.is_artifact()) {
          plan_
              .Warning(task.site,
                       absl::StrCat("if ", plan_.Describe(channel.step),
                                    " fails, a cluster cannot start ",
                                    plan_.Describe(id), " without its file"))
              .AddNote("pass UriOf() it to an optional input instead");
          continue;
        }
        // OrderSteps has made sure that it is an optional input of a task.
        const Port& port =
            *std::ranges::find(task.component->inputs, key, &Port::key);
        binding = {.channel = AddFallback(binding, port, watched, task.site)};
      }
    }
  }

  void Make(const Hook& hook) {
    const PlanStep& first = plan_.steps[*hook.tasks.begin()];
    const ScopeId scope = first.scope();
    const Site site = first.site;
    const auto enclose = [&](const StepSet& steps, std::string_view word) {
      touched_.insert(steps.begin(), steps.end());
      return Enclose(plan_, std::vector(steps.begin(), steps.end()), word);
    };
    const ScopeId watched = enclose(hook.watched, "watched");
    for (const StepId id : hook.adapters) {
      touched_.insert(id);
      plan_.steps[id].parent = watched;
    }
    const ScopeId group = enclose(hook.members, "hook");
    enclose({watched, group}, "attempt");
    plan_.steps[group].runs_after_failure = true;
    for (const StepId id : hook.tasks) {
      plan_.steps[id].runs_after_failure = false;
      plan_.steps[id].inputs[ir::kExitTaskInput] = {.constant = true};
    }
    RebindInputs(hook, watched, group);

    // A later step needs only the success of the members that it waits for.
    std::map<StepSet, StepId> checks;
    checks.emplace(hook.members, AddCheck(hook.members, group, scope, site));
    for (const StepId id : hook.later) {
      touched_.insert(id);
      StepSet needed = UpstreamOf(plan_.steps[id]);
      std::erase_if(needed,
                    [&](StepId s) { return !hook.members.contains(s); });
      if (needed.empty()) continue;
      if (!checks.contains(needed)) {
        checks.emplace(needed, AddCheck(needed, group, scope, site));
      }
      plan_.steps[id].dependencies.push_back({checks.at(needed), site});
    }
  }

  PipelinePlan& plan_;
  StepSet& pending_;
  IdVector<StepId, std::vector<StepId>> downstream_;
  // The steps that this round has moved or changed.
  StepSet touched_;
};

}  // namespace

void HookExitTasks(PipelinePlan& plan) {
  StepSet pending;
  for (const StepId id : plan.steps.ids()) {
    PlanStep& step = plan.steps[id];
    if (!step.runs_after_failure) continue;
    if (step.dependencies.empty()) {
      // A cluster never starts a hook that is on nothing.
      step.runs_after_failure = false;
      step.inputs[ir::kExitTaskInput] = {.constant = true};
    } else {
      pending.insert(id);
    }
  }
  while (!pending.empty()) {
    HookRound(plan, pending).Run();
    Rewire(plan);
  }
}

}  // namespace penstock::internal
