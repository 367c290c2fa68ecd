// Names the folder of a task's run on a board, which TensorBoard shows as the
// run's name. A local run and a pod both use this, and so agree.

#ifndef PENSTOCK_RUNTIME_TENSORBOARD_LIVE_RUN_FOLDER_H_
#define PENSTOCK_RUNTIME_TENSORBOARD_LIVE_RUN_FOLDER_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "nlohmann/json.hpp"

namespace penstock::tensorboard::internal {

// Whether `name` can be that of a board's folder.
bool IsBoardFolder(std::string_view name);

// Returns a relative path that starts with the board's folder, such as
// "tensorboard_logs/train/fold=2/layers=3,rate=0.1". `description` and the
// object `inputs` are the variable and the inputs of compiler/ir/boards.h.
//
// Different names or items give different paths. A character that is unsafe in
// a path or a URI, or that has a meaning here, is written as %XX.
absl::StatusOr<std::string> RunFolder(std::string_view description,
                                      const nlohmann::json& inputs);

// Returns the part of that path which the loops' items make, from all the
// parameters of a task alone. It is empty if the task has no such items.
std::string ItemsPath(const nlohmann::json& inputs);

}  // namespace penstock::tensorboard::internal

#endif  // PENSTOCK_RUNTIME_TENSORBOARD_LIVE_RUN_FOLDER_H_
