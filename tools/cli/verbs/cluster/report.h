// What the verbs tell of a cluster's run.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_REPORT_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_REPORT_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/client/client.h"
#include "penstock/runtime/client/view/task_view.h"

namespace penstock::cli {

struct RunReport {
  // What is shown of a task that failed.
  struct Failure {
    std::string message;
    // The end of its log, or why there is none, as indented lines.
    std::string tail;
  };

  // Asks the server for the tasks of `latest`, and for the logs of those that
  // have failed since the last call. A failure changes nothing.
  absl::Status Update(client::Client& client, const client::Run& latest);

  client::Run run;
  // Why the run failed, or an empty string.
  std::string cause = {};
  std::vector<client::TaskView> tasks = {};
  // By the full path of the task.
  std::map<std::string, Failure> failures = {};
};

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_REPORT_H_
