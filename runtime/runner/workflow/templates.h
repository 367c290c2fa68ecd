// Fills in the placeholders of constants, in one pass: what it inserts is never
// read again.

#ifndef PENSTOCK_RUNTIME_RUNNER_WORKFLOW_TEMPLATES_H_
#define PENSTOCK_RUNTIME_RUNNER_WORKFLOW_TEMPLATES_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "penstock/compiler/ir/placeholder.h"
#include "penstock/runtime/runner/workflow/context.h"
#include "penstock/runtime/runner/workflow/values.h"

namespace penstock::runner::internal {

// Unique in a run.
using TaskId = uint64_t;

struct TaskIdentity {
  const RunContext& run;
  std::string_view name;
  TaskId id = 0;
};

// The text of a placeholder for the run or the task, such as
// {{$.pipeline_job_uuid}}. Any other stays as it was written.
std::string RunPlaceholderText(const ir::Placeholder& placeholder,
                               const TaskIdentity& task);

// Expands every string in `constant`. Where `find_input` gives null, the
// placeholder stays.
Json ExpandConstant(
    const Json& constant, const TaskIdentity& task,
    absl::FunctionRef<const Json*(const std::string& name)> find_input);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_WORKFLOW_TEMPLATES_H_
