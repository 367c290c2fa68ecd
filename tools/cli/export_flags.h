// The flags that shape IR which leaves this machine, for `compile` and
// `submit`.

#ifndef PENSTOCK_TOOLS_CLI_EXPORT_FLAGS_H_
#define PENSTOCK_TOOLS_CLI_EXPORT_FLAGS_H_

#include <optional>
#include <vector>

#include "penstock/compiler/compiler.h"
#include "penstock/tools/cli/export_options.h"
#include "penstock/tools/cli/pipeline_source.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

struct ExportFlags {
  CompileOptions options;
  Overrides overrides;

  void AddTo(std::vector<Flag>& flags);
  // Compiles the pipeline as the flags say, and prints every diagnostic.
  // Returns nothing after an error.
  std::optional<CompiledPipeline> Load(const PipelineSource& source) const;
};

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_EXPORT_FLAGS_H_
