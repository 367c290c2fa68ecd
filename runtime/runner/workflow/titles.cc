#include "penstock/runtime/runner/workflow/titles.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace penstock::runner::internal {
namespace {

// These are the steps of "Steps that the compiler adds" in the manual.
bool IsAddedStep(const Task& task) {
  static const LazyRE2 kName = {
      "(to-value|to-file|pass-value|join-values|fill-default|get-uri|"
      R"(do-nothing)(-\d+)?)"};
  const Component& component = *task.component;
  return component.container &&
         component.output_parameters.size() +
                 component.output_artifacts.size() <=
             1 &&
         std::ranges::all_of(component.input_parameters,
                             [](const auto& input) {
                               return input.first.starts_with("input") ||
                                      input.first.starts_with("penstock");
                             }) &&
         RE2::FullMatch(task.name, *kName);
}

// Returns the name of the first input of a user's task that takes the loop's
// item as it is.
std::string ItemName(const Task& loop) {
  using Input = std::pair<const Component*, std::string>;
  std::deque<Input> open = {{loop.component, loop.iterator->item_input}};
  std::set<Input> seen;
  for (; !open.empty(); open.pop_front()) {
    const auto& [dag, name] = open.front();
    for (const Task& task : dag->tasks) {
      for (const auto& [key, origin] : task.parameters) {
        if (origin.kind != InputOrigin::Kind::kDagInput ||
            origin.from.name != name || origin.selects_index) {
          continue;
        }
        if (task.component->is_dag()) {
          if (seen.emplace(task.component, key).second)
            open.emplace_back(task.component, key);
        } else if (!task.is_hidden && !task.is_added &&
                   task.component->container &&
                   key.find('-') == std::string::npos) {
          // The names of the inputs that a compiler adds have a dash.
          return key;
        }
      }
    }
  }
  return "item";
}

class Titles {
 public:
  explicit Titles(Workflow& workflow) : workflow_(workflow) {
    for (Component& component : workflow.components) {
      dags_[&component] = &component;
      for (const Task& task : component.tasks) names_.insert(task.name);
    }
  }

  void Run() {
    std::vector<Task*> rounds;
    std::vector<std::pair<const Component*, GroupRole>> open = {
        {&workflow_.root(), GroupRole::kUsers}};
    std::set<const Component*> seen;
    while (!open.empty()) {
      const auto [dag, outer] = open.back();
      open.pop_back();
      for (Task& task : dags_.at(dag)->tasks) {
        task.is_added = IsAddedStep(task);
        if (!task.component->is_dag()) continue;
        task.role = task.is_hidden ? GroupRole::kStructure
                                   : RoleOfGroup(task.name, outer);
        const bool is_plain = task.role == GroupRole::kStructure;
        task.decides_rounds =
            is_plain && !task.is_hidden && outer == GroupRole::kRepeat;
        if (task.role == GroupRole::kRound) rounds.push_back(&task);
        if (seen.insert(task.component).second)
          open.emplace_back(task.component, is_plain ? outer : task.role);
      }
    }
    for (const Task* round : rounds) Renumber(*round);
    for (Component& component : workflow_.components) {
      for (Task& task : component.tasks) {
        if (task.title.empty()) task.title = task.name;
        if (task.iterator) task.iterator->item_name = ItemName(task);
      }
    }
  }

 private:
  // The IR counts the uses of a name through all rounds. This counts them in
  // one, so that each round has the same titles.
  void Renumber(const Task& round) {
    static const LazyRE2 kNumbered = {R"((.*)-(\d{1,9}))"};
    std::map<std::string, std::multimap<int, Task*>> uses;
    std::vector<const Component*> open = {round.component};
    std::set<const Component*> seen;
    while (!open.empty()) {
      Component& dag = *dags_.at(open.back());
      open.pop_back();
      for (Task& task : dag.tasks) {
        if (task.role != GroupRole::kRound &&
            seen.insert(task.component).second)
          open.push_back(task.component);
        if (task.role != GroupRole::kUsers || task.is_hidden) continue;
        std::string stem;
        int number = 0;
        if (RE2::FullMatch(task.name, *kNumbered, &stem, &number) &&
            names_.contains(stem)) {
          uses[stem].emplace(number, &task);
        } else {
          uses[task.name].emplace(1, &task);
        }
      }
    }
    for (const auto& [stem, tasks] : uses) {
      int count = 0;
      for (const auto& [number, task] : tasks) {
        ++count;
        if (task->title.empty())
          task->title = count == 1 ? stem : absl::StrCat(stem, "-", count);
      }
    }
  }

  Workflow& workflow_;
  // Tasks point to constant components, which this turns into the workflow's.
  std::map<const Component*, Component*> dags_;
  std::set<std::string_view> names_;
};

}  // namespace

void AddTitles(Workflow& workflow) { Titles(workflow).Run(); }

}  // namespace penstock::runner::internal
