#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {
namespace {

// Makes step `id` wait for `wait.node`. In the IR only siblings can wait for
// one another, so the dependency joins the two ancestors that are siblings: a
// task that waits for a task inside a loop waits for the whole loop.
void AddWait(PipelinePlan& plan, StepId id, const Wait& wait) {
  const auto problem = [&] {
    return absl::StrCat(plan.Describe(id), " cannot wait for ",
                        id == wait.node ? "itself" : plan.Describe(wait.node));
  };
  if (plan.Contains(id, wait.node) || plan.Contains(wait.node, id)) {
    plan.Error(wait.site,
               problem() + (id == wait.node ? "" : ": one holds the other"));
    return;
  }
  StepId earlier = wait.node;
  while (!plan.Contains(plan.steps[earlier].scope(), id)) {
    earlier = plan.steps[earlier].scope();
    const PlanStep& group = plan.steps[earlier];
    if (group.kind != Node::Kind::kBranch && group.kind != Node::Kind::kGuarded)
      continue;
    plan.Error(wait.site, absl::StrCat(problem(), " from outside ",
                                       plan.Describe(earlier)))
        .AddNote(plan.Locate(plan.steps[wait.node].site),
                 Quoted(plan.steps[wait.node].name) + " is added here")
        .AddNote(plan.Locate(group.site),
                 absl::StrCat(
                     "to wait for all of it, pass what this ",
                     group.kind == Node::Kind::kBranch ? "If" : "WithExitTask",
                     " returns to After"));
    return;
  }
  StepId later = id;
  while (plan.steps[later].parent != plan.steps[earlier].parent) {
    later = plan.steps[later].scope();
  }
  plan.steps[later].dependencies.push_back({earlier, wait.site});
}

// A sub-pipeline waits for the producers of its arguments, as a task does, even
// if nothing inside reads them.
void WaitForProducers(PipelinePlan& plan, StepId id, const Expr& value) {
  for (const ExprPtr& part : value.parts) WaitForProducers(plan, id, *part);
  if (value.kind == Expr::Kind::kOutput && value.graph == plan.graph.identity &&
      plan.Contains(plan.steps[plan.Outer(value.node)].scope(), id)) {
    AddWait(plan, id, {value.node, plan.steps[id].site});
  }
}

// `cycle` lists each step of the cycle with its dependency on the next one.
void ReportCycle(const PipelinePlan& plan,
                 std::vector<std::pair<StepId, Dependency>> cycle) {
  constexpr size_t kMaxNotes = 8;
  // Data flows only from earlier steps, so the edge to a later one is to blame.
  std::ranges::rotate(
      cycle, std::ranges::min_element(cycle, {},
                                      [](auto& link) { return link.first; }));
  const auto describe = [&](const std::pair<StepId, Dependency>& link) {
    return absl::StrCat(plan.Describe(link.first), " waits for ",
                        plan.Describe(link.second.step));
  };
  Diagnostic& error = plan.Error(cycle[0].second.site,
                                 describe(cycle[0]) + ", which makes a cycle");
  for (size_t i = 1; i < std::min(cycle.size(), kMaxNotes + 1); ++i) {
    error.AddNote(plan.Locate(cycle[i].second.site), describe(cycle[i]));
  }
}

void FindCycles(const PipelinePlan& plan) {
  enum class State { kNew, kOnPath, kReported, kDone };
  IdVector<StepId, State> states(plan.steps.size());
  // Each step on the path, and how many of its dependencies were followed.
  std::vector<std::pair<StepId, size_t>> path;
  for (const StepId start : states.ids()) {
    if (states[start] != State::kNew) continue;
    states[start] = State::kOnPath;
    path.emplace_back(start, 0);
    while (!path.empty()) {
      auto& [id, followed] = path.back();
      if (followed == plan.steps[id].dependencies.size()) {
        states[id] = State::kDone;
        path.pop_back();
        continue;
      }
      const StepId next = plan.steps[id].dependencies[followed++].step;
      if (states[next] == State::kNew) {
        states[next] = State::kOnPath;
        path.emplace_back(next, 0);
      } else if (states[next] == State::kOnPath) {
        std::vector<std::pair<StepId, Dependency>> cycle;
        for (size_t i = path.size(); cycle.empty() || path[i].first != next;) {
          const auto [member, count] = path[--i];
          states[member] = State::kReported;
          cycle.emplace_back(member,
                             plan.steps[member].dependencies[count - 1]);
        }
        std::ranges::reverse(cycle);
        ReportCycle(plan, std::move(cycle));
      }
    }
  }
}

void CheckIgnoredFailure(const PipelinePlan& plan, StepId id,
                         const Setting& setting) {
  const PlanStep& step = plan.steps[id];
  const bool reads_status = std::ranges::any_of(
      step.inputs, [](const auto& input) { return input.second.is_status; });
  if (reads_status && step.dependencies.size() != 1) {
    plan.Error(
        setting.site,
        absl::StrCat(plan.Describe(id),
                     " reads a final status, so it must wait for exactly "
                     "one step of its own scope, not ",
                     step.dependencies.size()));
  } else if (step.dependencies.empty()) {
    plan.Warning(
        setting.site,
        plan.Describe(id) +
            " waits for no step of its own scope, so it has no failure "
            "to ignore");
  }

  const auto is_upstream = [&](ChannelId channel) {
    return plan.channels[channel].kind == Channel::Kind::kOutput &&
           plan.Home(plan.channels[channel]) == step.parent;
  };
  const auto report = [&](ChannelId channel) {
    plan.Error(setting.site,
               absl::StrCat(plan.Describe(id),
                            " ignores upstream failure, but cannot do without ",
                            Quoted(plan.ChannelName(channel))))
        .AddNote("pass it only to an optional input of a task");
  };
  for (const auto& [key, binding] : step.inputs) {
    const auto takes_it = [&](const Port& port) {
      return port.optional && (port.key == key || FileKey(port) == key);
    };
    if (binding.channel && is_upstream(*binding.channel) &&
        (step.is_group() ||
         std::ranges::none_of(step.component->inputs, takes_it))) {
      report(*binding.channel);
    }
  }
  for (const ChannelId channel : step.passed) {
    if (is_upstream(channel)) report(channel);
  }
}

}  // namespace

void OrderSteps(PipelinePlan& plan) {
  for (const StepId id : plan.graph.nodes.ids()) {
    const Node& node = plan.graph.nodes[id];
    for (const Wait& wait : node.waits) AddWait(plan, id, wait);
    for (const ExprPtr& argument : node.arguments) {
      if (node.kind == Node::Kind::kGroup && argument != nullptr)
        WaitForProducers(plan, id, *argument);
    }
    if (node.kind == Node::Kind::kExitScope) {
      plan.steps[node.children[1]].dependencies.push_back(
          {node.children[0], node.site});
    }
  }
  for (const StepId id : plan.steps.ids()) {
    PlanStep& step = plan.steps[id];
    step.SortDependencies();
    if (const Setting* ignore =
            step.FindSetting(Setting::Kind::kIgnoreUpstreamFailure)) {
      CheckIgnoredFailure(plan, id, *ignore);
    }
  }
  FindCycles(plan);
}

}  // namespace penstock::internal
