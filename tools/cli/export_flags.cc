#include "penstock/tools/cli/export_flags.h"

#include <iostream>

namespace penstock::cli {

void ExportFlags::AddTo(std::vector<Flag>& flags) {
  flags.insert(
      flags.end(),
      {{"--image", "IMAGE", "The image that holds the C++ components",
        &options.image},
       KfpFlag(options.kfp),
       {"--name", "NAME", "Another name for the pipeline", &overrides.name},
       {"--display-name", "TEXT", "Another name for the UI to show",
        &overrides.display_name},
       {"--default", "NAME=VALUE", "Another default for an input",
        &overrides.defaults}});
}

std::optional<CompiledPipeline> ExportFlags::Load(
    const PipelineSource& source) const {
  std::optional<CompiledPipeline> pipeline =
      source.Load(Severity::kNote, options);
  Diagnostics diagnostics;
  if (pipeline) pipeline = Override(*pipeline, overrides, diagnostics);
  std::cerr << diagnostics.ToString(Severity::kError);
  return pipeline;
}

}  // namespace penstock::cli
