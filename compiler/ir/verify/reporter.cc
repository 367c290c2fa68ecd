#include "penstock/compiler/ir/verify/reporter.h"

#include <algorithm>

namespace penstock::ir::internal {
namespace {

std::vector<std::string> Steps(const Path& path) {
  std::vector<std::string> steps;
  for (const Path::Step& step : path.steps) {
    steps.push_back(
        std::visit([](auto value) { return absl::StrCat(value); }, step));
  }
  return steps;
}

std::string Subject(const Path& path) {
  std::vector<std::string> steps = Steps(path);
  steps.resize(5);
  if (steps[0] == "root" && steps[2] == "tasks" && path.steps.size() > 3) {
    return absl::StrCat("task ", Quoted(steps[3]), ": ");
  }
  if (steps[0] == "components" && path.steps.size() > 1) {
    return steps[3] == "tasks" && path.steps.size() > 4
               ? absl::StrCat("task ", Quoted(steps[4]), " in ",
                              Quoted(steps[1]), ": ")
               : absl::StrCat("component ", Quoted(steps[1]), ": ");
  }
  if (steps[0] == "deploymentSpec")
    return absl::StrCat("executor ", Quoted(steps[2]), ": ");
  if (steps[0] == "platforms" && steps[3] == "executors") {
    return absl::StrCat("settings of executor ", Quoted(steps[4]), ": ");
  }
  return "";
}

}  // namespace

Location Reporter::Find(const Path& path) const {
  if (source_map_ == nullptr) return {};
  const std::vector<std::string> steps = Steps(path);
  return source_map_->Find({steps.begin(), steps.end()});
}

Diagnostic& Reporter::Add(Severity severity, const Path& path,
                          std::string_view message) {
  return diagnostics_.Add(
      {severity, Find(path), absl::StrCat(Subject(path), message)});
}

std::string Reporter::Closest(std::string_view name,
                              std::vector<std::string> choices) {
  std::ranges::sort(choices);
  return DidYouMean(name, choices);
}

}  // namespace penstock::ir::internal
