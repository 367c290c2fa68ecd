// The flags of the verbs that talk to a cluster.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_FLAGS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_FLAGS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

// The token and the cookie come from these variables and have no flags, since a
// flag's value shows in process lists and shell histories.
inline constexpr char kTokenVariable[] = "PENSTOCK_TOKEN";
inline constexpr char kCookieVariable[] = "PENSTOCK_COOKIE";

inline constexpr char kUploadHelp[] =
    "Upload a version of the pipeline, and start nothing";

// The flags of every verb that talks to a server.
struct ServerFlags {
  std::string host;
  std::string name_space;
  std::string token_file;
  std::string cookie_file;
  std::string ca_file;
  int timeout_seconds = 60;

  void AddTo(std::vector<Flag>& flags);
  // Fills in what is unset from the environment. A failure is a mistake in the
  // command line.
  absl::Status Complete();
};

// How `submit` starts a pipeline.
struct StartFlags {
  std::string experiment = "Default";
  std::string run_name;
  std::string pipeline_root;
  std::string service_account;
  // Check() allows one value in all. A list tells an empty value, as from an
  // unset variable, from none, which would start a run.
  std::vector<std::string> cron;
  std::vector<std::string> every;
  int max_concurrency = 1;
  bool no_catch_up = false;
  bool wait = false;
  bool json = false;
  // Set by `cluster upload`, which starts nothing.
  bool upload_only = false;

  void AddTo(std::vector<Flag>& flags);
  // Checks that the flags fit together. A failure is a mistake in the command
  // line.
  absl::Status Check() const;

  bool is_schedule() const { return !cron.empty() || !every.empty(); }
  // Returns `every` as a duration, or zero if it is not one.
  absl::Duration interval() const;
};

Flag WaitFlag(bool& wait);
Flag JsonFlag(bool& json);

// Prints the failure, and returns the exit status for bad usage.
int BadUsage(const absl::Status& failure);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_CLUSTER_FLAGS_H_
