// How values move into, through and out of tasks. These are pure functions;
// the scheduler says when each applies.

#ifndef PENSTOCK_RUNTIME_RUNNER_SCHEDULING_DATAFLOW_H_
#define PENSTOCK_RUNTIME_RUNNER_SCHEDULING_DATAFLOW_H_

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/workflow/templates.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// How a task, or one iteration of it, ended.
struct Outcome {
  // kSucceeded, kFailed, kCanceled or kSkipped.
  State state = State::kSucceeded;
  bool started = true;
  // In a dry run: whether a real run might skip it.
  bool undecided = false;
  // Which task failed, and why. Also set where that kept this one from running.
  std::shared_ptr<const std::string> failure;
  Bindings outputs;
};

// The inputs that `task` of `dag` passes. `siblings` is in step with
// `dag.tasks`.
absl::StatusOr<Bindings> BindInputs(const Task& task,
                                    const TaskIdentity& identity,
                                    const Component& dag,
                                    const Bindings& dag_inputs,
                                    const std::vector<Outcome>& siblings);

enum class Verdict { kFalse, kTrue, kUndecided };
absl::StatusOr<Verdict> Evaluate(const Condition& condition,
                                 const Bindings& inputs);

// A list of parameters or of artifacts, or an unknown value.
absl::StatusOr<PayloadPtr> LoopItems(const Iterator& iterator,
                                     const Bindings& inputs);

// Adds a DAG's defaults and checks its literals. Values stay as they are.
absl::Status EnterDag(const Component& dag, Bindings& inputs);

// By a remote input's URI: the path of its copy, or why there is none.
using Downloads = std::map<std::string, absl::StatusOr<std::string>>;

// Returns the path of an input on this machine, or "" if it is only remote.
std::string LocalPath(const Artifact& artifact, const Downloads& downloads);

struct LeafInputs {
  // In a dry run, an unknown parameter holds its placeholder, and an unknown
  // artifact has no URI.
  Ports ports;
  // The parameters that the task did not pass.
  std::set<std::string> defaulted;
  std::set<std::string> unknown;
  // Says which required input has no value, if one has none.
  absl::Status lack;
  // The known names of its secrets, config maps and claims, by Need::input.
  std::map<std::string, std::string> need_names;
  Downloads downloads;
};

// Adds defaults, converts to the declared types, and fails on what is missing.
absl::StatusOr<LeafInputs> EnterLeaf(const Component& leaf,
                                     const Bindings& inputs);

Bindings DagOutputs(const Component& dag, const std::vector<Outcome>& tasks);

// The outputs of a loop over `body`, from those of its iterations.
Bindings Collect(const Component& body,
                 const std::vector<Bindings>& iterations);

// Between outputs as reported and as passed on. What is
// unknown is not reported.
Bindings ToBindings(const Ports& outputs);
Ports ToPorts(const Component& component, const Bindings& outputs);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SCHEDULING_DATAFLOW_H_
