// Fills in a component's command for one task. Whatever the task's arguments
// decide is decided here, since a cluster expands no Concat and few IfPresents.

#ifndef PENSTOCK_COMPILER_LOWERING_COMMAND_H_
#define PENSTOCK_COMPILER_LOWERING_COMMAND_H_

#include <string>
#include <vector>

#include "penstock/compiler/plan/plan.h"

namespace penstock::internal {

struct Command {
  std::vector<std::string> command;
  std::vector<std::string> args;
};

// `step` must be a container task.
Command BuildCommand(const PipelinePlan& plan, StepId step);

// Returns a text that is cheaper to make than the command. Two tasks with the
// same component, settings and signature have the same command.
std::string CommandSignature(const PipelinePlan& plan, StepId step);

// Whether the task gets the input as a file, or would if it got it.
bool TakesFile(const PipelinePlan& plan, const PlanStep& step,
               const Port& input);

}  // namespace penstock::internal

#endif  // PENSTOCK_COMPILER_LOWERING_COMMAND_H_
