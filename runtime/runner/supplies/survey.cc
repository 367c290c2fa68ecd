#include "penstock/runtime/runner/supplies/survey.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace penstock::runner::internal {
namespace {

// Parameters by name. One that has no value is left out, and one that is not a
// known string is "".
using KnownNames = std::map<std::string, std::string>;

void NoteName(const std::string& input, const Payload& value,
              KnownNames& names) {
  if (value.parameter.is_null()) return;
  names.try_emplace(input, value.parameter.is_string()
                               ? value.parameter.get<std::string>()
                               : "");
}

KnownNames NamesPassedBy(const Task& task, const KnownNames& of_dag) {
  KnownNames names;
  for (const auto& [input, origin] : task.parameters) {
    if (origin.kind == InputOrigin::Kind::kDagInput) {
      if (const auto found = of_dag.find(origin.from.name);
          found != of_dag.end()) {
        names[input] = origin.selector ? "" : found->second;
      }
    } else if (origin.constant && !origin.is_template && !origin.selector) {
      NoteName(input, *origin.constant, names);
    } else {
      names[input] = "";
    }
  }
  if (task.iterator) names[task.iterator->item_input] = "";
  return names;
}

}  // namespace

Survey SurveyNeeds(const Workflow& workflow, const Bindings& arguments) {
  Survey survey;
  if (std::ranges::none_of(workflow.components, [](const Component& leaf) {
        return leaf.container && !leaf.container->needs.empty();
      })) {
    return survey;
  }
  using Visit = std::pair<const Component*, KnownNames>;
  std::vector<Visit> left = {{&workflow.root(), {}}};
  for (const auto& [input, value] : arguments.parameters)
    NoteName(input, *value, left.front().second);
  std::set<Visit> seen;
  while (!left.empty()) {
    Visit visit = std::move(left.back());
    left.pop_back();
    if (!seen.insert(visit).second) continue;
    auto& [dag, of_dag] = visit;
    for (const auto& [name, input] : dag->input_parameters) {
      if (input.default_value) NoteName(name, *input.default_value, of_dag);
    }
    for (const Task& task : dag->tasks) {
      KnownNames names = NamesPassedBy(task, of_dag);
      const std::optional<Container>& container = task.component->container;
      if (task.component->is_dag()) {
        left.emplace_back(task.component, std::move(names));
      } else if (container && container->volume_step == VolumeStep::kCreate) {
        if (names.contains("pvc_name"))
          survey.created_claims.push_back(names["pvc_name"]);
      } else if (container) {
        for (const Need& need : container->needs) {
          if (names.contains(need.input))
            survey.needs.push_back({&task, &need, names[need.input]});
        }
      }
    }
  }
  return survey;
}

}  // namespace penstock::runner::internal
