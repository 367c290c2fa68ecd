#include "penstock/tests/differential/model/store.h"

#include <algorithm>
#include <set>
#include <utility>

namespace penstock::differential::model {

std::string StateName(State state) {
  constexpr const char* kNames[] = {"RUNNING", "COMPLETE", "CACHED", "FAILED",
                                    "CANCELED"};
  return kNames[static_cast<int>(state)];
}

const Execution* Execution::Child(const std::string& key) const {
  const auto found = std::ranges::find(children, key, &Execution::name);
  return found == children.end() ? nullptr : *found;
}

absl::StatusOr<Execution*> Store::Create(Execution execution) {
  std::set<size_t> seen;
  for (const auto& [name, list] : execution.input_artifacts) {
    for (const size_t artifact : list) {
      if (seen.insert(artifact).second) continue;
      return absl::AlreadyExistsError("Given event already exists");
    }
  }
  Execution& created = executions.emplace_back(std::move(execution));
  if (created.parent != nullptr) created.parent->children.push_back(&created);
  return &created;
}

void Store::UpdateStates(Execution* dag) {
  for (; dag->parent != nullptr; dag = dag->parent) {
    const size_t expected =
        dag->iteration_count.value_or(dag->component->dag().tasks().size());
    const auto count = [&](State state) -> size_t {
      return std::ranges::count(dag->children, state, &Execution::state);
    };
    if (count(State::kComplete) + count(State::kCached) +
            count(State::kCanceled) ==
        expected) {
      dag->state = State::kComplete;
    } else if (count(State::kFailed) > 0) {
      dag->state = State::kFailed;
    } else {
      return;
    }
  }
}

size_t Store::Record(Artifact artifact, const std::string& output_name) {
  for (Data& value : artifact.metadata) {
    if (value.is_boolean()) value = value.get<bool>() ? 1 : 0;
    if (value.is_structured()) {
      value = Data::object({{value.is_array() ? "list" : "struct", value}});
    }
  }
  if (!output_name.empty()) {
    artifact.metadata.emplace("display_name", output_name);
  }
  artifact.metadata.emplace("store_session_info", R"({"Provider":"minio"})");
  artifacts.push_back(std::move(artifact));
  return artifacts.size() - 1;
}

}  // namespace penstock::differential::model
