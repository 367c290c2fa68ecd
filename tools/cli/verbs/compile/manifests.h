// A compiled pipeline as Kubernetes objects.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_COMPILE_MANIFESTS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_COMPILE_MANIFESTS_H_

#include <string>

#include "absl/status/statusor.h"
#include "penstock/compiler/compiler.h"

namespace penstock::cli {

// A Pipeline and a PipelineVersion named `version`, for `kubectl apply`.
absl::StatusOr<std::string> ToManifests(const CompiledPipeline& pipeline,
                                        const std::string& version);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_COMPILE_MANIFESTS_H_
