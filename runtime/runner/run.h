// Runs IR on this machine. It installs no signal handlers and prints nothing.
//
//   auto run = Run::Start(compiled.document(),
//                         {.params = {{"rate", "0.1"}},
//                          .host_access = compiled.host_access()});
//   if (!run.ok()) return run.status();
//   const RunResult& result = (*run)->Wait();
//
// The document comes from penstock::Compile(), or from ir::LoadDocument().

#ifndef PENSTOCK_RUNTIME_RUNNER_RUN_H_
#define PENSTOCK_RUNTIME_RUNNER_RUN_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/load.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/supply_options.h"

namespace penstock::runner {

struct RunOptions {
  // The pipeline's inputs by name, as text that is parsed by their type.
  std::vector<std::pair<std::string, std::string>> params;
  // Keeps the store, and a folder for each run under `root`/runs.
  std::string root = ".penstock";
  // The most tasks that run at once. 0 means one for each CPU, or for each GPU
  // if there are more of those. There are fewer if this process lacks the file
  // descriptors.
  int jobs = 0;
  // What running tasks may request together. For 0 or no value, that is what
  // this machine and its cgroup allow. GPUs are named as CUDA names them.
  double cpus = 0;
  int64_t memory_bytes = 0;
  std::optional<std::vector<std::string>> gpus;
  // Starts and writes nothing, and reports tasks as kPlanned. It lists a loop
  // of unknown length once, and every branch that it cannot decide. What would
  // fail in such a branch gets a message, and does not fail the run.
  bool dry_run = false;
  // Carries on this run, named as for Store::FindRun(), in place of starting a
  // new one. It keeps its id and its inputs, except those in `params`.
  std::string resume;
  // Whether tasks may take the results of other runs.
  bool use_cache = true;
  // Tasks or groups, by name or path, that run whatever result they have.
  std::vector<std::string> force;
  // Tasks or groups that may be reused although they use the network, have no
  // outputs, are exit tasks or are not observed.
  std::vector<std::string> reuse;
  // Whether to observe what tasks touch, and the tasks or groups that are left
  // out. A task that is not observed gets copies of its inputs, and is not
  // reused.
  bool observe = true;
  std::vector<std::string> unobserved;
  // If set, tasks inherit only these variables of this process.
  std::optional<std::vector<std::string>> only_variables;
  // Whether the first failure stops all tasks but exit tasks.
  bool fail_fast = false;
  // If set, only this task or group runs, with the tasks that it needs. If that
  // leaves some out, the run ends as kStopped, and can be resumed. Exit tasks
  // are left out too. The run fails if the task is never reached.
  std::string until;
  ir::HostAccess host_access;
  // Lets every command run on this machine, not only those of `host_access`.
  bool on_host = false;
  // Runs in its image even what `host_access` lets run as a process.
  bool in_images = false;
  // The program that runs containers, or "none". By default $PENSTOCK_ENGINE,
  // or else the first of podman and docker that works.
  std::string engine;
  SupplyOptions supplies;
  // Called by Start(), before any task, with a sentence for each setting of
  // the IR that has no effect on this machine.
  std::function<void(const std::string&)> on_ignored_setting;
  // Called at most once, on the run's own thread, with a sentence about the
  // first task that could not be observed.
  std::function<void(const std::string&)> on_unobserved;
  // Called on the run's own thread with a sentence about each task that asks
  // for more than there is. For a loop it is not repeated.
  std::function<void(const std::string&)> on_oversized;
  // Called on the run's own thread whenever a task changes state, possibly
  // before Start() returns. The run waits for it.
  std::function<void(const TaskRecord&)> on_task;
  // Called on the run's own thread: with the folder of each TensorBoard of the
  // pipeline, once that exists, and with a sentence about each task whose logs
  // could not be put there.
  std::function<void(const std::string&)> on_board;
  std::function<void(const std::string&)> on_board_failure;
};

// One run, on a thread of its own. All methods are thread-safe. The process
// must not ignore SIGCHLD or reap children that it did not start.
class Run {
 public:
  // Fails, having started and written nothing, if the IR is invalid, an input
  // is wrong or a command may not run here; the message has a line for each
  // mistake. Keeps no reference to `document`. Relative paths are relative to
  // the working directory, which tasks inherit.
  static absl::StatusOr<std::unique_ptr<Run>> Start(
      const ir::Document& document, RunOptions options);

  // Stops whatever still runs, exit tasks too, and waits for it.
  ~Run();

  const std::string& id() const;
  // Absolute paths, which a dry run does not create.
  const std::string& ir_file() const;
  const std::string& tasks_folder() const;

  // The first call stops all tasks but exit tasks, which still run. A second
  // stops those too. Returns at once, and is safe in a signal handler.
  void Cancel();

  // Whether the run ended within `timeout`.
  bool WaitFor(absl::Duration timeout) const;
  // The result is valid while this object lives. By now the store has it.
  const RunResult& Wait() const;

 private:
  struct Parts;
  explicit Run(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace penstock::runner

#endif  // PENSTOCK_RUNTIME_RUNNER_RUN_H_
