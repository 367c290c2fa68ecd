// `penstock events`: the scalars of a TensorBoard log folder.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_EVENTS_EVENTS_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_EVENTS_EVENTS_VERB_H_

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb EventsVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_EVENTS_EVENTS_VERB_H_
