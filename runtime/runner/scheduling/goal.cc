#include "penstock/runtime/runner/scheduling/goal.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/labels.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::runner::internal {
namespace {

// Shared components can make the number of tasks in a group exponential in the
// size of the IR. A group with more than this is taken to hold the goal.
constexpr size_t kMaxSearchedTasks = 100'000;

// An instance of a task, as far as it is known before it runs.
struct Instance {
  Instance Inner(const Task& inner) const {
    Instance result = {&inner, path, label,
                       is_in_new_loop || (task != nullptr && task->iterator)};
    if (!inner.is_hidden)
      absl::StrAppend(&result.path, path.empty() ? "" : "/", inner.name);
    result.label.Add(inner);
    return result;
  }

  const Task* task = nullptr;
  std::string path;
  LabelParts label;
  // Whether a loop around it has yet to open, so that its items are unknown.
  bool is_in_new_loop = false;
};

// Turns "for-loop-1[3]/train" into "for-loop-1/train", and "train[rate=0.1]"
// into "train". The items of a label come last, and may hold any text.
std::string WithoutItems(std::string_view text) {
  std::string names;
  bool is_in_brackets = false;
  for (const char c : text) {
    if (is_in_brackets && c == '=') break;
    if (c == '[' || c == ']') {
      is_in_brackets = c == '[';
    } else if (!is_in_brackets) {
      names += c;
    }
  }
  return names;
}

bool MayBeGoal(const std::string& goal, const Instance& instance) {
  if (!instance.is_in_new_loop) {
    return Selects(goal, instance.path,
                   MakeLabel(instance.label.names, instance.label.items));
  }
  const std::string names = WithoutItems(goal);
  return names.empty() ||
         Selects(names, WithoutItems(instance.path), instance.label.names);
}

Portion PortionOf(const std::string& goal, const Instance& instance) {
  if (MayBeGoal(goal, instance)) return Portion::kAll;
  std::vector<Instance> open = {instance};
  for (size_t count = 0; !open.empty(); ++count) {
    const Instance at = std::move(open.back());
    open.pop_back();
    if (count == kMaxSearchedTasks || MayBeGoal(goal, at))
      return Portion::kPart;
    for (const Task& inner : at.task->component->tasks) {
      open.push_back(at.Inner(inner));
    }
    // Other compilers' loops may be over one task, with no group around it.
    if (at.task->iterator && !at.task->component->is_dag() &&
        MayBeGoal(goal, {at.task, at.path, at.label, true})) {
      return Portion::kPart;
    }
  }
  return Portion::kNone;
}

}  // namespace

std::vector<Portion> PortionsFor(const std::string& goal, const Component& dag,
                                 const std::string& path,
                                 const LabelParts& label) {
  const Instance group = {nullptr, path, label};
  std::vector<Portion> portions;
  std::vector<size_t> open;
  for (const Task& task : dag.tasks) {
    portions.push_back(PortionOf(goal, group.Inner(task)));
    if (portions.back() != Portion::kNone) open.push_back(portions.size() - 1);
  }
  while (!open.empty()) {
    const Task& task = dag.tasks[open.back()];
    open.pop_back();
    for (const size_t slot : task.upstream) {
      if (std::exchange(portions[slot], Portion::kAll) == Portion::kNone)
        open.push_back(slot);
    }
  }
  return portions;
}

void CheckGoal(const std::string& goal, const Workflow& workflow,
               Mistakes& mistakes) {
  if (goal.empty() ||
      std::ranges::any_of(
          PortionsFor(goal, workflow.root(), "", {}),
          [](Portion portion) { return portion != Portion::kNone; })) {
    return;
  }
  std::set<std::string> titles;
  for (const Component& component : workflow.components) {
    for (const Task& task : component.tasks) {
      if (!task.is_hidden && task.role == GroupRole::kUsers)
        titles.insert(task.title);
    }
  }
  const std::string hint = DidYouMean(goal, {titles.begin(), titles.end()});
  mistakes.push_back(absl::StrCat("the pipeline has no task ", Quoted(goal),
                                  " to stop after", hint.empty() ? "" : "; ",
                                  hint));
}

}  // namespace penstock::runner::internal
