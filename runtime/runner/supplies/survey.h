// Finds, before a run starts, which objects its tasks will name.

#ifndef PENSTOCK_RUNTIME_RUNNER_SUPPLIES_SURVEY_H_
#define PENSTOCK_RUNTIME_RUNNER_SUPPLIES_SURVEY_H_

#include <string>
#include <vector>

#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

struct ForeseenNeed {
  const Task* task = nullptr;
  const Need* need = nullptr;
  // This is empty if only running can tell.
  std::string name;
};

struct Survey {
  // A setting whose name is an input that the run leaves out is not here.
  std::vector<ForeseenNeed> needs;
  // The names that tasks give to the claims that they create, or "" for one
  // that only running can tell.
  std::vector<std::string> created_claims;
};

// It follows constants and the pipeline's inputs, and enters every branch.
Survey SurveyNeeds(const Workflow& workflow, const Bindings& arguments);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SUPPLIES_SURVEY_H_
