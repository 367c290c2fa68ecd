// Other ways to hand a compiled pipeline on: renamed, with other defaults, or
// with an image.

#ifndef PENSTOCK_TOOLS_CLI_EXPORT_OPTIONS_H_
#define PENSTOCK_TOOLS_CLI_EXPORT_OPTIONS_H_

#include <optional>
#include <string>
#include <vector>

#include "penstock/compiler/compiler.h"

namespace penstock::cli {

// Changes to a compiled pipeline. An empty member changes nothing.
struct Overrides {
  std::string name;
  std::string display_name;
  // Each is NAME=VALUE. A value is JSON, unless its input is a string.
  std::vector<std::string> defaults;
};

// Returns the changed pipeline, or nothing if it adds an error.
std::optional<CompiledPipeline> Override(const CompiledPipeline& pipeline,
                                         const Overrides& overrides,
                                         Diagnostics& diagnostics);

// For IR that is already compiled: gives `image` to the C++ components that
// have none. Adds a warning if there are no such components.
CompiledPipeline BindImage(const CompiledPipeline& pipeline,
                           const std::string& image, Diagnostics& diagnostics);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_EXPORT_OPTIONS_H_
