// The object store's part in `submit`: it takes the local files that a pipeline
// imports, and says which version of an object a run will read.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_STAGING_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_STAGING_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/client/objects/object_store.h"

namespace penstock::cli {

// Copies a file or a folder to ROOT/penstock-inputs/sha256-DIGEST/NAME, apart
// from the files that are there already, and returns that URI. An empty `root`
// means that of a stock Kubeflow.
absl::StatusOr<std::string> Stage(client::ObjectStore& store,
                                  const std::string& root,
                                  const std::string& path);

// Whether `uri` has a digest in it, so that what it names cannot change.
bool IsNamedByDigest(const std::string& uri);

// Returns text that changes whenever the object `uri`, or one under it, is
// written or deleted. Returns nothing if there is none, or the store does not
// tell.
std::optional<std::string> VersionOf(client::ObjectStore& store,
                                     const std::string& uri);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_STAGING_H_
