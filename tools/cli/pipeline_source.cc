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

Flag KfpFlag(std::optional<KfpVersion>& version) {
  return {"--kfp", "VERSION",
          "Refuse what this version of Kubeflow Pipelines lacks, such as 2.18",
          [&version](const std::string& text) {
            version = KfpVersion::Parse(text);
            if (version) return absl::OkStatus();
            return absl::InvalidArgumentError(
                "expected a version from 2.0 on, such as 2.18, not " +
                Quoted(text));
          }};
}

}  // namespace penstock::cli
