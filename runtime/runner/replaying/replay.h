// Starts one task of a kept run again, by itself, and leaves the store alone.
//
//   PENSTOCK_ASSIGN_OR_RETURN(Ports outputs,
//                             Replay(run, task, {.run_process = RunAndWait}));
//
// It takes the same way to its process or container as in a run. But all that
// it may write is in a scratch folder:
//
//   SCRATCH/outputs/           its outputs
//   SCRATCH/outputs.inputs/    the copies of its input artifacts
//   SCRATCH/runs/RUN/          copies of the workspace, of its checkpoint, and
//                              of the store's files that its parameters name
//
// The workspace and the checkpoint are as the run left them, so the checkpoint
// of a task that succeeded is empty. A remote input is downloaded as it is
// today. A task that finds a path of the store in another way, such as inside a
// file, can still write there.

#ifndef PENSTOCK_RUNTIME_RUNNER_REPLAYING_REPLAY_H_
#define PENSTOCK_RUNTIME_RUNNER_REPLAYING_REPLAY_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/compiler/ir/host_access.h"
#include "penstock/compiler/ir/load.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/runtime/runner/supply_options.h"

namespace penstock::runner {

struct ReplayOptions {
  // Inputs of the task that replace the kept ones, as in RunOptions.
  std::vector<std::pair<std::string, std::string>> params;
  // Words that go before the command, such as a debugger. For a container, they
  // name a program of its image.
  std::vector<std::string> under;
  // Today's pipeline, if the caller has one, with its programs. It is used only
  // if it has the run's name, and its IR only if it still has the task.
  const ir::Document* document = nullptr;
  ir::HostAccess own_access;
  // This comes before both `own_access` and what the run recorded.
  ir::HostAccess host_access;
  bool on_host = false;
  std::string engine;
  SupplyOptions supplies;
  // The folder in which the scratch folder is made.
  std::string scratch_parent = "/tmp";

  // Hears of the scratch folder, and of what the user should know before the
  // task starts.
  std::function<void(const std::string&)> on_note;
  // Runs a command with exactly these NAME=VALUE variables, and returns its
  // exit status. It is called on another thread. The new process must call
  // `prepare` between fork and exec, which returns 0 or an errno.
  std::function<absl::StatusOr<int>(const std::vector<std::string>& command,
                                    const std::vector<std::string>& variables,
                                    const std::function<int()>& prepare)>
      run_process;
};

// Returns the task's outputs, or why it failed. There is one attempt, with no
// time limit. Relative paths in `options` are relative to the working
// directory, which this then changes to that of the run.
absl::StatusOr<Ports> Replay(const RunInfo& run, const TaskRecord& task,
                             const ReplayOptions& options);

}  // namespace penstock::runner

#endif  // PENSTOCK_RUNTIME_RUNNER_REPLAYING_REPLAY_H_
