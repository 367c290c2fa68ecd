// The verb `check` of `penstock`, which prints the mistakes in files.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CHECK_CHECK_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CHECK_CHECK_VERB_H_

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

Verb CheckVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CHECK_CHECK_VERB_H_
