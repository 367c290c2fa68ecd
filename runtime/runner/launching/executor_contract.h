// Kubeflow's contract with a task: how its command learns of its inputs and
// outputs, and how its outputs are read back.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_EXECUTOR_CONTRACT_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_EXECUTOR_CONTRACT_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/scheduling/dataflow.h"
#include "penstock/runtime/runner/workflow/templates.h"

namespace penstock::runner::internal {

// Sets the command, image and limits of a launch that has its component and
// its folder. Touches no file. Fails with FailedPrecondition if an input has no
// value or is not on this machine.
absl::Status ExpandCommand(const TaskIdentity& task, const LeafInputs& inputs,
                           Launch& launch);

// If the ExecutorInput in the `command` of a C++ component is too long for an
// argument, moves it to a file in the task's folder. Returns the path of that
// file, which the caller removes after the attempt, or an empty string.
absl::StatusOr<std::string> MoveLongInputToFile(
    const Launch& launch, std::vector<std::string>& command);

// The output artifacts as the task is told of them.
Ports PlannedOutputs(const Launch& launch);

// Gives an attempt an empty folder, unless it has nothing to put there.
absl::Status PrepareFolder(const Launch& launch);

// The outputs of an attempt that exited with status 0.
absl::StatusOr<Ports> ReadOutputs(const Launch& launch);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_EXECUTOR_CONTRACT_H_
