// A cluster's run in its author's words: one record for each of the pipeline's
// tasks, with the paths and states that a local run gives, and their logs and
// outputs.
//
//   auto view = RunView::Load(client, *client.FindRun("nightly"));
//   for (const TaskView& task : view->tasks()) {
//     if (task.state == "FAILED") std::cerr << view->Explain(task).message;
//   }
//   auto outputs = view->Outputs();

#ifndef PENSTOCK_RUNTIME_CLIENT_VIEW_RUN_VIEW_H_
#define PENSTOCK_RUNTIME_CLIENT_VIEW_RUN_VIEW_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/client/client.h"
#include "penstock/runtime/client/view/task_view.h"
#include "penstock/runtime/runner/records.h"

namespace penstock::client {

// Why a task failed.
struct Failure {
  std::string message;
  // What the task's last attempt printed. Empty if it never started.
  std::string log = {};
  // Why the log could not be read, if it could not.
  absl::Status log_status = {};
};

// Returns the URL at which the run's steps reached the store of an artifact, or
// an empty string if they used a cloud's usual one.
std::string StoreEndpointOf(const runner::Artifact& artifact);

enum class LogForm {
  kOwnLines,  // What the task's command printed.
  kWholePod,  // With the lines of Kubeflow's launcher around that.
};

// Holds the run as it was when it was loaded. The client must outlive it.
class RunView {
 public:
  // If the server does not give the run's Argo workflow, or its IR cannot be
  // read, the tasks are the server's own steps, with no paths and no logs.
  static absl::StatusOr<RunView> Load(Client& client, const Run& run);

  RunView(RunView&&) noexcept;
  RunView& operator=(RunView&&) noexcept;
  ~RunView();

  // The tasks that have started or been skipped, in the order of that. Those
  // that Penstock added are left out, unless nothing else explains a failure or
  // a wait.
  const std::vector<TaskView>& tasks() const;

  // Why the run failed, or an empty string. This names a task if one failed,
  // even where the server calls the run a success, as it does if only an exit
  // task failed.
  std::string Cause();

  // Reads the log of a task that failed, and the cause that stands in it.
  Failure Explain(const TaskView& task);

  // Returns the logs of all attempts, as far as they have come.
  absl::StatusOr<std::string> Log(const TaskView& task,
                                  LogForm form = LogForm::kOwnLines);

  // Return the outputs of the pipeline or of one task, from ML Metadata. One
  // whose task did not succeed is left out.
  absl::StatusOr<runner::Ports> Outputs();
  absl::StatusOr<runner::Ports> Outputs(const TaskView& task);

  // Copies a minio:// artifact to the file or folder `path`, which must not
  // exist. The host must serve Kubeflow's UI, which reads the store with its
  // own login. Gives kNotFound if the task wrote nothing. A failure may leave a
  // part of it behind.
  absl::Status DownloadThroughUi(const runner::Artifact& artifact,
                                 const std::string& path);

 private:
  struct Impl;
  explicit RunView(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace penstock::client

#endif  // PENSTOCK_RUNTIME_CLIENT_VIEW_RUN_VIEW_H_
