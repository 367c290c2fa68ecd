// Works out the outputs of a pipeline from those of its tasks. Kubeflow records
// values only for containers and importers, and never evaluates the root's.

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_OUTPUTS_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_OUTPUTS_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/compiler/ir/proto/pipeline_spec.pb.h"
#include "penstock/runtime/client/view/metadata.h"
#include "penstock/runtime/runner/records.h"

namespace penstock::client::internal {

// Returns the outputs of the task at `full_path`, such as
// "for-loop-1[3]/train", or of the root if that is empty. As in a local run, a
// merge takes the first of its choices that has a value, and a loop gives one
// flat list, also through the loops inside it. Gives kNotFound if there is no
// record of the task.
absl::StatusOr<runner::Ports> OutputsAt(
    const ml_pipelines::PipelineSpec& spec,
    const std::vector<Execution>& executions, std::string_view full_path);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_OUTPUTS_H_
