// Follows each failure that is allowed to the steps and results that it takes
// away. Scopes are traced from the inside out, and the steps of a scope in the
// order in which they run.
//
// A group is skipped whole if a step in it needs something from outside, just
// as a group waits for all that its steps read. So inside a scope, only the
// flags of its own steps matter.

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/trials/trials.h"

namespace penstock::internal {
namespace {

void AddAll(const Needs& more, Needs& needs) {
  needs.insert(more.begin(), more.end());
}

// That `reader` reads a channel, or else waits for a step.
struct Reliance {
  StepId reader;
  std::optional<ChannelId> channel = {};
  StepId awaited = kRootScope;
  // The Boolean channels that are true where it does so.
  Needs known = {};
};

struct Flag {
  // The flag that groups have only passed out to make this one.
  ChannelId origin;
  // The task that messages blame.
  StepId task;
  // The origins of all the flags that are true if this one is.
  Needs implied;
};

class FailureTracer {
 public:
  explicit FailureTracer(PipelinePlan& plan)
      : plan_(plan), outputs_(OutputChannels(plan)) {}

  FailureTrace Run() && {
    std::vector<ScopeId> scopes;
    for (const StepId id : plan_.steps.ids()) {
      FindReliances(id);
      if (plan_.steps[id].holds_trial) scopes.emplace_back(id);
    }
    std::ranges::sort(scopes, std::greater(),
                      [&](ScopeId id) { return plan_.steps[id].first; });
    for (const ScopeId scope : scopes) {
      for (const StepId child : InOrder(scope)) Trace(child);
    }
    CheckPipelineOutputs();
    return std::move(trace_);
  }

 private:
  // Files each reliance of the step under the step, or the group around it,
  // that is a sibling of what it relies on.
  void FindReliances(StepId id) {
    const PlanStep& step = plan_.steps[id];
    for (const auto& [key, binding] : step.inputs) {
      if (!binding.channel) continue;
      const Channel& channel = plan_.channels[*binding.channel];
      if (channel.kind != Channel::Kind::kOutput) continue;
      Reliance read = {id, binding.channel};
      if (const auto known = step.known_true_at.find(key);
          known != step.known_true_at.end()) {
        read.known = known->second;
      }
      if (plan_.steps[plan_.Home(channel)].holds_trial) {
        File(std::move(read), channel.step);
      }
    }
    if (step.node == nullptr) return;
    for (const Wait& wait : step.node->waits) {
      File({.reader = id, .awaited = wait.node}, wait.node);
    }
  }

  void File(Reliance reliance, StepId source) {
    StepId step = reliance.reader;
    while (!plan_.Contains(plan_.steps[step].scope(), source)) {
      step = plan_.steps[step].scope();
      AddAll(plan_.steps[step].known_true, reliance.known);
    }
    reliances_[step].push_back(std::move(reliance));
  }

  // Returns the children of `scope`, each after those that it waits for.
  std::vector<StepId> InOrder(ScopeId scope) const {
    std::vector<StepId> order;
    std::map<StepId, size_t> waiting;
    std::map<StepId, std::vector<StepId>> later;
    for (const StepId id : plan_.steps[scope].children) {
      const std::vector<Dependency>& earlier = plan_.steps[id].dependencies;
      waiting[id] = earlier.size();
      for (const Dependency& one : earlier) later[one.step].push_back(id);
      if (earlier.empty()) order.push_back(id);
    }
    for (size_t i = 0; i < order.size(); ++i) {
      for (const StepId id : later[order[i]]) {
        if (--waiting[id] == 0) order.push_back(id);
      }
    }
    return order;
  }

  void Trace(StepId id) {
    Needs needs;
    for (const Reliance& reliance : reliances_[id]) {
      AddAll(Unmet(id, reliance), needs);
    }
    CheckSkippable(id, needs);
    for (const ChannelId output : outputs_[id]) value_needs_[output] = needs;
    if (!needs.empty()) trace_.steps[id] = std::move(needs);
    const PlanStep& step = plan_.steps[id];
    if (step.may_fail) {
      TraceTrial(id);
    } else if (step.holds_trial && step.kind == Node::Kind::kLoop) {
      TraceLoop(ScopeId(id));
    } else if (step.holds_trial && step.kind == Node::Kind::kChoice) {
      TraceChoice(ScopeId(id));
    } else if (step.holds_trial) {
      TraceGroup(ScopeId(id));
    }
  }

