// The verb `compile`, which writes IR.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_COMPILE_COMPILE_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_COMPILE_COMPILE_VERB_H_

#include "penstock/tools/cli/pipeline_source.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb CompileVerb(const PipelineSource& source);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_COMPILE_COMPILE_VERB_H_
