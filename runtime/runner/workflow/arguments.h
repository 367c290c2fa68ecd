// Turns what the user typed into the inputs of the root DAG.

#ifndef PENSTOCK_RUNTIME_RUNNER_WORKFLOW_ARGUMENTS_H_
#define PENSTOCK_RUNTIME_RUNNER_WORKFLOW_ARGUMENTS_H_

#include <string>
#include <utility>
#include <vector>

#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// Returns the one of `names` that `typed` means, which may be a v1 name. It is
// null if there is none, or several.
const std::string* MatchInput(const std::string& typed,
                              const std::vector<std::string>& names);

// Adds a mistake for each input that is missing, unknown, repeated or wrong.
// Leaves defaults to the scheduler.
Bindings ParseArguments(
    const Component& root,
    const std::vector<std::pair<std::string, std::string>>& params,
    const std::string& working_directory, Mistakes& mistakes);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_WORKFLOW_ARGUMENTS_H_
