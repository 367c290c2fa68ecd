// The files and folders of a root, and who may see them. A root may be a
// folder that also holds its user's files, which are left as they are.
//
//   penstock.db                     the database
//   downloads/                      the copies of remote inputs
//   python/                         the packages of Python components
//   runs/RUN/lock                   locked while the run's process lives
//   runs/RUN/pipeline.yaml          the IR that ran
//   runs/RUN/host_access.json       its programs and permissions, for a replay
//   runs/RUN/tasks/0003-train.log   the output of all attempts
//   runs/RUN/tasks/0003-train/      the task's outputs, emptied before a retry
//   runs/RUN/tasks/2.0001-train/    the same, in the run's second start
//   runs/RUN/checkpoints/train-N/   the task's checkpoint, until it succeeds
//   runs/RUN/claims/                the volume claims that tasks created
//   runs/RUN/workspace/             {{$.workspace_path}}
//   runs/RUN/tensorboard_logs/      links to what tasks log to TensorBoard

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_LAYOUT_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_LAYOUT_H_

#include <sys/types.h>

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace penstock::runner::internal {

// Names in the root.
inline constexpr char kDatabaseFile[] = "penstock.db";
inline constexpr char kRunsFolder[] = "runs";
inline constexpr char kEnvironmentsFolder[] = "python";
inline constexpr char kDownloadsFolder[] = "downloads";

// The folder of a run that has the volume claims that its tasks created.
inline constexpr char kClaimsFolder[] = "claims";

// Whether a name in kDownloadsFolder is that of a download, whole or not.
bool IsDownloadName(std::string_view name);

// The names of Python environments and of downloads start with a digest.
inline constexpr char kEnvironmentPattern[] =
    "[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]????????*";

// Whether a name has the form of a run's id, such as 20260105-101500-5f3a9c01.
bool IsRunId(std::string_view name);

// These create what is missing, for its owner alone.
absl::Status CreateRoot(const std::string& root);
absl::Status CreateDatabaseFile(const std::string& root);

// Takes the store's files and the runs' folders away from other users.
absl::Status MakePrivate(const std::string& root);

// The mode for a new run's folder, which admits those whom the database does.
mode_t FolderMode(const std::string& root);

// Makes Git ignore the store, through a .gitignore in the root. If the user has
// one there, the patterns go to .git/info/exclude, which a linked worktree or a
// submodule lacks. A run does not fail for want of that.
void HideFromGit(const std::string& root);

// The error for a store that cannot be read, with the way out.
absl::Status CannotEnter(int error, const std::string& root);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_LAYOUT_H_
