#include "penstock/runtime/client/view/user_tasks.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/compiler/ir/connectors.h"
#include "penstock/sdk/base/quoting.h"
#include "re2/re2.h"

namespace penstock::client {

bool TaskView::lacks_image() const {
  static const LazyRE2 kReason = {
      "^(ErrImage|ImagePullBackOff|InvalidImageName)"};
  return state == "PENDING" && RE2::PartialMatch(message, *kReason);
}

namespace internal {
namespace {

using ml_pipelines::DagSpec;
using ml_pipelines::PipelineTaskSpec;
using Phase = ArgoNode::Phase;

// Shared components can make the number of skipped tasks exponential in the
// size of the IR, and a server's IR may even hold a component inside itself.
constexpr std::size_t kMaxSkippedTasks = 100'000;
constexpr int kMaxSkippedDepth = 200;

// Where an instance of a task stands in the run.
struct Place {
  Place Inner(const std::string& key) const {
    const auto join = [&](const std::string& outer) {
      return outer.empty() ? key : absl::StrCat(outer, "/", key);
    };
    return {key, ir::IsHiddenTask(key) ? path : join(path), join(full_path)};
  }

  Place Iteration(int index) const {
    const std::string suffix = absl::StrCat("[", index, "]");
    return {name, ir::IsHiddenTask(name) ? path : path + suffix,
            full_path + suffix};
  }

  std::string name = {};
  std::string path = {};
  std::string full_path = {};
};

bool IsIn(const ArgoNode* node, Phase phase) {
  return node != nullptr && node->phase == phase;
}

// Whether a pod waits for a reason that is worth telling.
bool IsHeldUp(const ArgoNode& node) {
  return node.phase == Phase::kPending && !node.message.empty() &&
         node.message != "PodInitializing" &&
         node.message != "ContainerCreating";
}

// Kubeflow turns a task T of the IR into these nodes:
//
//   a container   T-driver, then T with T.executor, which a cache hit skips
//   an importer   T
//   a group       T-driver, then T with the group's tasks inside it
//   a loop        T with T.iteration-driver, then T.iteration-iterations[i],
//                 each of which holds the body as the task "iteration-item"
//
// An exit task stands under U.onExit, where U is the task that it follows.
class TaskFinder {
 public:
  TaskFinder(const ml_pipelines::PipelineSpec& spec,
             const ArgoWorkflow& workflow)
      : spec_(spec), workflow_(workflow) {}

  std::vector<TaskView> Find() && {
    const Place root = {"root", "root", "root"};
    if (!ReportDriver(workflow_.Find(".root-driver"), root)) {
      VisitDag(spec_.root().dag(), ".root", {});
    }
    return std::move(tasks_);
  }

 private:
  // Null if the task is no group.
  const DagSpec* DagOf(const PipelineTaskSpec& task) const {
    const auto found = spec_.components().find(task.component_ref().name());
    return found != spec_.components().end() && found->second.has_dag()
               ? &found->second.dag()
               : nullptr;
  }

  bool MayFail(const PipelineTaskSpec& task) const {
    const auto found = spec_.components().find(task.component_ref().name());
    return found != spec_.components().end() &&
           found->second.output_definitions().parameters().contains(
               ir::kSucceededOutput);
  }

  static std::map<std::string, const PipelineTaskSpec*> ByKey(
      const DagSpec& dag) {
    std::map<std::string, const PipelineTaskSpec*> tasks;
    for (const auto& [key, task] : dag.tasks()) tasks[key] = &task;
    return tasks;
  }

  void VisitDag(const DagSpec& dag, const std::string& scope,
                const Place& place) {
    for (const auto& [key, task] : ByKey(dag)) {
      std::string node = absl::StrCat(scope, ".", key);
      if (task->trigger_policy().strategy() ==
          PipelineTaskSpec::TriggerPolicy::ALL_UPSTREAM_TASKS_COMPLETED) {
        bool follows_nothing = !task->dependent_tasks().empty();
        for (const std::string& before : task->dependent_tasks()) {
          const std::string upstream = absl::StrCat(scope, ".", before);
          const ArgoNode* state = workflow_.Find(upstream);
          follows_nothing &=
              IsIn(state, Phase::kOmitted) || IsIn(state, Phase::kSkipped);
          if (workflow_.Find(upstream + ".onExit") != nullptr) {
            node = absl::StrCat(upstream, ".onExit.", key);
          }
        }
        if (follows_nothing && workflow_.Find(node) == nullptr) {
          Skip(*task, place.Inner(key), WhyOmitted(dag, key, scope), {});
          continue;
        }
      }
      const ArgoNode* self = workflow_.Find(node);
      const ArgoNode* driver = workflow_.Find(node + "-driver");
      if (IsIn(self, Phase::kOmitted) && !IsIn(driver, Phase::kFailed)) {
        Skip(*task, place.Inner(key), WhyOmitted(dag, key, scope),
             self->started);
      } else if (task->has_parameter_iterator()) {
        VisitLoop(*task, node, place.Inner(key));
      } else {
        VisitTask(*task, node, place.Inner(key));
      }
    }
  }

