// Where a verb gets its pipeline: from a file, or from the program itself.

#ifndef PENSTOCK_TOOLS_CLI_PIPELINE_SOURCE_H_
#define PENSTOCK_TOOLS_CLI_PIPELINE_SOURCE_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/compiler/compiler.h"
#include "penstock/compiler/diagnostics/diagnostics.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

struct PipelineSource {
  // The flags that choose the pipeline. A verb adds them to its own.
  std::vector<Flag> flags;
  // Returns the compiled pipeline, or nothing if it adds an error.
  std::function<std::optional<CompiledPipeline>(const CompileOptions&,
                                                Diagnostics&)>
      compile;
  // Returns the files that `compile` reads. It is empty if there are none.
  std::function<std::vector<std::string>()> files;

  // Compiles, and prints the diagnostics that are at least as severe as
  // `least`.
  std::optional<CompiledPipeline> Load(
      Severity least, const CompileOptions& options = {}) const;

  // Fails if writing to `output` would replace a file that `pipeline` was made
  // of, one of its programs, or this program. An empty name passes.
  absl::Status CheckOutput(const std::string& output,
                           const CompiledPipeline& pipeline) const;
};

// Returns the flag --kfp, which sets `version`.
Flag KfpFlag(std::optional<KfpVersion>& version);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_PIPELINE_SOURCE_H_
