// What runs the attempts of container tasks, for the driver.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_LAUNCHER_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_LAUNCHER_H_

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/runtime/runner/launching/environment.h"
#include "penstock/runtime/runner/launching/launch.h"
#include "penstock/runtime/runner/observing/footprint.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// What decides a task's result, besides its inputs and what it is seen to use.
struct Provenance {
  // This is the digest of its program, or the ID of its image.
  std::string program;
  // These are its own variables, and those that it inherits.
  std::shared_ptr<const VariableDigests> variables;
  // This is Supplied::key_parts.
  std::map<std::string, std::string> supplied;
};

struct Exit {
  TaskId id = 0;
  // The task's outputs, or why the attempt failed.
  absl::StatusOr<Ports> outputs;
  Footprint footprint;
  // If it is set, it gives the rest of the footprint. That reads files, so it
  // is left until another task can have the job's place.
  std::function<Footprint()> rest_of_footprint;
};

// Used from one thread, except for Identify(), Anticipate() and Wake().
class Launcher {
 public:
  virtual ~Launcher() = default;

  // Adds a mistake for each task of `workflow` that it could never start.
  virtual void Prepare(const Workflow& /*workflow*/, Mistakes& /*mistakes*/) {}

  // Removes what the tasks of an earlier start of this run left behind.
  virtual absl::Status RemoveLeftovers() { return absl::OkStatus(); }

  // It can take long, since it reads a program or pulls an image. An error
  // means that no result may be reused, as when a dry run meets an image that
  // is not here yet.
  virtual absl::StatusOr<Provenance> Identify(Launch& /*launch*/) {
    return absl::UnimplementedError("its program cannot be identified");
  }

  // Does ahead of time some of what the first attempt would have to do, so that
  // no processor is idle between two tasks.
  virtual void Anticipate(const Launch& /*launch*/) {}

  // Starts an attempt, which heeds `launch.stop`. On success Wait() gives its
  // Exit in time, and `launch` stays valid until then.
  virtual absl::Status Start(const Launch& launch) = 0;

  // Blocks until an attempt ends, `timeout` passes or Wake() is called. May
  // return early.
  virtual std::vector<Exit> Wait(absl::Duration timeout) = 0;

  // Kills the processes that tasks left behind. Call it when no attempt is
  // running.
  virtual void EndSurvivors() {}

  // Ends the current Wait(), or else the next. Safe in a signal handler.
  virtual void Wake() = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_LAUNCHER_H_
