// Works out, from the record of a task, what to start and with which inputs.

#ifndef PENSTOCK_RUNTIME_RUNNER_REPLAYING_KEPT_TASK_H_
#define PENSTOCK_RUNTIME_RUNNER_REPLAYING_KEPT_TASK_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/placement.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/replaying/replay.h"
#include "penstock/runtime/runner/scheduling/dataflow.h"
#include "penstock/runtime/runner/store.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

struct KeptTask {
  // It has a container.
  Component component;
  LeafInputs inputs;
  // The paths of its programs are absolute.
  PlacementRules rules;
};

// Fails if the task has no command, or the run never gave it its inputs.
absl::StatusOr<KeptTask> FindKeptTask(const RunInfo& run,
                                      const TaskRecord& record,
                                      const ReplayOptions& options);

// Fails with a line for each input whose files have been removed since the run.
absl::Status CheckKeptFiles(const Ports& inputs, const std::string& root);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_REPLAYING_KEPT_TASK_H_
