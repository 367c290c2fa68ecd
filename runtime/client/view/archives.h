// Unpacks what Kubeflow and Argo send compressed.

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_ARCHIVES_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_ARCHIVES_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace penstock::client::internal {

// Returns the content of gzip or zstd data, which must be at most 256 MiB.
absl::StatusOr<std::string> Decompress(std::string_view bytes);

// Writes the files of a .tar.gz into `folder`, which must not exist. It refuses
// a link, and a name that leads out of the folder.
absl::Status UnpackFolder(const std::string& tar_path,
                          const std::string& folder);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_ARCHIVES_H_
