// Saves and loads the files of a checkpoint, so that a task which is killed at
// any moment finds a whole one when it starts again:
//
//   absl::Status RunTrain(const TrainArgs& in, TrainResults& out) {
//     auto saved = penstock::LoadCheckpoint(in.checkpoint, "state");
//     if (!saved.ok()) return saved.status();
//     State state = *saved ? State::Parse(**saved) : State();
//     while (state.epoch < in.epochs) {
//       state.TrainOneEpoch();
//       auto status = penstock::SaveCheckpoint(in.checkpoint, "state",
//                                              state.Serialize());
//       if (!status.ok()) return status;
//     }
//     ...
//   }
//
// In each call, `folder` is the input of type Checkpoint, and `name` is a file
// name without a slash. Keep all that belongs together in one file, since a
// task can be killed between two saves. Threads may save different names at
// once.
//
// A local run keeps the folder when only a task's limits or GPUs change, and
// the task's log says why it was emptied otherwise. The cache ignores what a
// task does in the folder. A unit test can pass any folder.

#ifndef PENSTOCK_RUNTIME_COMPONENT_CHECKPOINT_H_
#define PENSTOCK_RUNTIME_COMPONENT_CHECKPOINT_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace penstock {

// Writes `content` beside the file, waits until the disk has it, and renames it
// in. After a failure, a crash or a lost machine, the earlier file is intact.
absl::Status SaveCheckpoint(const std::string& folder, std::string_view name,
                            std::string_view content);

// Does the same for a library that writes a file by its path. `write` must
// create the file at `path`, which ends with `name`, and close it.
absl::Status SaveCheckpoint(
    const std::string& folder, std::string_view name,
    const std::function<absl::Status(const std::string& path)>& write);

// Returns what was saved last under `name`, or nothing if there is no such
// file. A library can also read the file itself, at `folder + "/" + name`.
absl::StatusOr<std::optional<std::string>> LoadCheckpoint(
    const std::string& folder, std::string_view name);

}  // namespace penstock

#endif  // PENSTOCK_RUNTIME_COMPONENT_CHECKPOINT_H_
