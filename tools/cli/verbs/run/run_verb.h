// The verb `run`, which runs a pipeline on this machine.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUN_RUN_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUN_RUN_VERB_H_

#include <string>

#include "penstock/tools/cli/pipeline_source.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

// `downloader` is the program `penstock-cluster`, named as for PathBeside().
Verb RunVerb(const PipelineSource& source, const std::string& downloader);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUN_RUN_VERB_H_
