// The `runs` verb, which looks at kept runs and deletes them.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUNS_RUNS_VERB_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUNS_RUNS_VERB_H_

#include <string>

#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

struct PipelineSource;

// `downloader` is as for RunVerb().
// `own` is the pipeline of this program, if it has one. It must outlive the
// verb.
Verb RunsVerb(const std::string& downloader,
              const PipelineSource* own = nullptr);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUNS_RUNS_VERB_H_
