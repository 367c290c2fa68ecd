// What all tasks of one run have in common.

#ifndef PENSTOCK_RUNTIME_RUNNER_WORKFLOW_CONTEXT_H_
#define PENSTOCK_RUNTIME_RUNNER_WORKFLOW_CONTEXT_H_

#include <cstddef>
#include <string>

namespace penstock::runner::internal {

// Folders are absolute.
struct RunContext {
  bool is_resumed() const { return starts > 1; }

  std::string id;
  std::string pipeline;
  std::string create_time;  // RFC 3339.
  std::string working_directory;
  // The folder that keeps all runs, and this run's own.
  std::string root;
  std::string folder;
  std::string tasks_folder;
  std::string workspace;
  std::string checkpoints_folder;
  bool dry_run = false;
  // How many times the run has been started, this time included.
  int starts = 1;
  // How many GPUs its tasks share.
  size_t gpu_count = 0;
  // If this is set, nothing may be added to `root`, and what runs share, such
  // as Python environments, is made here instead.
  std::string scratch_root;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_WORKFLOW_CONTEXT_H_