  // Returns what `step` needs for one of the reliances that are filed under it.
  Needs Unmet(StepId step, const Reliance& reliance) {
    Needs needs = reliance.channel ? value_needs_[*reliance.channel]
                                   : NeedsToWait(reliance.awaited,
                                                 plan_.steps[step].scope());
    std::erase_if(
        needs, [&](ChannelId need) { return Implies(reliance.known, need); });
    return needs;
  }

  void CheckSkippable(StepId id, const Needs& needs) const {
    if (needs.empty() || !plan_.steps[id].runs_after_failure) return;
    plan_
        .Error(plan_.steps[id].site,
               absl::StrCat(plan_.Describe(id),
                            " ignores upstream failure, but needs ",
                            plan_.Describe(flags_.at(*needs.begin()).task),
                            ", whose failure is allowed"))
        .AddNote("read or test that task's succeeded() in place of this");
  }

  bool Implies(const Needs& known, ChannelId need) const {
    return std::ranges::any_of(known, [&](ChannelId id) {
      const auto flag = flags_.find(id);
      return flag != flags_.end() &&
             flag->second.implied.contains(flags_.at(need).origin);
    });
  }

  Needs NeedsOf(StepId id) const {
    const auto found = trace_.steps.find(id);
    return found == trace_.steps.end() ? Needs() : found->second;
  }

  // Returns what a step of `scope` needs in order to wait for `id`. A failure
  // in an iteration does not count outside it.
  Needs NeedsToWait(StepId id, ScopeId scope) {
    Needs needs = NeedsOf(id);
    if (plan_.steps[id].may_fail) needs = {flag_of_task_.at(id)};
    for (ScopeId group = plan_.steps[id].scope(); group != scope;
         group = plan_.steps[group].scope()) {
      needs = plan_.steps[group].kind == Node::Kind::kLoop ? Needs()
                                                           : Lift(needs, group);
      AddAll(NeedsOf(group), needs);
    }
    return needs;
  }

  // Notes that the output `id` is a flag. It always has a value, which is false
  // if its step is skipped, so it implies all that the step needs.
  void AddFlag(ChannelId id, Flag flag) {
    for (const ChannelId need : NeedsOf(plan_.channels[id].step)) {
      AddAll(flags_.at(need).implied, flag.implied);
    }
    flags_.emplace(id, std::move(flag));
    value_needs_.erase(id);
  }

  void TraceTrial(StepId id) {
    const auto read = std::ranges::find_if(outputs_[id], [&](ChannelId output) {
      return plan_.channels[output].port == ir::kSucceededOutput;
    });
    const ChannelId flag =
        read != outputs_[id].end()
            ? *read
            : plan_.AddOutputChannel(id, ir::kSucceededOutput, TypeOf<bool>());
    for (const ChannelId output : outputs_[id]) value_needs_[output] = {flag};
    AddFlag(flag, {flag, id, {flag}});
    flag_of_task_.emplace(id, flag);
    if (!plan_.steps[id].node->success_is_read) untested_[id] = {flag};
  }

  // Returns the flags of the tasks in `scope` that may fail, and whose
  // succeeded() the pipeline does not call. Only a loop has a use for those.
  Needs Untested(ScopeId scope) {
    Needs needs;
    for (const StepId id : plan_.steps[scope].children) {
      AddAll(untested_[id], needs);
    }
    return needs;
  }

  bool IsInLoop(StepId id) const {
    while (id != kRootScope && plan_.steps[id].kind != Node::Kind::kLoop) {
      id = plan_.steps[id].scope();
    }
    return id != kRootScope;
  }

  void TraceLoop(ScopeId id) {
    Needs needs = Untested(id);
    for (const Export& output : plan_.steps[id].exports) {
      AddAll(value_needs_[output.channels[0]], needs);
    }
    if (!needs.empty()) trace_.iterations[id] = std::move(needs);
  }

