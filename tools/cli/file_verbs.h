// What only `penstock` does with a component's file or with IR.

#ifndef PENSTOCK_TOOLS_CLI_FILE_VERBS_H_
#define PENSTOCK_TOOLS_CLI_FILE_VERBS_H_

#include "penstock/tools/cli/source.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

// The file that the command line names.
Source FileSource();

Verb CheckVerb();
Verb GenerateVerb();

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_FILE_VERBS_H_
