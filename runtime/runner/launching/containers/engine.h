// The command lines of Podman and Docker. It knows nothing of pipelines.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_ENGINE_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_ENGINE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/containers/mounts.h"
#include "penstock/runtime/runner/launching/environment.h"
#include "penstock/runtime/runner/launching/keepers.h"
#include "penstock/runtime/runner/launching/stopper.h"

namespace penstock::runner::internal {

struct ContainerSpec {
  std::string name;
  // The id of its run, with which it is labelled.
  std::string run;
  std::string image;
  // Whether `command` replaces the image's entrypoint, or follows it.
  bool replaces_entrypoint = true;
  std::vector<std::string> command;
  Variables environment;
  Mounts mounts;
  std::optional<double> cores;
  std::optional<double> memory_bytes;
  // These are NVIDIA devices, by number or by UUID.
  std::vector<std::string> gpus;
  // Whether it gets the standard input, and the terminal if there is one.
  bool is_in_foreground = false;
};

// Immutable. Its methods block.
class ContainerEngine {
 public:
  // `choice` is a program or "none". If it is empty, $PENSTOCK_ENGINE decides,
  // or else the first of podman and docker that works. The error says what was
  // wrong with each. The other arguments must outlive the result.
  static absl::StatusOr<ContainerEngine> Find(std::string choice,
                                              const Environment& environment,
                                              Keepers& keepers);

  const std::string& program() const { return program_; }

  // Returns the digest of an image that is on this machine, which also names
  // it.
  absl::StatusOr<std::string> ImageId(const std::string& image,
                                      Stopper& stop) const;
  absl::Status Pull(const std::string& image, Stopper& stop) const;

  // Returns a process that creates, runs and removes a container, and has its
  // output and exit status. `scratch` is a private folder. If the container's
  // network can be watched, the process writes its counters to `counters`.
  absl::StatusOr<ProcessSpec> ProcessFor(const ContainerSpec& container,
                                         const std::string& scratch,
                                         const std::string& counters) const;

  // These kill and remove containers, and succeed if there are none.
  absl::Status Remove(const std::string& name) const;
  absl::Status RemoveAllOf(const std::string& run) const;

 private:
  ContainerEngine(const Environment& environment, Keepers& keepers)
      : environment_(&environment), keepers_(&keepers) {}

  absl::StatusOr<std::string> Ask(std::vector<std::string> arguments,
                                  Stopper& stop) const;
  std::vector<std::string> RemoveCommand(const std::string& name) const;
  std::vector<std::string> CreateOptions(const ContainerSpec& container) const;

  const Environment* environment_;
  Keepers* keepers_;
  std::string program_;
  bool is_podman_ = false;
  bool is_remote_ = false;
  bool is_rootless_ = false;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_ENGINE_H_
