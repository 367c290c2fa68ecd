// How the driver of Kubeflow Pipelines 2.17 finds a task's inputs.

#ifndef PENSTOCK_TESTS_DIFFERENTIAL_MODEL_DRIVER_H_
#define PENSTOCK_TESTS_DIFFERENTIAL_MODEL_DRIVER_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/tests/differential/model/store.h"

namespace penstock::differential::model {

using Task = ml_pipelines::PipelineTaskSpec;

// What Kubernetes makes of an argument of a container.
std::string ThroughKubelet(const std::string& text);
Data ThroughKubelet(const Data& value);

// A value as a placeholder gives it. Go's JSON escapes what HTML would.
std::string TextOf(const Data& value);

struct Inputs {
  Data parameters = Data::object();
  ArtifactLists artifacts;
};

// `parent` is the DAG that holds `task`. For an iteration it is the loop, and
// `iteration` has the index.
absl::StatusOr<Inputs> ResolveInputs(
    const Task& task, const ml_pipelines::ComponentSpec& component,
    const Execution& parent, std::optional<size_t> iteration,
    const std::string& run_id);

// Returns the items of a loop that has these inputs.
absl::StatusOr<Data> ItemsOf(const Task& loop, const Data& parameters);

}  // namespace penstock::differential::model

#endif  // PENSTOCK_TESTS_DIFFERENTIAL_MODEL_DRIVER_H_
