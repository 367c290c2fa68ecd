// Knows which tasks are ready. It touches no file, process or clock.
//
// It never recurses, so DAGs may nest to any depth. It opens an iteration of a
// loop only when asked for work that it does not have, and forgets all but the
// outputs of one that has ended.

#ifndef PENSTOCK_RUNTIME_RUNNER_SCHEDULING_SCHEDULER_H_
#define PENSTOCK_RUNTIME_RUNNER_SCHEDULING_SCHEDULER_H_

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "absl/status/status.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/scheduling/argument_forecast.h"
#include "penstock/runtime/runner/scheduling/dataflow.h"
#include "penstock/runtime/runner/workflow/context.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// An instance of a container or an importer that can start now.
struct ReadyTask {
  TaskId id = 0;
  // Unlike `id`, it depends on the path alone, so a resumed run has the same.
  TaskId identity = 0;
  std::string path;
  std::string label;
  const Task* task = nullptr;
  LeafInputs inputs;
  // Its own or the nearest group's. Null if there is none.
  const RetryPolicy* retry = nullptr;
  // Whether it is an exit task, or inside one.
  bool in_exit_task = false;
  // Whether it, or a group around it, waited for another task.
  bool has_upstream = false;
  // In a dry run: whether a real run might never reach it.
  bool in_doubt = false;
};

// What has been canceled. Each includes the one before.
enum class Canceled { kNothing, kAllButExitTasks, kEverything };

class Scheduler {
 public:
  // `workflow` and `context` must outlive it. `report` hears of the tasks that
  // Next() never gives: those that are skipped, canceled or cannot start.
  // With a `goal`, it skips the tasks which that does not need. See goal.h.
  Scheduler(const Workflow& workflow, const RunContext& context,
            Bindings arguments, std::function<void(const TaskRecord&)> report,
            std::string goal = "");
  ~Scheduler();

  // Makes a loop fail as it opens if `forecast`, which must outlive the
  // scheduler, finds that it dooms a later task. Null turns this off.
  void UseForecast(const ArgumentForecast* forecast) { forecast_ = forecast; }

  // Nothing if the run has ended, or must wait for a call of Finish().
  std::optional<ReadyTask> Next();

  // Ends a task that Next() gave, as kSucceeded, kFailed or kCanceled.
  void Finish(TaskId id, State state, const std::string& message,
              Bindings outputs);

  // Tasks that Next() gave already are the caller's to stop and to Finish().
  void Cancel(Canceled canceled) { canceled_ = canceled; }
  bool IsCanceled(bool in_exit_task) const;

  // Set once the run has ended, which only Next() finds out.
  const std::optional<RunResult>& result() const { return result_; }

 private:
  struct Frame;

  Frame& NewFrame(Frame* parent, size_t slot, const Task* task);
  void Admit(Frame& dag, size_t slot);
  std::optional<Outcome> Obstacle(const Frame& dag, const Task& task) const;
  absl::Status Begin(Frame& frame);
  absl::Status Enter(Frame& frame);
  absl::Status RunConnector(Frame& frame);
  absl::Status OpenLoop(Frame& loop);
  absl::Status CheckLoopLength(const Frame& loop) const;
  void Iterate(Frame& loop);
  void Reconsider(Frame& loop);
  std::optional<ReadyTask> Prepare(Frame& leaf);
  void Fail(Frame& frame, const absl::Status& status);
  void Omit(Frame& frame, Outcome outcome, const std::string& reason);
  void LeaveOut(Frame& frame);
  RunResult ResultAtGoal() const;
  void End(Frame& frame, Outcome outcome);
  void Close(Frame& frame);

  const RunContext& context_;
  const Component& root_;
  std::function<void(const TaskRecord&)> report_;
  const std::string goal_;
  bool has_reached_goal_ = false;
  bool has_left_out_ = false;
  const ArgumentForecast* forecast_ = nullptr;
  Canceled canceled_ = Canceled::kNothing;
  TaskId next_id_ = 0;

  // Flat, since frames that owned their children would be freed recursively.
  std::unordered_map<TaskId, std::unique_ptr<Frame>> frames_;
  // The work left, in the order in which Next() turns to it.
  std::deque<Frame*> ended_;
  std::deque<std::pair<Frame*, size_t>> unblocked_;
  std::deque<Frame*> ready_;
  // Loops that may open an iteration: the deepest, then the oldest, first.
  std::map<std::pair<int, TaskId>, Frame*> open_loops_;

  std::optional<RunResult> result_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SCHEDULING_SCHEDULER_H_
