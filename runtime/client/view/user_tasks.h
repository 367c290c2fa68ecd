// Finds the user's tasks among the nodes of Argo's workflow, by following the
// IR that the workflow was made from.

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_USER_TASKS_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_USER_TASKS_H_

#include <vector>

#include "penstock/compiler/ir/proto/pipeline_spec.pb.h"
#include "penstock/runtime/client/client.h"
#include "penstock/runtime/client/view/argo_workflow.h"
#include "penstock/runtime/client/view/task_view.h"

namespace penstock::client::internal {

// Returns what RunView::tasks() describes.
std::vector<TaskView> UserTasks(const ml_pipelines::PipelineSpec& spec,
                                const ArgoWorkflow& workflow);

// Returns the server's own steps without those that are plainly Kubeflow's, for
// a run of which nothing else is known.
std::vector<TaskView> ServerSteps(const Run& run);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_USER_TASKS_H_
