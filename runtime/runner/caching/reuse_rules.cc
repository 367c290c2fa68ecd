#include "penstock/runtime/runner/caching/reuse_rules.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/sdk/base/quoting.h"

namespace penstock::runner::internal {
namespace {

bool IsNamed(const ReadyTask& task, const std::vector<std::string>& patterns) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return Selects(pattern, task.path, task.label);
  });
}

void CheckNames(const Workflow& workflow,
                const std::vector<std::string>& patterns,
                std::string_view purpose, Mistakes& mistakes) {
  if (patterns.empty()) return;
  std::set<std::string> names;
  for (const Component& component : workflow.components) {
    for (const Task& task : component.tasks)
      names.insert({task.name, task.title});
  }
  for (const std::string& pattern : patterns) {
    if (names.contains(pattern)) continue;
    // The items of a label come last, and may have slashes of their own.
    const std::string_view start =
        std::string_view(pattern).substr(0, pattern.find('='));
    for (const std::string_view part : absl::StrSplit(start, '/')) {
      const std::string name(part.substr(0, part.find('[')));
      if (names.contains(name) || part.starts_with('[')) continue;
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
