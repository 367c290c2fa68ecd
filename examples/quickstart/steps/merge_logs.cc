#include <filesystem>

#include "absl/status/status.h"
#include "examples/quickstart/steps/merge_logs.body.h"

// An exception fails the task with its message, as a status does.
absl::Status RunMergeLogs(const MergeLogsArgs& in, MergeLogsResults& out) {
  namespace fs = std::filesystem;
  fs::create_directory(out.logs.path);
  for (const penstock::InputArtifact& part : in.parts) {
    fs::copy(part.path, out.logs.path,
             fs::copy_options::recursive | fs::copy_options::skip_existing);
  }
  return absl::OkStatus();
}
