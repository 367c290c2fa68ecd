// Gathers the values of a run's Metrics artifacts, under names that are the
// same from run to run.

#ifndef PENSTOCK_RUNTIME_RUNNER_PROVENANCE_METRICS_H_
#define PENSTOCK_RUNTIME_RUNNER_PROVENANCE_METRICS_H_

#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/store.h"

namespace penstock::runner::internal {

// Adds the numbers in the Metrics artifacts that `task` gave, if it has ended
// well. A name is TASK.KEY, or TASK.OUTPUT.KEY if the task gave several.
void AddMetrics(const TaskRecord& task, Metrics& metrics);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_PROVENANCE_METRICS_H_
