// Copies the artifacts of a cluster's run into a folder.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_DOWNLOAD_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_DOWNLOAD_H_

#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/client/objects/object_store.h"
#include "penstock/runtime/client/view/run_view.h"
#include "penstock/runtime/runner/records.h"

namespace penstock::cli {

// Writes the output NAME as FOLDER/NAME, or a list as FOLDER/NAME/0 and so on,
// and puts those paths in place of the URIs. An artifact that has no files
// keeps its URI. It replaces nothing, and a failure adds nothing to the folder.
absl::Status DownloadOutputs(client::RunView& view,
                             const client::StoreOptions& store,
                             const std::string& folder, runner::Ports& outputs);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_DOWNLOAD_H_
