// The compiler's passes, in their order. Each takes time in proportion to what
// it produces, and none recurses over the tree of groups. Those that find
// mistakes run even after an error, so that one compilation reports every
// mistake.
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

// Checks the uses of MayFail, succeeded and at_least.
void CheckTrials(PipelinePlan& plan);

// Turns expressions into constants and channels. On the way it checks that each
// is in scope, settles open outputs, and adds adapter steps.
void ResolveValues(PipelinePlan& plan);

// Passes each channel down to its readers, which then depend on its producer.
void RouteChannels(PipelinePlan& plan);

// Adds the dependencies of After and of exit tasks, and finds cycles.
void OrderSteps(PipelinePlan& plan);

// The rest steer around the defects of Kubeflow's backend. Each is in cluster/,
// in a file that names its defect. They run only on a plan without errors.

// Turns off a cluster's cache where a local run has none, and reports the
// defects that no IR avoids.
void CheckForCluster(PipelinePlan& plan);

// Skips what needs a task that has failed as it may, and drops such iterations
// from their loops. It is in trials/, and reports a use that has no meaning.
void AllowFailures(PipelinePlan& plan);

// Gives each task that ignores upstream failure its true status and defaults,
// and makes its own failure count.
void HookExitTasks(PipelinePlan& plan);

// Gets lists of artifacts into groups, and loops over them.
void CarryArtifacts(PipelinePlan& plan);

// Lets UriOf do without a download.
void TellUris(PipelinePlan& plan);

// Gets each argument's text to its task unchanged.
void ProtectText(PipelinePlan& plan);

// Keeps equal tasks from sharing a cached artifact.
void SeparateResults(PipelinePlan& plan);

// Lets the results of branches be merged whatever their groups' states are.
void MergeBranches(PipelinePlan& plan);

// Lets an empty loop be collected, and any loop run under kfp.local.
void WrapLoops(PipelinePlan& plan);

// Gets an optional input that is absent into groups.
void PassAbsentValues(PipelinePlan& plan);

// Lets a task download a list that is cached in part.
void OpenBucket(PipelinePlan& plan);

// Gives the added steps the pipeline's security context and pull secrets.
void SharePodSettings(PipelinePlan& plan);

struct NamedPass {
  // The name of the function, which dumps and tests use.
  std::string_view name;
  void (*run)(PipelinePlan& plan);
  // Whether it adds steps that only a cluster needs.
  bool adds_connectors = false;
};

// Returns all the passes, in the order in which they run.
std::span<const NamedPass> Passes();

using PassObserver = std::function<void(const NamedPass& pass)>;

// Runs all the passes, and after each calls `after_pass` if there is one.
void RunPasses(PipelinePlan& plan, const PassObserver& after_pass = {});

// Runs those that leave the steps as the user wrote them.
void RunPassesWithoutConnectors(PipelinePlan& plan);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PASSES_PASSES_H_
