// The compiler's passes, in their order. Each takes time in proportion to what
// it produces, and none recurses over the tree of groups. All run even after an
// error, so that one compilation reports every mistake.
//
// To add a pass, give it a file and a test of its own, declare it here, and put
// it into the list in passes.cc.

#ifndef PENSTOCK_COMPILER_PASSES_PASSES_H_
#define PENSTOCK_COMPILER_PASSES_PASSES_H_

#include <functional>
#include <span>
#include <string_view>

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Turns the mistakes that were found while recording into diagnostics.
void ReportRecordedMistakes(PipelinePlan& plan);

// Makes the tree of steps, and gives each its name and its settings.
void BuildScopes(PipelinePlan& plan);

// Checks the pipeline's name, inputs, outputs and configuration.
void CheckInterface(PipelinePlan& plan);

// Checks each task's arguments against its component.
void CheckArguments(PipelinePlan& plan);

// Checks that settings are well-formed and fit their steps.
void CheckSettings(PipelinePlan& plan);

// Checks Kubernetes settings, the tasks for volume claims, and the workspace.
void CheckKubernetes(PipelinePlan& plan);

// Turns expressions into constants and channels. On the way it checks that each
// is in scope, settles open outputs, and adds adapter steps.
void ResolveValues(PipelinePlan& plan);

// Passes each channel down to its readers, which then depend on its producer.
void RouteChannels(PipelinePlan& plan);

// Adds the dependencies of After and of exit tasks, and finds cycles.
void OrderSteps(PipelinePlan& plan);

// Steers around the Kubeflow backend's defects, and reports those that remain.
void FitToCluster(PipelinePlan& plan);

struct NamedPass {
  // The name of the function, which dumps and tests use.
  std::string_view name;
  void (*run)(PipelinePlan& plan);
};

// Returns all the passes, in the order in which they run.
std::span<const NamedPass> Passes();

using PassObserver = std::function<void(const NamedPass& pass)>;

// Runs all the passes, and after each calls `after_pass` if there is one.
void RunPasses(PipelinePlan& plan, const PassObserver& after_pass = {});

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_PASSES_H_
