// The verb `graph`, which draws a pipeline.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_GRAPH_GRAPH_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_GRAPH_GRAPH_VERB_H_

#include "penstock/tools/cli/pipeline_source.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb GraphVerb(const PipelineSource& source);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_GRAPH_GRAPH_VERB_H_