  // Returns the outputs by which `group` gives the flags `inner`.
  Needs Lift(const Needs& inner, ScopeId group) {
    Needs outer;
    for (const ChannelId flag : inner) {
      const auto [entry, is_new] = lifted_.try_emplace(flag, flag);
      if (is_new) {
        entry->second = AddExport(plan_, group, TypeOf<bool>(), {flag});
        AddFlag(entry->second, flags_.at(flag));
      }
      outer.insert(entry->second);
    }
    return outer;
  }

  void TraceGroup(ScopeId id) {
    for (const ChannelId output : outputs_[id]) {
      const ChannelId inner = ExportOf(plan_, output).channels[0];
      if (!flags_.contains(inner)) continue;
      lifted_.emplace(inner, output);
      AddFlag(output, flags_.at(inner));
    }
    for (const ChannelId output : outputs_[id]) {
      const ChannelId inner = ExportOf(plan_, output).channels[0];
      AddAll(Lift(value_needs_[inner], id), value_needs_[output]);
    }
    if (IsInLoop(id)) untested_[id] = Lift(Untested(id), id);
  }

  void TraceChoice(ScopeId id) {
    for (const ChannelId output : outputs_[id]) {
      std::vector<Needs> branches;
      for (const ChannelId inner : ExportOf(plan_, output).channels) {
        branches.push_back(value_needs_[inner]);
      }
      AddAll(Merge(std::move(branches), id), value_needs_[output]);
    }
    std::vector<Needs> branches;
    for (const StepId child : plan_.steps[id].children) {
      branches.push_back(untested_[child]);
    }
    untested_[id] = Merge(std::move(branches), id);
  }

  // Returns a flag of `choice` that has the needs of the branch that ran, or no
  // flag if no branch has needs.
  Needs Merge(std::vector<Needs> branches, ScopeId choice) {
    std::erase(branches, Needs());
    if (branches.empty()) return {};
    Needs& merged = merged_[branches];
    if (!merged.empty()) return merged;
    // Each of these connectors is skipped with its branch. The last always
    // runs, and counts only if none of the others has.
    std::vector<ChannelId> channels;
    channels.reserve(branches.size() + 1);
    for (const Needs& needs : branches) {
      channels.push_back(AllOf(plan_, needs, choice));
    }
    channels.push_back(AllOf(plan_, {}, choice));
    const ChannelId flag =
        AddExport(plan_, choice, TypeOf<bool>(), std::move(channels));
    AddFlag(flag, {flag, flags_.at(*branches[0].begin()).task, {flag}});
    return merged = {flag};
  }

  void CheckPipelineOutputs() {
    const PlanStep& root = plan_.steps[kRootScope];
    for (const OutputId index : root.node->results.ids()) {
      const Returned& result = root.node->results[index];
      const Needs& needs =
          value_needs_[root.exports[index.index()].channels[0]];
      if (needs.empty()) continue;
      const StepId task = flags_.at(*needs.begin()).task;
      plan_
          .Error(result.site, absl::StrCat("output ", Quoted(result.name),
                                           " has no value if ",
                                           plan_.Describe(task), " fails"))
          .AddNote(plan_.Locate(plan_.steps[task].site), "it may fail")
          .AddNote(
              "return the value from If(task.succeeded(), ...), and another "
              "from its Else");
    }
  }

  PipelinePlan& plan_;
  const IdVector<StepId, std::vector<ChannelId>> outputs_;
  FailureTrace trace_;
  std::map<StepId, std::vector<Reliance>> reliances_;
  std::map<ChannelId, Needs> value_needs_;
  std::map<ChannelId, Flag> flags_;
  std::map<StepId, ChannelId> flag_of_task_;
  // What each step adds to Untested() of its scope.
  std::map<StepId, Needs> untested_;
  // The output by which the group around a flag's step gives that flag.
  std::map<ChannelId, ChannelId> lifted_;
  std::map<std::vector<Needs>, Needs> merged_;
};

}  // namespace

FailureTrace TraceFailures(PipelinePlan& plan) {
  return FailureTracer(plan).Run();
}

}  // namespace penstock::internal
