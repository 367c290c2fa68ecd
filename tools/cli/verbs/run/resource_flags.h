// The flags that say how much of this machine a run may use.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUN_RESOURCE_FLAGS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUN_RESOURCE_FLAGS_H_

#include "penstock/tools/cli/verb.h"
#include "penstock/tools/cli/verbs/run/run_command.h"

namespace penstock::cli {

// These are --cpus, --memory and --gpus. `flags` must outlive the result.
Flag CpusFlag(RunFlags& flags);
Flag MemoryFlag(RunFlags& flags);
Flag GpusFlag(RunFlags& flags);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUN_RESOURCE_FLAGS_H_
