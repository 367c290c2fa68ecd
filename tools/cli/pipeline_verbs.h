// The verbs that `penstock` and pipeline programs share.

#ifndef PENSTOCK_TOOLS_CLI_PIPELINE_VERBS_H_
#define PENSTOCK_TOOLS_CLI_PIPELINE_VERBS_H_

#include "penstock/tools/cli/source.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb CompileVerb(const Source& source);
Verb GraphVerb(const Source& source);
Verb RunVerb(const Source& source);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_PIPELINE_VERBS_H_
