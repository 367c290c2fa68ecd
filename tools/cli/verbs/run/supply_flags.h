// The flags of `run` that stand in for what a cluster gives a task.

#ifndef PENSTOCK_TOOLS_CLI_VERBS_RUN_SUPPLY_FLAGS_H_
#define PENSTOCK_TOOLS_CLI_VERBS_RUN_SUPPLY_FLAGS_H_

#include <string>
#include <vector>

#include "penstock/runtime/runner/supply_options.h"
#include "penstock/tools/cli/verb.h"

namespace penstock::cli {

struct SupplyFlags {
  // The flags write to this object, which must outlive them.
  void AddTo(std::vector<Flag>& flags);

  runner::SupplyOptions Options() const;

  // The program `penstock-cluster`, named as for PathBeside().
  std::string downloader;
  bool no_download = false;
  // Each has names, with commas between them.
  std::vector<std::string> container_env;
  // What the other flags set.
  runner::SupplyOptions given;
};

}  // namespace penstock::cli

#endif  // PENSTOCK_TOOLS_CLI_VERBS_RUN_SUPPLY_FLAGS_H_
