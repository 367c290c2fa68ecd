// From the runner's artifacts to those that stubs and tests see.

#ifndef PENSTOCK_TOOLS_TESTING_INTERNAL_CONVERT_H_
#define PENSTOCK_TOOLS_TESTING_INTERNAL_CONVERT_H_

#include "penstock/runtime/component/contract/stored_metadata.h"
#include "penstock/runtime/component/ports.h"
#include "penstock/runtime/runner/records.h"

namespace penstock::internal {

// Converts the runner's artifact to a body's. A remote artifact gets no path.
inline InputArtifact ToInput(const runner::Artifact& artifact) {
  InputArtifact input = {
      .path = artifact.uri.starts_with('/') ? artifact.uri : "",
      .uri = artifact.uri};
  for (const auto& [key, value] : artifact.metadata.items()) {
    if (!IsOwnMetadataKey(key)) input.metadata.SetJson(key, value);
  }
  return input;
}

}  // namespace penstock::internal

#endif  // PENSTOCK_TOOLS_TESTING_INTERNAL_CONVERT_H_
