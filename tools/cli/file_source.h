// Reads the component or the IR that a verb of `penstock` is given.

#ifndef PENSTOCK_TOOLS_CLI_FILE_SOURCE_H_
#define PENSTOCK_TOOLS_CLI_FILE_SOURCE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "penstock/compiler/spec/load.h"
#include "penstock/tools/cli/pipeline_source.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

// A file holds either of these two members. Both are empty after an error.
struct FileContents {
  std::optional<CompiledPipeline> pipeline;
  std::shared_ptr<const Component> component;
};

FileContents ReadSpecOrIr(const std::string& file, const LoadOptions& options,
                          Diagnostics& diagnostics,
                          std::optional<KfpVersion> kfp = {});

// Adds the flags that set `options`, which must outlive them.
void AddLoadFlags(LoadOptions& options, std::vector<Flag>& flags);

// Compiles the file that the command line names.
PipelineSource FileSource();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_FILE_SOURCE_H_
