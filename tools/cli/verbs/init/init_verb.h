// The `init` verb, which starts a user's own project.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_INIT_INIT_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_INIT_INIT_VERB_H_

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb InitVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_INIT_INIT_VERB_H_
