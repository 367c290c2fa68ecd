// Decides whether a task may go on from its checkpoint.
//
// What a task does in that folder is not observed. The folder stands for all
// that the attempts which filled it have used, so that is stored beside it: the
// task's fingerprint, and the facts that were seen until each save. An attempt
// finds the folder empty if the fingerprint or one of those files has changed.
// Otherwise its result rests on those facts too, like that of a task which was
// never interrupted.

#ifndef PENSTOCK_RUNTIME_RUNNER_CACHING_CHECKPOINT_HISTORY_H_
#define PENSTOCK_RUNTIME_RUNNER_CACHING_CHECKPOINT_HISTORY_H_

#include <memory>

#include "penstock/runtime/runner/launching/checkpoint_folder.h"
#include "penstock/runtime/runner/launching/launcher.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/scheduling/scheduler.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// `launch` must have a checkpoint folder. All but `task` must outlive the
// result.
std::unique_ptr<CheckpointHistory> NewCheckpointHistory(const ReadyTask& task,
                                                        Launch& launch,
                                                        const RunContext& run,
                                                        Launcher& launcher,
                                                        Digests& digests);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_CACHING_CHECKPOINT_HISTORY_H_
