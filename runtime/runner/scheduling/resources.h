// What a task asks of the machine, and what the machine has.

#ifndef PENSTOCK_RUNTIME_RUNNER_SCHEDULING_RESOURCES_H_
#define PENSTOCK_RUNTIME_RUNNER_SCHEDULING_RESOURCES_H_

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace penstock::runner::internal {

// What all running tasks may ask for together.
struct Capacity {
  size_t gpu_count() const { return gpus ? gpus->size() : 0; }

  double cpus = std::numeric_limits<double>::infinity();
  double memory_bytes = std::numeric_limits<double>::infinity();
  // The devices, as CUDA names them. It has no value if nothing is known of any
  // GPU, and then none is hidden from tasks.
  std::optional<std::vector<std::string>> gpus;
};

// A task's settings, with its inputs filled in. Each is empty if it is not set.
struct ResourceSettings {
  std::string cpu_request;
  std::string cpu_limit;
  std::string memory_request;
  std::string memory_limit;
  std::string accelerator_type;
  std::string accelerator_count;
};

// A member is 0 or empty if the task does not ask for that.
struct ResourceRequest {
  double cpus = 0;
  double memory_bytes = 0;
  size_t gpus = 0;
  // The type of an accelerator that is no GPU, such as "google.com/tpu".
  std::string other_accelerator;
};

// As in Kubernetes, a limit stands in for a request that is not set.
absl::StatusOr<ResourceRequest> ParseRequest(const ResourceSettings& settings);

// Returns what `request` has too much of, such as "8 CPUs (the run has 2)". The
// result is empty if it fits.
std::string DescribeExcess(const ResourceRequest& request,
                           const Capacity& capacity);

// Returns one for each CPU, or for each GPU if there are more of those.
int DefaultJobs(const Capacity& capacity);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SCHEDULING_RESOURCES_H_
