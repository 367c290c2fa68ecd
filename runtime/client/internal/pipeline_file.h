// An IR file in the forms that the server takes.

#ifndef PENSTOCK_RUNTIME_CLIENT_INTERNAL_PIPELINE_FILE_H_
#define PENSTOCK_RUNTIME_CLIENT_INTERNAL_PIPELINE_FILE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace penstock::client::internal {

struct PipelineFile {
  std::string name;
  std::string default_root;
  std::string yaml;  // For an upload.
  std::string json;  // For the `pipeline_spec` of a run.
};

// Checks the form of the file here, since the server drops a platform spec
// that it cannot read and says nothing.
absl::StatusOr<PipelineFile> ReadPipelineFile(std::string_view text);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_INTERNAL_PIPELINE_FILE_H_
