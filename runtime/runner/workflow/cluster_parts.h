// Takes out of a workflow what its IR has only for a cluster's sake.
// compiler/ir/connectors.h describes those parts.

#ifndef PENSTOCK_RUNTIME_RUNNER_WORKFLOW_CLUSTER_PARTS_H_
#define PENSTOCK_RUNTIME_RUNNER_WORKFLOW_CLUSTER_PARTS_H_

#include <optional>
#include <string>
#include <vector>

#include "penstock/compiler/ir/connectors.h"
#include "penstock/compiler/ir/document.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

using ContainerSpec =
    ml_pipelines::PipelineDeploymentConfig::PipelineContainerSpec;

// Returns nothing for an ordinary container.
std::optional<ir::Connector> ConnectorOf(const ContainerSpec& spec);

// Returns the command with its arguments, less the wrappers and their flags.
std::vector<std::string> LocalCommand(const ContainerSpec& spec);

// Moves the outputs that only repeat a URI to Component::uri_outputs.
void MoveUriOutputs(Component& leaf);

// Removes the inputs that only a cluster needs. `task.component` must be
// complete, here and below.
void DropClusterInputs(Task& task);

// A task that starts a process needs a path and a record, whatever its name.
void ShowContainer(Task& task);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_WORKFLOW_CLUSTER_PARTS_H_
