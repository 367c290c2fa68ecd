#include "penstock/tools/report/drawing/drawing.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <queue>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/tools/report/drawing/hidden_boxes.h"
#include "penstock/tools/report/drawing/wording.h"

namespace penstock::graph {
namespace {

using ml_pipelines::ComponentSpec;
using ml_pipelines::DagSpec;
using Task = ml_pipelines::PipelineTaskSpec;

std::set<std::string> Upstream(const Task& task) {
  std::set<std::string> names(task.dependent_tasks().begin(),
                              task.dependent_tasks().end());
  for (const auto& [key, input] : task.inputs().parameters()) {
    names.insert(input.task_output_parameter().producer_task());
    names.insert(input.task_final_status().producer_task());
  }
  for (const auto& [key, input] : task.inputs().artifacts()) {
    names.insert(input.task_output_artifact().producer_task());
  }
  names.erase("");
  return names;
}

// The names of the tasks, each after those that it waits for.
std::vector<std::string> InOrder(const DagSpec& dag) {
  std::map<std::string, size_t> waits;
  for (const auto& [name, task] : dag.tasks()) waits[name] = 0;
  std::map<std::string, std::vector<std::string>> downstream;
  std::vector<std::string> order;
  for (auto& [name, count] : waits) {
    for (const std::string& earlier : Upstream(dag.tasks().at(name))) {
      downstream[earlier].push_back(name);
      ++count;
    }
    if (count == 0) order.push_back(name);
  }
  // Sorting by the length of the condition puts the branches of an if/else
  // chain in order, since each repeats the conditions before it.
  std::ranges::stable_sort(order, {}, [&](const std::string& name) {
    return dag.tasks().at(name).trigger_policy().condition().size();
  });
  for (size_t i = 0; i < order.size(); ++i) {
    for (const std::string& later : downstream[order[i]]) {
      if (--waits[later] == 0) order.push_back(later);
    }
  }
  return order;
}

// Penstock and the Python SDK give these names to groups that the user did not
// name.
constexpr std::string_view kChoice = "condition-branches-";
constexpr std::string_view kExitScope = "exit-scope-";
constexpr std::string_view kExitBody = "exit-handler-";

class Drawer {
 public:
  explicit Drawer(const ir::Document& document) : document_(document) {}

  Drawing Draw() && {
    const ml_pipelines::PipelineInfo& info = document_.spec.pipeline_info();
    boxes_.push_back({.kind = Box::Kind::kGroup,
                      .name = info.name(),
                      .label = {OneLine(info.display_name().empty()
                                            ? info.name()
                                            : info.display_name())}});
    for (pending_.push({0, &document_.spec.root().dag()}); !pending_.empty();
         pending_.pop()) {
      const Group& group = pending_.front();
      if (MayOpen(*group.dag)) {
        Open(group);
      } else {
        boxes_[group.box].label.emplace_back("(folded: drawn elsewhere)");
      }
    }
    Drawing drawing = WithoutHiddenBoxes(std::move(boxes_));
    for (Box& box : drawing) {
      if (!box.runs_after_failure) continue;
      const bool is_exit = box.after.size() == 1 &&
                           drawing[box.after[0]].name.starts_with(kExitBody);
      box.label.emplace_back(is_exit ? "exit task"
                                     : "runs even after a failure");
    }
    return drawing;
  }

 private:
  struct Group {
    int box;
    const DagSpec* dag;
    Vocabulary words = {};
  };

  bool MayOpen(const DagSpec& dag) {
    const auto [entry, is_first] = parts_.try_emplace(&dag);
    size_t& parts = entry->second;
    if (is_first) {
      for (const auto& [name, task] : dag.tasks()) {
        parts += 1 + Upstream(task).size();
      }
      return true;
    }
    if (parts > spare_parts_) return false;
    spare_parts_ -= parts;
    return true;
  }

  void Open(const Group& group) {
    const std::map<std::string, Test> tests =
        boxes_[group.box].name.starts_with(kChoice)
            ? TestsOfChain(*group.dag)
            : std::map<std::string, Test>();
    const Vocabulary words = group.words.Among(*group.dag, document_.spec);
    std::map<std::string, int> ids;
    for (const std::string& name : InOrder(*group.dag)) {
      const Task& task = group.dag->tasks().at(name);
      const int id = ids[name] = static_cast<int>(boxes_.size());
      boxes_[group.box].children.push_back(id);
      Box& box = boxes_.emplace_back(
          Box{.name = name,
              .runs_after_failure =
                  task.trigger_policy().strategy() ==
                      Task::TriggerPolicy::ALL_UPSTREAM_TASKS_COMPLETED ||
                  task.inputs().parameters().contains(ir::kExitTaskInput),
              .parent = group.box});
      for (const std::string& earlier : Upstream(task)) {
        box.after.push_back(ids.at(earlier));
      }
      const auto test = tests.find(name);
      Describe(task, words,
               test != tests.end()
                   ? test->second
                   : Test{"if", task.trigger_policy().condition()},
               box);
      const ComponentSpec& component = ComponentOf(task);
      if (component.has_dag()) {
        pending_.push({id, &component.dag(), words.Inside(task)});
      }
    }
  }

  const ComponentSpec& ComponentOf(const Task& task) const {
    return document_.spec.components().at(task.component_ref().name());
  }

  void Describe(const Task& task, const Vocabulary& words, const Test& test,
                Box& box) const {
    const auto add = [&](std::string_view line) {
      box.label.push_back(OneLine(line));
    };
    const ComponentSpec& component = ComponentOf(task);
    // The arrow from a task that may fail says as much as the test of a gate.
    const std::string& condition = task.trigger_policy().condition();
    const bool has_test = !condition.empty() &&
                          !absl::StrContains(condition, ir::kNeedInputPrefix);
    const bool is_loop = task.iterator_case() != Task::ITERATOR_NOT_SET;
    const std::string& title =
        task.task_info().name().empty() ? box.name : task.task_info().name();

    if (!component.has_dag() || title != box.name) {
      add(title);
    } else if (title.starts_with(kChoice)) {
      add("branches");
    } else if (title.starts_with(kExitScope)) {
      add("with an exit task");
    } else if (title.starts_with(kExitBody)) {
      add("before the exit task");
    } else if (!(has_test && title.starts_with("condition-")) &&
               !(is_loop && title.starts_with("for-loop-"))) {
      add(title);
    }
    if (component.output_definitions().parameters().contains(
            ir::kSucceededOutput)) {
      add("may fail");
    }
    if (has_test) add(words.Say(task, test));
    if (is_loop) add(words.SayLoop(task));
    if (const int limit = task.iterator_policy().parallelism_limit()) {
      add(absl::StrCat(limit, " at a time"));
    }

    if (component.has_dag()) {
      box.kind = is_loop    ? Box::Kind::kLoop
                 : has_test ? Box::Kind::kBranch
                            : Box::Kind::kGroup;
    } else if (document_.deployment.executors()
                   .at(component.executor_label())
                   .has_importer()) {
      box.kind = Box::Kind::kImporter;
    }
  }

  const ir::Document& document_;
  Drawing boxes_;
  std::queue<Group> pending_;
  // The boxes and arrows directly inside each DAG that has been drawn.
  std::map<const DagSpec*, size_t> parts_;
  size_t spare_parts_ = kMaxRepeatedParts;
};

}  // namespace

Drawing Draw(const ir::Document& document) { return Drawer(document).Draw(); }

}  // namespace penstock::graph
