// One of the user's tasks in a cluster's run.

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_TASK_VIEW_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_TASK_VIEW_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace penstock::client {

struct Pod {
  std::string name;
  bool has_started = true;
  // Whether the object store has its log, which then outlasts the pod.
  bool has_archived_log = false;
};

// As in a local run, a group has a record only if it fails by itself.
struct TaskView {
  // The task's key in its DAG, such as "train".
  std::string name;
  // Such as "for-loop-1[3]/train".
  std::string path;
  // The same with the groups that Penstock added.
  std::string full_path = {};
  // PENDING, RUNNING, SUCCEEDED, CACHED, FAILED, CANCELED or SKIPPED.
  std::string state = {};
  // Why it failed, waits or did not run. RunView::Explain() knows more of a
  // failure.
  std::string message = {};
  std::optional<absl::Time> started = {};
  std::optional<absl::Time> finished = {};
  // One pod for each attempt, the latest last.
  std::vector<Pod> pods = {};
  // Whether the pods are those of Kubeflow's driver, which prepares a task. The
  // task itself has then not begun.
  bool in_driver = false;
  // Whether it is marked MayFail(), and whether it has FAILED in that way, so
  // that the run went on.
  bool may_fail = false;
  bool failure_is_allowed = false;

  // Whether it waits for an image that Kubernetes has failed to pull.
  bool lacks_image() const;
};

}  // namespace penstock::client

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_TASK_VIEW_H_
