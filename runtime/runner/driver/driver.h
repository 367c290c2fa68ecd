// A run's event loop: takes tasks from the scheduler, gives them to a launcher,
// retries them, and reports each change. Whatever reads files or can block is
// done on other threads.

#ifndef PENSTOCK_RUNTIME_RUNNER_DRIVER_DRIVER_H_
#define PENSTOCK_RUNTIME_RUNNER_DRIVER_DRIVER_H_

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/runtime/runner/caching/cache.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/launching/workers.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/scheduling/resource_queue.h"
#include "penstock/runtime/runner/scheduling/scheduler.h"
#include "penstock/runtime/runner/workflow/context.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

class Driver {
 public:
  struct Options {
    int jobs = 1;
    Capacity capacity;
    std::function<absl::Time()> now;
    std::function<void(const TaskRecord&)> on_task;
    // Called before each attempt of a task, and as soon as a task has ended or
    // was found in the cache.
    std::function<void(const Launch&)> on_attempt;
    std::function<void(const Launch&)> on_end;
    // Called at most once, with why a task could not be observed.
    std::function<void(const std::string&)> on_unobserved;
    // Called once for each different sentence about a task that runs alone.
    std::function<void(const std::string&)> on_oversized;
    // Called before a wait, and at most once in each `idle_interval`. An error
    // stops the run, and fails it.
    std::function<absl::Status()> on_idle;
    absl::Duration idle_interval;
    // Null for none. Must outlive the driver.
    Cache* cache = nullptr;
    // Null for none. Must outlive the driver.
    const ArgumentForecast* forecast = nullptr;
    bool fail_fast = false;
    // If the first is true of a task, the second is called on another thread
    // before anything else is done with that task. Its error fails the task.
    std::function<bool(const ReadyTask&)> needs_supplies;
    std::function<absl::Status(ReadyTask&, Launch&)> supply;
    std::string until;
  };

  // `workflow`, `context` and `launcher` must outlive it.
  Driver(const Workflow& workflow, const RunContext& context,
         Bindings arguments, Launcher& launcher, Options options);
  ~Driver();

  // Runs the pipeline to its end. Call it once.
  RunResult Execute();

  // See Run::Cancel(). Safe from any thread and in a signal handler.
  void Cancel();

 private:
  // A task that the scheduler gave, until it is finished.
  struct Job {
    Launch launch;
    const RetryPolicy* retry = nullptr;
    bool in_exit_task = false;
    ResourceQueue::Ticket ticket = 0;
    Fingerprint fingerprint;
    Footprint footprint;
    std::function<Footprint()> rest_of_footprint;
  };

  void ApplyCancel();
  void StopCanceledJobs();
  void Halt();
  RunResult Result() const;
  std::string NewFolder(const std::string& name);
  bool StartOne();
  void Supply(ReadyTask task);
  void Dispatch(ReadyTask task);
  void Proceed(Job& job, ReadyTask task, absl::StatusOr<Ports> outputs);
  absl::StatusOr<Ports> Import(const ReadyTask& task) const;
  void Attempt(Job& job);
  void OnExit(Job& job, absl::StatusOr<Ports> outputs);
  void Finish(Job& job, absl::StatusOr<Ports> outputs);
  void TellIfUnobserved(const Job& job);
  void TellIfOversized(const Launch& launch);
  void Conclude(Job& job, const absl::Status& status);
  void Close(Job& job);
  void RemoveCheckpoint(Launch& launch);
  void InBackground(std::function<void()> work, std::function<void()> then);
  void RunContinuations();
  void Report(const TaskRecord& record);

  const RunContext& context_;
  Launcher& launcher_;
  const Options options_;
  Scheduler scheduler_;

  std::map<TaskId, Job> jobs_;
  // The jobs that wait for another attempt, by when it is due.
  std::multimap<absl::Time, TaskId> retries_;
  // The jobs that wait for room to run, and what the running ones hold.
  ResourceQueue queue_;
  // How many jobs are running an attempt, and how many the cache is working on.
  int running_ = 0;
  int in_background_ = 0;
  size_t containers_seen_ = 0;
  std::atomic<int> cancels_asked_ = 0;
  int cancels_applied_ = 0;
  // Whether a failure stopped the run, and whether its jobs have yet to hear.
  bool halted_ = false;
  bool halt_pending_ = false;
  absl::Status idle_status_;
  bool told_of_unobserved_ = false;
  std::set<std::string> told_of_oversized_;

  // What the loop does next for each piece of background work that has ended.
  std::mutex mutex_;
  std::vector<std::function<void()>> continuations_;
  // It comes last, so that its threads end first.
  Workers workers_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_DRIVER_DRIVER_H_
