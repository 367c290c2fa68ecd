// Works out what a connector gives, in place of running its script.
// compiler/ir/connectors.h says what each does. Artifacts are handed on as they
// are, and no value has to fit into an argument of a process.

#ifndef PENSTOCK_RUNTIME_RUNNER_SCHEDULING_CONNECTORS_H_
#define PENSTOCK_RUNTIME_RUNNER_SCHEDULING_CONNECTORS_H_

#include <optional>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/workflow/context.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// Whether the task is a connector, or an importer that serves one.
inline bool IsConnector(const Task& task) {
  return task.component->connector ||
         (task.is_hidden && task.component->importer);
}

// Returns nothing if a required input has no value, as after a failure.
absl::StatusOr<std::optional<Bindings>> ConnectorOutputs(
    const Component& connector, const Bindings& inputs, const RunContext& run);

// Returns what stands for the outputs of a task that failed as it may, or of a
// step that was skipped for that. The IR lets no task of the user's read them.
Bindings Placeholders(const Component& leaf);

// Adds the parameters of Component::uri_outputs.
void AddUriOutputs(const Component& leaf, Bindings& outputs);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SCHEDULING_CONNECTORS_H_
