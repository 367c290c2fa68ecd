// The checkpoint folder of a task in a local run: RUN/checkpoints/TASK-NUMBER.
// Its path follows from the task's place in the pipeline, so each attempt and
// each start of the run finds the same one, and no other task does.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CHECKPOINT_FOLDER_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CHECKPOINT_FOLDER_H_

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/runner/observing/footprint.h"
#include "penstock/runtime/runner/records.h"
#include "penstock/runtime/runner/workflow/context.h"
#include "penstock/runtime/runner/workflow/templates.h"
#include "penstock/runtime/runner/workflow/workflow.h"

namespace penstock::runner::internal {

// Knows what the content of a checkpoint was made from. One attempt at a time
// uses it.
class CheckpointHistory {
 public:
  virtual ~CheckpointHistory() = default;

  // Removes the folder if what it was made from has changed. Otherwise adds to
  // `footprint` what the task used in earlier starts of the run.
  virtual absl::Status Review(Footprint& footprint) = 0;

  // Stores what the attempt has used since the last call. A fact that is marked
  // as written withdraws all others about its path.
  virtual void Note(Footprint news) = 0;
};

struct CheckpointFolder {
  // The file beside the folder in which the history is stored.
  std::string history_file() const { return path + ".history"; }

  // Gives the folder's path to the input that asks for it.
  void PassIn(Ports& inputs) const { inputs.parameters[input] = path; }

  // Call this before each attempt. The folder exists afterwards.
  absl::Status Prepare(Footprint& footprint) const;

  // Fails if one of a task's `outputs`, or a link in its `task_folder`, leads
  // into the checkpoint, which is about to be removed.
  absl::Status CheckNotNeededBy(const Ports& outputs,
                                const std::string& task_folder) const;

  // What cannot be removed now goes when the run is cleaned.
  void Remove() const;

  std::string input;
  std::string path;
  // This is null in a run that has no store.
  std::unique_ptr<CheckpointHistory> history;
};

// Returns null unless `inputs` ask for a folder. Touches no file. `name` and
// `identity` are the task's.
std::unique_ptr<CheckpointFolder> CheckpointFolderFor(const RunContext& run,
                                                      const std::string& name,
                                                      TaskId identity,
                                                      const Component& leaf,
                                                      const Ports& inputs);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_CHECKPOINT_FOLDER_H_
