// How a pod of Kubeflow Pipelines 2.17 runs a container. The command really
// runs, on this machine. A folder stands for the object store.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_MODEL_LAUNCHER_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_MODEL_LAUNCHER_H_

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/tests/differential/model/store.h"

namespace penstock::differential::model {

using ContainerSpec =
    ml_pipelines::PipelineDeploymentConfig::PipelineContainerSpec;

// Returns the file for a minio:// URI, below the working directory.
std::string FileOf(const std::string& uri);

class Launcher {
 public:
  // The outputs of `execution` go to `place`, which is a URI below `run_root`.
  Launcher(const ContainerSpec& container, Execution& execution, Store& store,
           std::string run_root, std::string place, std::mt19937& random);

  // Returns the values that the task gets for its declared parameters.
  absl::StatusOr<Data> Received() const;

  // Runs the command, and records the outputs in the execution.
  absl::Status Run(bool has_retry_policy);

  const std::string& log() const { return log_; }

 private:
  Data ExecutorInput() const;
  absl::StatusOr<std::string> ThroughDriver(const std::string& word) const;
  std::string ThroughLauncher(std::string word) const;
  absl::StatusOr<std::vector<std::string>> Command() const;
  absl::Status CheckDownloads() const;
  absl::Status ReadOutputs();

  const ContainerSpec& container_;
  Execution& execution_;
  Store& store_;
  const std::string run_root_;
  const std::string place_;
  Data parameters_;
  // Go walks a map in a random order, and so does the launcher.
  std::vector<std::pair<std::string, std::string>> placeholders_;
  std::string log_;
};

}  // namespace penstock::differential::model

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_MODEL_LAUNCHER_H_
