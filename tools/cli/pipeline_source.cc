#include "penstock/tools/cli/pipeline_source.h"

#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "penstock/compiler/ir/host_access.h"
#include "penstock/sdk/base/output_file.h"

namespace penstock::cli {

std::optional<CompiledPipeline> PipelineSource::Load(
    Severity least, const CompileOptions& options) const {
  Diagnostics diagnostics;
  std::optional<CompiledPipeline> pipeline = compile(options, diagnostics);
  std::cerr << diagnostics.ToString(least);
  return pipeline;
}

absl::Status PipelineSource::CheckOutput(
    const std::string& output, const CompiledPipeline& pipeline) const {
  if (output.empty()) return absl::OkStatus();
  std::vector<std::string> inputs;
  if (files) inputs = files();
  inputs.emplace_back("/proc/self/exe");
  for (const auto& [name, path] : pipeline.host_access().programs) {
    inputs.push_back(path);
  }
  return internal::CheckNotAnInput(output, inputs);
}

}  // namespace penstock::cli
