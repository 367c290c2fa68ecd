// The `runs` verb, which looks at kept runs and deletes them.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUNS_RUNS_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUNS_RUNS_VERB_H_

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb RunsVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUNS_RUNS_VERB_H_
