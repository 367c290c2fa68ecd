// What Argo, which runs Kubeflow's pods, has recorded of a run.
//
// Argo names a node by the way to it, with a number for each attempt and each
// item of a loop:
//
//   wf(0).root(0).for-loop-1(0).iteration-iterations(3:3)(0).iteration-item(0)
//
// Here the attempts of a node are one Node, under a key without their numbers
// and without the workflow's name:
//
//   .root.for-loop-1.iteration-iterations[3].iteration-item

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_ARGO_WORKFLOW_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_ARGO_WORKFLOW_H_

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "penstock/runtime/client/view/task_view.h"

namespace penstock::client::internal {

struct ArgoNode {
  enum class Phase {
    kPending,
    kRunning,
    kSucceeded,
    kFailed,
    kSkipped,  // Its own condition was false.
    kOmitted,  // A node before it did not succeed.
  };

  Phase phase = Phase::kPending;
  std::string message;
  std::optional<absl::Time> started;
  std::optional<absl::Time> finished;
  std::vector<Pod> pods;
};

struct ArgoWorkflow {
  std::string name_space;
  std::string message;
  // Whether someone has asked the server to stop it.
  bool is_stopped = false;
  // The URL at which its steps reach ML Metadata, if they name one.
  std::string metadata_url;
  std::map<std::string, ArgoNode> nodes;

  // Null if the run has not come that far.
  const ArgoNode* Find(const std::string& key) const;
};

// Reads the JSON of a workflow. Gives kDataLoss if it is ill-formed.
absl::StatusOr<ArgoWorkflow> ReadArgoWorkflow(std::string_view text);

}  // namespace penstock::client::internal

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_ARGO_WORKFLOW_H_