  void VisitLoop(const PipelineTaskSpec& task, const std::string& node,
                 const Place& place) {
    if (ReportDriver(workflow_.Find(node + ".iteration-driver"), place)) return;
    const std::string all = node + ".iteration-iterations";
    int count = 0;
    for (; const ArgoNode* iteration =
               workflow_.Find(absl::StrCat(all, "[", count, "]"));
         ++count) {
      if (iteration->phase == Phase::kSkipped) break;
      VisitTask(task, absl::StrCat(all, "[", count, "].iteration-item"),
                place.Iteration(count));
    }
    // Argo also skips a loop that has no items, which has no tasks to report.
    const ArgoNode* group = workflow_.Find(all);
    if (count == 0 && group != nullptr &&
        absl::StrContains(group->message, "evaluated false")) {
      Skip(task, place, FalseCondition(task, place), group->started);
    }
  }

  void VisitTask(const PipelineTaskSpec& task, const std::string& node,
                 const Place& place) {
    const DagSpec* dag = DagOf(task);
    const ArgoNode* self = workflow_.Find(node);
    // An importer is one pod with no driver, so a node with that name would be
    // another task's.
    if (dag == nullptr && self != nullptr && !self->pods.empty()) {
      Report(*self, place);
      return;
    }
    if (ReportDriver(workflow_.Find(node + "-driver"), place)) return;
    if (self == nullptr) return;
    if (self->phase == Phase::kSkipped) {
      Skip(task, place, FalseCondition(task, place), self->started);
      return;
    }
    const std::size_t first = tasks_.size();
    if (dag != nullptr) {
      VisitDag(*dag, node, place);
    } else if (const ArgoNode* executor = workflow_.Find(node + ".executor")) {
      Report(*executor, place).may_fail = MayFail(task);
    }
    // Argo may refuse a node before it starts anything inside it.
    if (self->phase == Phase::kFailed && tasks_.size() == first) {
      Report(*self, place);
    }
  }

  // Reports a task whose driver has failed or is held up, and says if it did.
  bool ReportDriver(const ArgoNode* driver, const Place& place) {
    if (driver == nullptr ||
        (driver->phase != Phase::kFailed && !IsHeldUp(*driver))) {
      return false;
    }
    Report(*driver, place).in_driver = true;
    return true;
  }

  TaskView& Add(const Place& place) {
    return tasks_.emplace_back(TaskView{
        .name = place.name,
        .path = ir::IsHiddenTask(place.name) ? place.full_path : place.path,
        .full_path = place.full_path});
  }

  TaskView& Report(const ArgoNode& node, const Place& place) {
    TaskView& task = Add(place);
    task.started = node.started;
    task.finished = node.finished;
    task.pods = node.pods;
    if (node.phase == Phase::kSucceeded) {
      task.state = "SUCCEEDED";
    } else if (node.phase == Phase::kSkipped) {
      task.state = "CACHED";
    } else if (IsHeldUp(node)) {
      task.state = "PENDING";
      task.message = node.message;
    } else if (node.phase == Phase::kPending || node.phase == Phase::kRunning) {
      task.state = "RUNNING";
    } else if (WasStopped(node)) {
      task.state = "CANCELED";
      task.message = "the run was canceled";
    } else {
      task.state = "FAILED";
      task.message = node.message;
    }
    return task;
  }

  // Kubeflow stops a run by giving it a deadline that has passed.
  bool WasStopped(const ArgoNode& node) const {
    static const LazyRE2 kStopped = {
        "(?i)deadline|shutdown|terminated|exit code 143"};
    return workflow_.is_stopped && RE2::PartialMatch(node.message, *kStopped);
  }

