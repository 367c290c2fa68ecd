// A cluster's cache gives equal tasks the very same artifact, even in one run.
// A step that then gets both results fails, and a local run would have run
// both. So tasks that could be equal get an input that tells them apart. It
// stays the same from run to run, so each still finds its own earlier result.
//
// A task that is on a TensorBoard gets such inputs too, which name its run.

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/boards.h"
#include "penstock/compiler/passes/cluster/edits.h"
#include "penstock/compiler/passes/passes.h"

namespace penstock::internal {
namespace {

constexpr char kItemInputPrefix[] = "penstock-item-";

bool IsCachedOnCluster(const PlanStep& step) {
  return step.is_container() && step.caching && !step.caches_only_locally;
}

bool MakesArtifact(const PlanStep& step) {
  bool found = false;
  for (const OutputId port : OutputIds(*step.component)) {
    found |= step.OutputType(port).is_artifact();
  }
  return found;
}

// Numbers the tasks of one component that have equal constants and make files.
void SeparateTasks(PipelinePlan& plan) {
  absl::flat_hash_map<std::string, int> counts;
  for (PlanStep& step : plan.steps) {
    if (!IsCachedOnCluster(step) || !MakesArtifact(step)) continue;
    std::string likeness = step.component->name;
    for (const auto& [key, binding] : step.inputs) {
      if (binding.channel) continue;
      absl::StrAppend(&likeness, key, binding.constant.ToString());
    }
    if (const int earlier = counts[likeness]++; earlier > 0) {
      step.inputs["penstock-repeat"] = {.constant = earlier};
    }
  }
}

// Returns the task whose artifacts a loop collects as `output`. After
// CarryArtifacts, the way there leads only through groups and loops.
StepId CollectedTask(PipelinePlan& plan, const Export& output) {
  ChannelId channel = output.channels[0];
  while (plan.steps[plan.channels[channel].step].is_group()) {
    channel = ExportOf(plan, channel).channels[0];
  }
  return plan.channels[channel].step;
}

bool IsOnBoard(const PlanStep& step) {
  return std::ranges::any_of(step.settings, [](const Setting* setting) {
    return setting->kind == Setting::Kind::kEnv &&
           setting->name.starts_with(ir::kBoardRunPrefix);
  });
}

// Returns the user's loops around each task on a board, outermost first.
std::map<StepId, std::vector<StepId>> LoopsOfBoardTasks(
    const PipelinePlan& plan) {
  std::map<StepId, std::vector<StepId>> found;
  for (const StepId id : plan.steps.ids()) {
    if (!plan.steps[id].is_container() || !IsOnBoard(plan.steps[id])) continue;
    for (auto at = plan.steps[id].parent; at; at = plan.steps[*at].parent) {
      const PlanStep& scope = plan.steps[*at];
      if (scope.kind == Node::Kind::kLoop && scope.node != nullptr) {
        found[id].insert(found[id].begin(), *at);
      }
    }
  }
  return found;
}

// Returns what ir::Connector::kNumberItems would, or null if no items are
// equal.
Json NumberedIfRepeated(const List& items) {
  absl::flat_hash_map<std::string, int> counts;
  List numbered;
  for (const Json& item : items) {
    numbered.emplace_back(
        Dict{{"item", item}, {"repeat", counts[item.ToString()]++}});
  }
  return counts.size() < items.size() ? Json(std::move(numbered)) : Json();
}

class IterationSeparator {
 public:
  explicit IterationSeparator(PipelinePlan& plan) : plan_(plan) {}

