// Tells a task's own lines from those that Kubeflow and Argo add to its pod's
// log.

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_POD_LOG_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_POD_LOG_H_

#include <string>
#include <string_view>

namespace penstock::client::internal {

struct PodLog {
  // What the task's command printed.
  std::string own;
  // The last words of the launcher or the driver if it failed, such as "exit
  // status 3", without those that only say where it was.
  std::string cause;
};

PodLog SplitPodLog(std::string_view text);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_POD_LOG_H_
