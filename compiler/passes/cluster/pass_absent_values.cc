// A cluster marks an absent value as null. A task may read a null input of its
// group, but a group that does so drops the input, and its tasks then fail. A
// group keeps a null only if it comes from a sibling's output, and is not
// declared. So before each group on the way, a connector gives the value again.

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {
namespace {

class AbsenceRelay {
 public:
  explicit AbsenceRelay(PipelinePlan& plan) : plan_(plan) {}

  // Returns the channel by which the tasks of `scope` can read `source`.
  ChannelId Reach(ChannelId source, ScopeId scope, Site site) {
    std::vector<ScopeId> groups;
    ChannelId channel = source;
    for (; !IsReadable(source, scope); scope = RelayScope(scope)) {
      if (const auto known = relays_.find({source, scope});
          known != relays_.end()) {
        channel = known->second;
        break;
      }
      groups.push_back(scope);
    }
    for (; !groups.empty(); groups.pop_back()) {
      channel = Connect(plan_,
                        {ir::Connector::kPassValue, plan_.channels[source].type,
                         0, /*is_optional=*/true},
                        {.channel = channel}, RelayScope(groups.back()), site);
      plan_.channels[channel].may_be_absent = true;
      relays_.emplace(std::pair(source, groups.back()), channel);
    }
    return channel;
  }

 private:
  bool IsReadable(ChannelId id, ScopeId scope) const {
    const Channel& channel = plan_.channels[id];
    return scope == plan_.Home(channel) ||
           (channel.kind == Channel::Kind::kOutput &&
            plan_.steps[scope].parent == plan_.Home(channel));
  }

  // Returns where the connector before `group` stands. A hook can wait only for
  // the group that it watches, so its connector stands in there.
  ScopeId RelayScope(ScopeId group) const {
    const PlanStep& step = plan_.steps[group];
    return step.runs_after_failure && step.is_hidden()
               ? ScopeId(step.dependencies[0].step)
               : step.scope();
  }

  PipelinePlan& plan_;
  std::map<std::pair<ChannelId, ScopeId>, ChannelId> relays_;
};

}  // namespace

void PassAbsentValues(PipelinePlan& plan) {
  if (std::ranges::none_of(plan.channels, &Channel::may_be_absent)) return;
  const size_t count = plan.steps.size();
  AbsenceRelay relay(plan);
  for (const StepId id : plan.steps.ids()) {
    PlanStep& step = plan.steps[id];
    for (auto& [key, binding] : step.inputs) {
      if (!binding.channel || !plan.channels[*binding.channel].may_be_absent) {
        continue;
      }
      if (!step.is_container()) {
        plan.Note(step.site,
                  absl::StrCat("on a cluster, ", plan.Describe(id),
                               " fails if its input ", Quoted(key),
                               " is absent, since it is a compiled pipeline"))
            .AddNote("a default avoids that");
      }
      binding.channel = relay.Reach(*binding.channel, step.scope(), step.site);
    }
  }
  if (plan.steps.size() > count) Rewire(plan);
}

}  // namespace penstock::internal
