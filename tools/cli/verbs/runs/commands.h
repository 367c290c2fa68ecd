// What each verb under `runs` does. They print results on standard output.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUNS_COMMANDS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUNS_COMMANDS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/runner/store.h"

namespace penstock::cli {

struct RunsFlags {
  std::string root = ".penstock";
  std::string run = "last";
  std::vector<std::string> runs;
  std::string task;
  std::string output;
  // The value of --keep, which is negative if the flag was not given.
  int keep = -1;
  bool dry_run = false;
  bool failed = false;
  bool follow = false;
  bool json = false;
};

absl::Status ListRuns(runner::Store& store, const RunsFlags& flags);
absl::Status ShowRun(runner::Store& store, const RunsFlags& flags);
absl::Status PrintLogs(runner::Store& store, const RunsFlags& flags);
absl::Status PrintOutputs(runner::Store& store, const RunsFlags& flags);
absl::Status WriteReport(runner::Store& store, const RunsFlags& flags);
absl::Status DeleteRuns(runner::Store& store, const RunsFlags& flags);
absl::Status CleanRuns(runner::Store& store, const RunsFlags& flags);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUNS_COMMANDS_H_
