// The values that a pipeline's inputs have in one run.

#ifndef PENSTOCK_RUNTIME_RUNNER_PROVENANCE_INPUTS_H_
#define PENSTOCK_RUNTIME_RUNNER_PROVENANCE_INPUTS_H_

#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// Returns `arguments`, and the default of each input that they leave out.
Ports InputValues(const Component& root, const Bindings& arguments);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_PROVENANCE_INPUTS_H_
