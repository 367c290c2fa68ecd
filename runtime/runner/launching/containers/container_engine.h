// The command lines of Podman and Docker. It knows nothing of pipelines.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_CONTAINER_ENGINE_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_CONTAINER_ENGINE_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace penstock::runner::internal {

struct Mount {
  std::string source;
  bool writable = false;
};

struct ContainerSpec {
  std::string name;
  std::string image;
  // Whether `command` replaces the image's entrypoint, or follows it.
  bool replaces_entrypoint = true;
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;
  // By their path in the container.
  std::map<std::string, Mount> mounts;
  std::optional<double> cores;
  std::optional<double> memory_bytes;
};

class ContainerEngine {
 public:
  using OutputOf = std::function<absl::StatusOr<std::string>(
      std::vector<std::string>, absl::Duration)>;

  // `choice` is a program or "none". If it is empty, $PENSTOCK_ENGINE decides,
  // or else the first of podman and docker that works. The error says what was
  // wrong with each.
  static absl::StatusOr<ContainerEngine> Find(std::string choice,
                                              OutputOf output_of);

  const std::string& program() const { return program_; }

  // The digest of an image that is on this machine. It also names the image.
  absl::StatusOr<std::string> ImageId(const std::string& image) const;

  std::vector<std::string> PullCommand(const std::string& image) const;
  // Lasts as long as the container, has its output and exit status, and then
  // removes it.
  std::vector<std::string> RunCommand(const ContainerSpec& spec) const;
  // Kills and removes a container, and succeeds if there is none.
  std::vector<std::string> RemoveCommand(const std::string& name) const;

 private:
  ContainerEngine() = default;

  OutputOf output_of_;
  std::string program_;
  bool is_podman_ = false;
  bool is_rootless_ = false;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_CONTAINER_ENGINE_H_
