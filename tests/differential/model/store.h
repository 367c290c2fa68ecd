// What Kubeflow Pipelines 2.17 keeps between the pods of a run, and between
// runs: executions and artifacts, with the rules of its metadata store.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_MODEL_STORE_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_MODEL_STORE_H_

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"
#include "penstock/compiler/ir/document.h"

namespace penstock::differential::model {

using Data = nlohmann::json;
using ArtifactLists = std::map<std::string, std::vector<size_t>>;

enum class State { kRunning, kComplete, kCached, kFailed, kCanceled };

// Such as "COMPLETE".
std::string StateName(State state);

struct Artifact {
  std::string uri;
  std::string type;
  Data metadata = Data::object();
};

struct Execution {
  enum class Kind { kDag, kContainer, kImporter };

  Kind kind = Kind::kDag;
  // The task's key. A loop and its iterations have the same.
  std::string name;
  Execution* parent = nullptr;
  const ml_pipelines::ComponentSpec* component = nullptr;
  State state = State::kRunning;
  std::optional<size_t> iteration_index;
  std::optional<size_t> iteration_count;
  Data inputs = Data::object();
  Data outputs = Data::object();
  // Each artifact is an index into Store::artifacts.
  ArtifactLists input_artifacts;
  std::map<std::string, size_t> output_artifacts;
  std::vector<Execution*> children;

  // Returns null if the task of that key has no execution in this DAG.
  const Execution* Child(const std::string& key) const;
  bool succeeded() const {
    return state == State::kComplete || state == State::kCached;
  }
};

struct Store {
  // Fails if one artifact is among the inputs twice.
  absl::StatusOr<Execution*> Create(Execution execution);

  // Sets the state of `dag`, and of those around it, by their children's. Only
  // a launcher does this, when its container has ended.
  static void UpdateStates(Execution* dag);

  // Adds an artifact, and changes its metadata as the store does.
  size_t Record(Artifact artifact, const std::string& output_name);

  std::deque<Execution> executions;
  std::vector<Artifact> artifacts;
  // The newest successful execution for each fingerprint.
  std::map<std::string, const Execution*> cache;
};

}  // namespace penstock::differential::model

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_MODEL_STORE_H_