  void Run() {
    const auto looked_up = FindLookedUp(plan_, /*through_loops=*/true);
    std::map<StepId, std::set<StepId>> tasks_of_loop;
    for (const StepId id : plan_.steps.ids()) {
      if (plan_.steps[id].kind != Node::Kind::kLoop) continue;
      for (const Export& output : plan_.steps[id].exports) {
        if (!output.type.is_artifact() || !IsLookedUp(looked_up, output)) {
          continue;
        }
        const StepId task = CollectedTask(plan_, output);
        if (IsCachedOnCluster(plan_.steps[task]))
          tasks_of_loop[id].insert(task);
      }
    }
    const auto on_boards = LoopsOfBoardTasks(plan_);
    for (const auto& [task, loops] : on_boards) {
      for (const StepId loop : loops) tasks_of_loop.try_emplace(loop);
    }
    if (tasks_of_loop.empty()) return;
    // All lists are numbered first, since that may move a reader of an item.
    std::vector<StepId> numbered;
    for (const auto& [loop, tasks] : tasks_of_loop) {
      if (NumberItems(loop)) numbered.push_back(loop);
    }
    FindReaders();
    for (const StepId loop : numbered) SelectItem(ScopeId(loop));
    std::map<StepId, int> depths;
    for (const auto& [loop, tasks] : tasks_of_loop) {
      for (const StepId task : tasks) {
        const std::string key = absl::StrCat(kItemInputPrefix, ++depths[task]);
        plan_.steps[task].inputs[key] = {.channel =
                                             plan_.steps[loop].own_channels[0]};
      }
    }
    for (const auto& [task, loops] : on_boards) NameRun(task, loops, numbered);
    Rewire(plan_);
  }

 private:
  // Gives a task on a board the item of each of its loops. An artifact's index
  // stands for the artifact.
  void NameRun(StepId task, const std::vector<StepId>& loops,
               const std::vector<StepId>& numbered) {
    int count = 0;
    for (const StepId id : loops) {
      const PlanStep& loop = plan_.steps[id];
      Binding item = {.channel = loop.own_channels[0]};
      if (loop.node->type.is_artifact()) item.fields = {"index"};
      const std::string_view prefix = std::ranges::binary_search(numbered, id)
                                          ? ir::kBoardNumberedPrefix
                                          : ir::kBoardItemPrefix;
      plan_.steps[task].inputs[absl::StrCat(prefix, ++count)] = item;
    }
  }

  // Unless the loop's items are sure to differ, numbers the equal ones.
  bool NumberItems(StepId id) {
    PlanStep& loop = plan_.steps[id];
    if (loop.has_distinct_items) return false;
    if (loop.source_input.empty()) {
      Json numbered = NumberedIfRepeated(loop.constant_source.list());
      if (numbered == Json()) return false;
      loop.constant_source = std::move(numbered);
      return true;
    }
    Binding& items = loop.inputs.at(loop.source_input);
    items = {.channel =
                 Connect(plan_, {ir::Connector::kNumberItems, TypeOf<List>()},
                         items, loop.scope(), loop.site)};
    return true;
  }

  void FindReaders() {
    for (const StepId id : plan_.steps.ids()) {
      PlanStep& step = plan_.steps[id];
      if (!step.name.empty()) children_[step.scope()].push_back(id);
      for (auto& [key, binding] : step.inputs) {
        if (!binding.channel) continue;
        readers_[*binding.channel].push_back(&binding);
        // Loops, importers and settings cannot select, and kfp.local selects
        // only one level deep.
        if (!binding.fields.empty() || key == step.source_input ||
            key.starts_with(kSettingInputPrefix)) {
          needed_whole_.insert(*binding.channel);
        }
      }
    }
  }

  // Lets the readers of a loop's item select it from the numbered item.
  void SelectItem(ScopeId id) {
    PlanStep& loop = plan_.steps[id];
    const ChannelId item = loop.own_channels[0];
    loop.own_channels.clear();
    const Binding selected = {
        .channel = plan_.AddOwnChannel(id, std::string(ir::kNumberedItemSuffix),
                                       TypeOf<Dict>()),
        .fields = {"item"}};
    if (!needed_whole_.contains(item)) {
      for (Binding* reader : readers_[item]) *reader = selected;
      return;
    }
    const ScopeId body = Enclose(plan_, children_[id], "iteration");
    plan_.channels[item].step = body;
    plan_.steps[body].own_channels = {item};
    plan_.steps[body].inputs[plan_.channels[item].key] = selected;
  }

  PipelinePlan& plan_;
  std::map<ScopeId, std::vector<StepId>> children_;
  std::map<ChannelId, std::vector<Binding*>> readers_;
  std::set<ChannelId> needed_whole_;
};

}  // namespace

void SeparateResults(PipelinePlan& plan) {
  SeparateTasks(plan);
  if (HasStepOf(plan, Node::Kind::kLoop)) IterationSeparator(plan).Run();
}

}  // namespace penstock::internal
