// What each verb of `cluster` does.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_COMMANDS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_COMMANDS_H_

#include <string>

#include "absl/status/status.h"
#include "penstock/runtime/client/client.h"
#include "penstock/tools/cli/verbs/cluster/flags.h"

namespace penstock::cli {

struct ClusterFlags {
  ServerFlags server;
  // The name or the ID of a run or a schedule.
  std::string subject;
  std::string experiment;
  std::string state;
  std::string task;
  std::string folder;
  std::string metadata_host;
  std::string store_endpoint;
  int limit = 20;  // 0 means all.
  bool failed = false;
  bool whole_pod = false;
  bool wait = false;
  bool json = false;
};

absl::Status ListRuns(client::Client& client, const ClusterFlags& flags);
absl::Status ShowRun(client::Client& client, const ClusterFlags& flags);
absl::Status PrintRunLogs(client::Client& client, const ClusterFlags& flags);
absl::Status PrintRunOutputs(client::Client& client, const ClusterFlags& flags);
absl::Status StopRun(client::Client& client, const ClusterFlags& flags);
absl::Status RetryRun(client::Client& client, const ClusterFlags& flags);

absl::Status ListSchedules(client::Client& client, const ClusterFlags& flags);
absl::Status EnableSchedule(client::Client& client, const ClusterFlags& flags);
absl::Status DisableSchedule(client::Client& client, const ClusterFlags& flags);
absl::Status DeleteSchedule(client::Client& client, const ClusterFlags& flags);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_COMMANDS_H_
