// Decides what to mount in a task's container. Files have the same paths inside
// it as outside, so its command is the one that a dry run shows.
//
// The files that a task wrote beside an artifact, such as PATH.pkl, are mounted
// with it. A task with more than 200 input files gets the whole `tasks` folder
// of each run that made them, in place of one mount for each.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_INPUTS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_INPUTS_H_

#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/containers/mounts.h"
#include "penstock/runtime/runner/launching/launch.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// Returns the mounts for the workspace and, if it has one, a task's own folder.
Mounts WritableMounts(const RunContext& run, const std::string& task_folder);

// Returns those, and read-only mounts through which each input reads as it does
// on the host.
//
// What an input's links lead to is mounted where the container will look for
// it. If /data/snapshot/a.csv is a link to ../blobs/1, the mounts are
// /data/snapshot and /data/blobs/1. Where that cannot work, the container gets
// a copy without links, which is made in the folder `scratch`.
absl::StatusOr<Mounts> MountsFor(const Launch& launch, const RunContext& run,
                                 const std::string& scratch);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CONTAINERS_INPUTS_H_
