#include "penstock/tools/cli/pipeline_source.h"

#include <iostream>
#include <optional>

namespace penstock::cli {

std::optional<CompiledPipeline> PipelineSource::Load(
    Severity least, const CompileOptions& options) const {
  Diagnostics diagnostics;
  std::optional<CompiledPipeline> pipeline = compile(options, diagnostics);
  std::cerr << diagnostics.ToString(least);
  return pipeline;
}

}  // namespace penstock::cli
