// Works out what the tasks and loops of a workflow add to labels.

#ifndef PENSTOCK_RUNTIME_RUNNER_WORKFLOW_TITLES_H_
#define PENSTOCK_RUNTIME_RUNNER_WORKFLOW_TITLES_H_

#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// Sets `role`, `title` and `is_added` of each task, and the `item_name` of each
// loop. A task that has a `title` already keeps it.
void AddTitles(Workflow& workflow);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_WORKFLOW_TITLES_H_
