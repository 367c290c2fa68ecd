// The verb `runs replay`, which starts one task of a kept run at the terminal.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUNS_REPLAY_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUNS_REPLAY_VERB_H_

#include <string>

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

struct PipelineSource;

// `own` is the pipeline of this program, or null. It must outlive the verb.
Verb ReplayVerb(const std::string& downloader, const PipelineSource* own);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUNS_REPLAY_VERB_H_