  static std::string FalseCondition(const PipelineTaskSpec& task,
                                    const Place& place) {
    if (absl::StrContains(task.trigger_policy().condition(),
                          ir::kNeedInputPrefix)) {
      return "a task before it did not succeed";
    }
    // Both SDKs name a branch in this way, unless the user has named it.
    if (RE2::FullMatch(place.name, R"(condition(-\d+)+)")) {
      return "its branch was not taken";
    }
    return ir::IsHiddenTask(place.name)
               ? "a condition is false"
               : absl::StrCat("the condition of ", Quoted(place.name),
                              " is false");
  }

  std::string WhyOmitted(const DagSpec& dag, const std::string& key,
                         const std::string& scope) const {
    std::vector<std::string> open = {key};
    std::set<std::string> seen;
    while (!open.empty()) {
      const auto task = dag.tasks().find(open.back());
      open.pop_back();
      if (task == dag.tasks().end()) continue;
      for (const std::string& before : task->second.dependent_tasks()) {
        const std::string node = absl::StrCat(scope, ".", before);
        if (IsIn(workflow_.Find(node), Phase::kFailed) ||
            IsIn(workflow_.Find(node + "-driver"), Phase::kFailed)) {
          return "a task before it did not succeed";
        }
        if (seen.insert(before).second) open.push_back(before);
      }
    }
    return "a task before it was skipped";
  }

  // Reports each task in a group that will not run.
  void Skip(const PipelineTaskSpec& task, const Place& place,
            const std::string& reason, std::optional<absl::Time> time,
            int depth = 0) {
    if (++skipped_ > kMaxSkippedTasks || depth > kMaxSkippedDepth) return;
    if (const DagSpec* dag = DagOf(task)) {
      for (const auto& [key, inner] : ByKey(*dag)) {
        Skip(*inner, place.Inner(key), reason, time, depth + 1);
      }
      return;
    }
    TaskView& view = Add(place);
    view.state = "SKIPPED";
    view.message = reason;
    view.started = view.finished = time;
  }

  const ml_pipelines::PipelineSpec& spec_;
  const ArgoWorkflow& workflow_;
  std::vector<TaskView> tasks_;
  std::size_t skipped_ = 0;
};

void SortByStart(std::vector<TaskView>& tasks) {
  std::ranges::stable_sort(tasks, {}, [](const TaskView& task) {
    return task.started.value_or(absl::InfiniteFuture());
  });
}

// Leaves out the tasks that Penstock added, unless they are the only ones that
// failed or are held up.
void HideAddedTasks(std::vector<TaskView>& tasks) {
  std::set<std::string> unexplained = {"FAILED", "PENDING"};
  for (const TaskView& task : tasks) {
    if (!ir::IsHiddenTask(task.name)) unexplained.erase(task.state);
  }
  std::erase_if(tasks, [&](const TaskView& task) {
    return ir::IsHiddenTask(task.name) && !unexplained.contains(task.state);
  });
}

}  // namespace

std::vector<TaskView> UserTasks(const ml_pipelines::PipelineSpec& spec,
                                const ArgoWorkflow& workflow) {
  std::vector<TaskView> tasks = TaskFinder(spec, workflow).Find();
  HideAddedTasks(tasks);
  SortByStart(tasks);
  return tasks;
}

std::vector<TaskView> ServerSteps(const Run& run) {
  std::set<std::string> names;
  for (const Task& step : run.tasks) names.insert(step.name);
  static const LazyRE2 kKubeflows = {
      R"(root|executor|iteration-.*|.*\.onExit|.*\(\d+\))"};
  std::vector<TaskView> tasks;
  for (const Task& step : run.tasks) {
    // A user's task may be called "<task>-driver" too, but then it has a driver
    // of its own.
    const bool is_driver = step.name.ends_with("-driver") &&
                           !names.contains(step.name + "-driver");
    if (is_driver ? step.state != "FAILED"
                  : RE2::FullMatch(step.name, *kKubeflows)) {
      continue;
    }
    tasks.push_back({.name = step.name,
                     .path = step.name,
                     .full_path = step.id,
                     .state = step.state,
                     .message = step.error,
                     .started = step.started,
                     .finished = step.finished});
  }
  HideAddedTasks(tasks);
  SortByStart(tasks);
  return tasks;
}

}  // namespace internal
}  // namespace penstock::client
