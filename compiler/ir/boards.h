// How the IR says that a task's output is a run on a TensorBoard.
//
// A board is a folder beside those of a run's tasks. Its place differs in every
// run, so a task that got it as an input could never be reused. A task gets
// only what names its run on the board, and the place follows from the URI of
// the task's own output.

#ifndef PENSTOCK_COMPILER_IR_BOARDS_H_
#define PENSTOCK_COMPILER_IR_BOARDS_H_

#include <string_view>

namespace penstock::ir {

// The name of each board's folder begins with this. No task's key has an
// underscore, so no task has such a folder.
inline constexpr std::string_view kBoardFolder = "tensorboard_logs";

// The task that tells a board's place has the folder's name in this variable.
inline constexpr char kBoardVariable[] = "PENSTOCK_BOARD";
// The task that describes a board's viewer has that name in this one.
inline constexpr char kBoardViewerVariable[] = "PENSTOCK_BOARD_VIEWER";

// A variable with this prefix and the name of an output artifact puts that
// output on a board. Its value is JSON, such as
//   {"board": "tensorboard_logs", "name": "train", "labels": ["rate"]}
// The name may be empty. There is a label for each loop around the task, from
// the outermost inwards.
inline constexpr std::string_view kBoardRunPrefix = "PENSTOCK_BOARD_RUN_";

// For the Nth of those loops, counting from 1, the task has one input that it
// does not declare: "tensorboard-item-N" with the item, or else
// "tensorboard-numbered-N" with an item of Connector::kNumberItems.
inline constexpr std::string_view kBoardInputPrefix = "tensorboard-";
inline constexpr std::string_view kBoardItemPrefix = "tensorboard-item-";
inline constexpr std::string_view kBoardNumberedPrefix =
    "tensorboard-numbered-";

// In a pod, a C++ component sets this variable to a JSON object of those
// inputs, for the writer in its body.
inline constexpr char kBoardItemsVariable[] = "PENSTOCK_BOARD_ITEMS";

// A task on a board gets the login of the stock store in these variables.
inline constexpr char kStoreKeyVariable[] = "MINIO_ACCESS_KEY";
inline constexpr char kStoreSecretVariable[] = "MINIO_SECRET_KEY";

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_BOARDS_H_
