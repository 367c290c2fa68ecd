// Says which tasks may take an earlier result at all.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_REUSE_RULES_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_REUSE_RULES_H_

#include <optional>
#include <string>
#include <vector>

#include "penstock/runtime/runner/scheduling/scheduler.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// RunOptions describes the members.
struct ReuseRules {
  // Adds a mistake for each name of a task that `workflow` lacks.
  void Check(const Workflow& workflow, Mistakes& mistakes) const;

  bool IsObserved(const ReadyTask& task) const;
  bool IsForced(const ReadyTask& task) const;

  // Whether the user has said of this very task that it may be reused.
  bool IsAsked(const ReadyTask& task) const;

  // Why the task runs every time, if it does.
  std::optional<std::string> WhyAlwaysRun(const ReadyTask& task) const;

  // Why the task may not take another run's result, if it may not.
  std::optional<std::string> WhyBarred(const ReadyTask& task) const;

  bool use_cache = true;
  bool observe = true;
  std::vector<std::string> force;
  std::vector<std::string> reuse;
  std::vector<std::string> unobserved;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_REUSE_RULES_H_
