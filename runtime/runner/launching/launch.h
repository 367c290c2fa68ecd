// A task that is ready to start.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_LAUNCH_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_LAUNCH_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/runner/launching/checkpoint_folder.h"
#include "penstock/runtime/runner/launching/stopper.h"
#include "penstock/runtime/runner/launching/supplied.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/scheduling/resources.h"
#include "penstock/runtime/runner/workflow/templates.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

struct ProcessSpec;

// A task with every placeholder filled in.
struct Launch {
  // The file for the output of its attempts.
  std::string log() const { return folder + ".log"; }

  TaskId id = 0;
  // Unlike `id`, this is the same when the run is resumed.
  TaskId identity = 0;
  const Component* component = nullptr;
  // Its command, inputs and log, and the number of this attempt.
  TaskRecord record;
  // The file that its first word names on this machine, once that is known.
  std::string program_file;
  std::string image;
  // Kubernetes quantities. Empty for no limit.
  std::string cpu_limit;
  std::string memory_limit;
  ResourceRequest request;
  // The only GPUs that this attempt may see. With no value, none is hidden.
  std::optional<std::vector<std::string>> gpus;
  // Each attempt adds to this. Only its own thread may look while it runs.
  mutable Usage usage;
  // Its own variables, which go on top of those that it inherits.
  std::map<std::string, std::string> environment;
  Supplied supplied;
  // Where its outputs go. The launcher creates it if it needs it.
  std::string folder;
  // This is null unless it has a checkpoint.
  std::unique_ptr<CheckpointFolder> checkpoint;
  // Whether its processes are observed.
  bool is_observed = true;
  // Whether its result will be kept, and so needs a footprint.
  bool may_be_reused = false;
  // Whether a failed attempt may be followed by another.
  bool may_be_retried = false;
  // If this is set, it starts the task's process in place of a keeper, and with
  // the user's terminal in place of a log.
  std::function<absl::Status(const ProcessSpec&)> run_in_foreground;
  // Whatever works on the task gives up when this is requested.
  mutable Stopper stop;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_LAUNCH_H_
