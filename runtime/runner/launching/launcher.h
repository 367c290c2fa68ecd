// What runs the attempts of container tasks, for the driver.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_LAUNCHER_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_LAUNCHER_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/workflow/templates.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// A task with every placeholder filled in.
struct Launch {
  TaskId id = 0;
  const Component* component = nullptr;
  // Its command, inputs and log, and the number of this attempt.
  TaskRecord record;
  std::string image;
  // Kubernetes quantities. Empty for no limit.
  std::string cpu_limit;
  std::string memory_limit;
  // On top of the launcher's own.
  std::map<std::string, std::string> environment;
  // Where its outputs go. The launcher creates it if it needs it.
  std::string folder;
};

struct Exit {
  TaskId id = 0;
  // The task's outputs, or why the attempt failed.
  absl::StatusOr<Ports> outputs;
};

// Used from one thread, except for Wake().
class Launcher {
 public:
  virtual ~Launcher() = default;

  // Adds a mistake for each task of `workflow` that it could never start.
  virtual void Check(const Workflow& workflow, Mistakes& mistakes) const = 0;

  // What identifies the program of `launch` in a cache key: "binary:" and the
  // hash of a C++ component's content, "image:" and the digest of a container's
  // image, or "host:" and the hash and path of the program that a command
  // starts on this machine. Each binary and image is examined once. An error
  // means that no result may be reused, as when a dry run meets an image that
  // is not here yet.
  virtual absl::StatusOr<std::string> ProgramDigest(const Launch& /*launch*/) {
    return absl::UnimplementedError("its program cannot be identified");
  }

  // Starts an attempt. On success Wait() gives its Exit in time, and `launch`
  // stays valid until then.
  virtual absl::Status Start(const Launch& launch) = 0;

  // Asks an attempt to end. Asking twice ends it by force.
  virtual void Stop(TaskId id) = 0;

  // Blocks until an attempt ends, `timeout` passes or Wake() is called. May
  // return early.
  virtual std::vector<Exit> Wait(absl::Duration timeout) = 0;

  // Ends the current Wait(), or else the next. Safe in a signal handler.
  virtual void Wake() = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_LAUNCHER_H_
