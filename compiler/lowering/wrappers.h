// Changes to a container's command that only a cluster needs. ir/connectors.h
// has the form by which the local runner knows a wrapper, and leaves it out.

#ifndef PENSTOCK_COMPILER_LOWERING_WRAPPERS_H_
#define PENSTOCK_COMPILER_LOWERING_WRAPPERS_H_

#include <set>
#include <string>

#include "penstock/compiler/lowering/component_table.h"
#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Makes the task give the URI of each of its output artifacts `keys`. Unless it
// is a C++ component, its image must have a shell.
void WriteUris(const std::set<std::string>& keys, Leaf& leaf);
// The same for a Python component, which may choose other URIs.
void WriteChosenUris(const std::set<std::string>& keys, Leaf& leaf);

// Makes the first pod of a task repeat the command, as `retry` says. A pod that
// the cluster starts in place of a lost one makes a single attempt, so that the
// two kinds of retry never multiply. The same holds here for the image.
void RetryCommand(const RetryPolicy& retry, Leaf& leaf);

// Makes the command fail if an output parameter is missing or has a value that
// a pipeline cannot carry, such as NaN. A C++ component does so by itself. With
// `may_respond`, the values may also be in an ExecutorOutput.
void CheckOutputs(bool may_respond, Leaf& leaf);

// Makes the task succeed whatever its command does, and say how that ended in
// ir::kSucceededOutput. After a failure, the other outputs are placeholders.
void CatchFailure(Leaf& leaf);

// Empties the input ir::kBucketInput in the executor input, since a Python
// component fails on an artifact that it does not declare.
void HideBucket(Leaf& leaf);

// Hides the text of the command from Argo and Kubernetes, behind placeholders.
// Returns the inputs that those name, which each task must pass.
Dict EscapeCommand(Leaf& leaf);

// Hides Argo's tags in the descriptions of the ports, by a space.
void EscapeInterface(ml_pipelines::ComponentSpec& component);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_WRAPPERS_H_
