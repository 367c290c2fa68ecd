// What can be told of a container from its command.

#ifndef PENSTOCK_COMPILER_PLAN_COMMANDS_H_
#define PENSTOCK_COMPILER_PLAN_COMMANDS_H_

#include <optional>
#include <string_view>

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

// Whether `path` names sh or bash.
bool IsShell(std::string_view path);
bool StartsWithShell(const Container& container);

// Whether the image of the container task `step` is sure to have `sh`, so that
// its command can be wrapped in a script.
bool HasShell(const PipelinePlan& plan, const PlanStep& step);

// Whether it is a component of the Python SDK, whose image has sh and python3.
bool IsPythonComponent(const Container& container);

// Whether the command gets the executor input, which is JSON.
bool ReadsExecutorInput(const Container& container);

// Whether an argument may hold both an input's value and an output's place. A
// cluster fills in such an argument and that value's own placeholders in no
// fixed order.
bool JoinsInputToOutput(const Container& container);

// Returns the policy by which `step` must retry inside its pod, because the
// cluster retries no failure. It is the step's own, or that of a group.
std::optional<RetryPolicy> RetryInPod(const PipelinePlan& plan,
                                      const PlanStep& step);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_PLAN_COMMANDS_H_
