// The part of `run --help` and `submit --help` that lists a pipeline's inputs.

#ifndef PENSTOCK_TOOLS_CLI_INPUTS_INPUT_HELP_H_
#define PENSTOCK_TOOLS_CLI_INPUTS_INPUT_HELP_H_

#include "penstock/tools/cli/pipeline_source.h"

namespace penstock::cli {

// Prints the inputs, and then the fields of each struct that they hold. Returns
// the exit status, which is a failure if the pipeline does not compile.
int PrintInputHelp(const PipelineSource& source);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_INPUTS_INPUT_HELP_H_
