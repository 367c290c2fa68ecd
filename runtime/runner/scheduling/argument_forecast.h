// Finds, before the work is done, a task whose command cannot start because an
// argument will be longer than Linux allows.
//
// The forecast walks the pipeline with the values that are known, and gives
// each output that is not known the shortest text that it could have. Say a
// loop has 5,000 items, and each iteration writes an artifact whose description
// takes at least 150 bytes. A command that gets the collected list then has an
// argument of at least 750,000 bytes, whatever the tasks do. A task that might
// be skipped adds nothing to a list, and is never found at fault, so whatever
// could fit passes.

#ifndef PENSTOCK_RUNTIME_RUNNER_SCHEDULING_ARGUMENT_FORECAST_H_
#define PENSTOCK_RUNTIME_RUNNER_SCHEDULING_ARGUMENT_FORECAST_H_

#include <cstddef>
#include <functional>
#include <set>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/runner/scheduling/dataflow.h"
#include "penstock/runtime/runner/workflow/context.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// The longest argument that a program can get, without its closing NUL.
size_t MaxArgumentBytes();

// A DAG that is running, as the scheduler knows it.
struct OpenDag {
  const Component& dag;
  const Bindings& inputs;
  // For each task: whether it has ended, and if so, how.
  const std::vector<bool>& has_ended;
  const std::vector<Outcome>& outcomes;
  // The task that is, or that holds, the loop in question.
  size_t slot;
};

class ArgumentForecast {
 public:
  // `workflow` must outlive it. `is_local_program` tells the C++ components
  // that run as processes, which can get their inputs in a file.
  ArgumentForecast(
      const Workflow& workflow, RunContext context,
      const std::function<bool(const Container&)>& is_local_program);

  // Fails if the pipeline's inputs and constants doom a task.
  absl::Status CheckRun(const Bindings& arguments) const;

  // Fails if a loop that is about to open dooms a task after it. `around` has
  // the DAGs that hold the loop, the innermost first.
  absl::Status CheckLoop(const std::vector<OpenDag>& around,
                         size_t item_count) const;

  // Whether any command of the pipeline could get too long.
  bool has_work() const { return !limited_.empty(); }

 private:
  class Walk;

  const Component& root_;
  RunContext context_;
  std::set<const Component*> local_programs_;
  // The containers whose arguments are subject to the limit.
  std::set<const Component*> limited_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SCHEDULING_ARGUMENT_FORECAST_H_
