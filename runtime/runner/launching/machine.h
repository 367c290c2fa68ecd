// Finds out what this machine offers to the tasks of a run.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_MACHINE_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_MACHINE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/scheduling/resources.h"

namespace penstock::runner::internal {

// What the user has chosen. RunOptions describes the members.
struct CapacityChoice {
  double cpus = 0;
  int64_t memory_bytes = 0;
  std::optional<std::vector<std::string>> gpus;
};

// Fills in what `choice` leaves open from this process's affinity, its cgroups,
// the machine's memory, $CUDA_VISIBLE_DEVICES and NVIDIA's device files. A test
// gives in `root` a folder that stands for "/".
absl::StatusOr<Capacity> FindCapacity(const CapacityChoice& choice,
                                      const std::string& root = "");

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_MACHINE_H_
