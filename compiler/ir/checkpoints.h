// How the IR says that a task has a checkpoint folder.
//
// The folder is a string input whose default is kCheckpointStem. That text is
// no folder yet. Whoever starts the task puts the path of the task's own folder
// in its place, and creates that folder.
//
// A local run keeps it among the run's files. On a cluster, a C++ component or
// a wrapper around the command uses STEM-SCOPE-TASK, as in
// /kfp-workspace/penstock--checkpoint-17-train. Each run has its own workspace,
// and each iteration of a loop its own scope, so no two tasks share that path.

#ifndef PENSTOCK_COMPILER_IR_CHECKPOINTS_H_
#define PENSTOCK_COMPILER_IR_CHECKPOINTS_H_

namespace penstock::ir {

// A cluster mounts the workspace in each task that has such a path in an input.
inline constexpr char kCheckpointStem[] = "/kfp-workspace/penstock--checkpoint";

// A task with a checkpoint also passes these inputs, which its component does
// not declare. The first has the number of the running group that holds the
// task, and the second has the task's name.
inline constexpr char kCheckpointScopeInput[] = "penstock-checkpoint-scope";
inline constexpr char kCheckpointTaskInput[] = "penstock-checkpoint-task";

}  // namespace penstock::ir

#endif  // PENSTOCK_COMPILER_IR_CHECKPOINTS_H_
