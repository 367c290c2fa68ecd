// The compiler's passes, in their order. Each takes time in proportion to what
// it produces, and none recurses over the tree of groups. All run even after an
// error, so that one compilation reports every mistake.

#ifndef PENSTOCK_COMPILER_PASSES_PASSES_H_
#define PENSTOCK_COMPILER_PASSES_PASSES_H_

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Makes the tree of steps, and gives each its name and its settings.
void BuildScopes(Plan& plan);

// Checks the pipeline's name, inputs, outputs and configuration.
void CheckInterface(Plan& plan);

// Checks each task's arguments against its component.
void CheckArguments(Plan& plan);

// Checks that settings are well-formed and fit their steps.
void CheckSettings(Plan& plan);

// Checks Kubernetes settings, the tasks for volume claims, and the workspace.
void CheckKubernetes(Plan& plan);

// Turns expressions into constants and channels. On the way it checks that each
// is in scope, settles open outputs, and adds adapter steps.
void ResolveValues(Plan& plan);

// Passes each channel down to its readers, which then depend on its producer.
void RouteChannels(Plan& plan);

// Adds the dependencies of After and of exit tasks, and finds cycles.
void OrderSteps(Plan& plan);

// Steers around the Kubeflow backend's defects, and reports those that remain.
void FitToCluster(Plan& plan);

// Runs them all.
void RunPasses(Plan& plan);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_PASSES_H_
