// Decides which tasks a run needs if it is to stop after one of them.
//
// A goal needs the tasks before it in its DAG, and those before each group
// around it. In `a -> loop{b -> c -> d} -> e`, the goal `c` needs all of `a`, a
// part of the loop, and in each iteration all of `b` and `c`.

#ifndef PENSTOCK_RUNTIME_RUNNER_SCHEDULING_GOAL_H_
#define PENSTOCK_RUNTIME_RUNNER_SCHEDULING_GOAL_H_

#include <cstdint>
#include <string>
#include <vector>

#include "penstock/runtime/runner/scheduling/item_labels.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// How much of a task or a group must run.
enum class Portion : uint8_t {
  kNone,
  kPart,  // It is a group that may hold the goal.
  kAll,
};

// Returns the portion of each task in the instance of `dag` that has this path
// and label. `goal` names tasks or groups, as for Selects().
std::vector<Portion> PortionsFor(const std::string& goal, const Component& dag,
                                 const std::string& path,
                                 const LabelParts& label);

// Adds a mistake if `goal` can name no task of the workflow. An empty one
// stands for the whole pipeline.
void CheckGoal(const std::string& goal, const Workflow& workflow,
               Mistakes& mistakes);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SCHEDULING_GOAL_H_
