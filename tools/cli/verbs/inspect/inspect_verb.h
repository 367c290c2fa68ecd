// `penstock inspect`: what a fitted transform holds.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_INSPECT_INSPECT_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_INSPECT_INSPECT_VERB_H_

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb InspectVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_INSPECT_INSPECT_VERB_H_
