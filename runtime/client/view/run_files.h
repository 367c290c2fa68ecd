// Fetches the logs and the artifacts of a run, by the routes that the API
// server and the UI have for them.

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_RUN_FILES_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_RUN_FILES_H_

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/client/internal/api.h"
#include "penstock/runtime/client/view/task_view.h"
#include "penstock/runtime/runner/records.h"

namespace penstock::client::internal {

// Returns the whole log of a pod. `name_space` is the run's.
absl::StatusOr<std::string> FetchLog(Api& api, const std::string& run_id,
                                     const std::string& name_space,
                                     const Pod& pod);

// Returns the JSON text in which Kubeflow has noted how to reach the store of
// an artifact, or an empty string.
std::string StoreSessionOf(const runner::Artifact& artifact);

// Does what RunView::DownloadThroughUi() describes.
absl::Status FetchArtifact(Api& api, const std::string& name_space,
                           const runner::Artifact& artifact,
                           const std::string& path);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_RUN_FILES_H_
