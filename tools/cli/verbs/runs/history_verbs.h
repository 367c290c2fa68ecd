// The verbs under `runs` that look across runs.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUNS_HISTORY_VERBS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUNS_HISTORY_VERBS_H_

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb CompareVerb();
Verb WhichVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUNS_HISTORY_VERBS_H_
