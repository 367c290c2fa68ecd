// The verb `generate`, which writes the C++ for a component.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_GENERATE_GENERATE_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_GENERATE_GENERATE_VERB_H_

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb GenerateVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_GENERATE_GENERATE_VERB_H_
