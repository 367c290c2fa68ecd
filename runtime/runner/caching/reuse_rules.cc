#include "penstock/runtime/runner/caching/reuse_rules.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::runner::internal {
namespace {

// Whether one of `patterns` is some of the names in the task's path, with or
// without an index.
bool IsNamed(const ReadyTask& task, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const std::string whole = absl::StrCat("/", task.path, "/");
    return absl::StrContains(whole, absl::StrCat("/", pattern, "/")) ||
           absl::StrContains(whole, absl::StrCat("/", pattern, "["));
  });
}

void CheckNames(const Workflow& workflow,
                const std::vector<std::string>& patterns,
                std::string_view purpose, Mistakes& mistakes) {
  if (patterns.empty()) return;
  std::set<std::string> names;
  for (const Component& component : workflow.components) {
    for (const Task& task : component.tasks) names.insert(task.name);
  }
  for (const std::string& pattern : patterns) {
    if (names.contains(pattern)) continue;
    for (const std::string_view part : absl::StrSplit(pattern, '/')) {
      const std::string name(part.substr(0, part.find('[')));
      if (names.contains(name)) continue;
      const std::string hint = DidYouMean(name, {names.begin(), names.end()});
      mistakes.push_back(absl::StrCat("the pipeline has no task ", Quoted(name),
                                      " to ", purpose, hint.empty() ? "" : "; ",
                                      hint));
    }
  }
}

}  // namespace

void ReuseRules::Check(const Workflow& workflow, Mistakes& mistakes) const {
  CheckNames(workflow, force, "force", mistakes);
  CheckNames(workflow, reuse, "reuse", mistakes);
  CheckNames(workflow, unobserved, "leave unobserved", mistakes);
}

bool ReuseRules::IsObserved(const ReadyTask& task) const {
  return observe && !IsNamed(task, unobserved);
}

bool ReuseRules::IsForced(const ReadyTask& task) const {
  return IsNamed(task, force);
}

bool ReuseRules::IsAsked(const ReadyTask& task) const {
  return task.task->reuse_is_asked || !task.task->cache_key.empty() ||
         IsNamed(task, reuse);
}

std::optional<std::string> ReuseRules::WhyAlwaysRun(
    const ReadyTask& task) const {
  if (!IsObserved(task) && !IsNamed(task, reuse)) return "it is not observed";
  if (IsAsked(task)) return std::nullopt;
  if (task.in_exit_task) return "an exit task runs every time";
  const Component& component = *task.task->component;
  if (component.output_parameters.empty() &&
      component.output_artifacts.empty()) {
    return "a task with no outputs runs every time";
  }
  return std::nullopt;
}

std::optional<std::string> ReuseRules::WhyBarred(const ReadyTask& task) const {
  if (IsForced(task)) return "it is forced";
  if (!use_cache) return "the cache is off for this run";
  if (!task.task->cacheable && !IsNamed(task, reuse))
    return "caching is off for this task";
  return std::nullopt;
}

}  // namespace penstock::runner::internal
