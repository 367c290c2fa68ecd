// Runs tasks in their images, with Podman or Docker.
//
// A container is named penstock-RUN-... and labelled penstock.run=RUN. It runs
// as the user, so that its outputs are the user's; with a rootless engine that
// is the container's root. SELinux labelling is off for it, since the
// alternative is to relabel the user's files. Its memory limit allows no swap,
// and its CPU limit is kept between 0.01 and the number of processors. No value
// of a variable appears in the process list.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_CONTAINERS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_CONTAINERS_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/environment.h"
#include "penstock/runtime/runner/launching/keepers.h"
#include "penstock/runtime/runner/launching/launch.h"
#include "penstock/runtime/runner/observing/footprint.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// Thread-safe. Its methods block, so the event loop does not call them.
class Containers {
 public:
  // `engine` is a program or "none". If it is empty, $PENSTOCK_ENGINE decides,
  // or else the first of podman and docker that works. The other arguments must
  // outlive this object.
  Containers(std::string engine, const RunContext& run,
             const Environment& environment, Keepers& keepers);
  ~Containers();

  // Looks for the engine, once. The error says why there is none.
  absl::Status FindEngine();

  // Removes the containers that an earlier start of this run left, and the
  // links that they made. A resumed run calls it before any task starts.
  absl::Status RemoveLeftovers();

  // Returns the ID of an image, which stays the same for the whole run. Pulls
  // the image if it is missing, unless this is a dry run.
  absl::StatusOr<std::string> ImageId(const std::string& image, Stopper& stop);

  // Runs one attempt, whose folder has been prepared, and returns its outputs.
  // By then the container is gone. It sets `network` or `unobserved` in
  // `footprint`, unless the container is known to have used no network.
  absl::StatusOr<Ports> Run(const Launch& launch, Footprint& footprint);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_CONTAINERS_H_
