// The `run` verb: runs IR on this machine for someone at a terminal.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUN_RUN_COMMAND_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUN_RUN_COMMAND_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "penstock/tools/cli/inputs/input_flags.h"
#include "penstock/tools/cli/verbs/run/supply_flags.h"

namespace penstock::ir {
struct Document;
struct HostAccess;
}  // namespace penstock::ir

namespace penstock::cli {

struct RunFlags {
  InputFlags inputs;
  std::string root = ".penstock";
  // These four are as in runner::RunOptions.
  int jobs = 0;
  double cpus = 0;
  int64_t memory_bytes = 0;
  std::optional<std::vector<std::string>> gpus;
  bool no_cache = false;
  std::vector<std::string> force;
  std::vector<std::string> reuse;
  bool no_observe = false;
  std::vector<std::string> unobserved;
  std::vector<std::string>
      only_env;  // Each has names, with commas between them.
  std::string resume;
  bool fail_fast = false;
  std::string until;
  bool dry_run = false;
  bool on_host = false;
  bool in_images = false;
  std::string engine;
  SupplyFlags supplies;
  bool json = false;
};

// Runs `document` and returns the program's exit status. Results go to standard
// output, progress and errors to standard error. Relative paths are relative to
// the working directory. Handles SIGINT, SIGTERM and SIGHUP while it runs.
int RunCommand(const ir::Document& document, const ir::HostAccess& host_access,
               const RunFlags& flags);

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUN_RUN_COMMAND_H_
