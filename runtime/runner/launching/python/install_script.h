// Reads the shell script with which a Python component installs its packages.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_INSTALL_SCRIPT_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_INSTALL_SCRIPT_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/runtime/runner/launching/environment.h"

namespace penstock::runner::internal {

// The arguments of one `pip install`, without those that only say where to
// install or how much to print.
struct PipInstall {
  bool operator==(const PipInstall&) const = default;

  // Each is one word, such as --no-deps or --index-url=URL.
  std::vector<std::string> options;
  std::vector<std::string> requirements;
};

struct InstallScript {
  // The interpreter's name, such as python3.
  std::string python;
  std::vector<PipInstall> installs;
  // The script that is left: "$0" "$@".
  std::string rest;
};

// Returns nothing unless the script only installs packages and then runs its
// arguments, as those of Kubeflow's SDKs do. For example,
//
//   (python3 -m pip install -q 'six' || python3 -m pip install -q 'six' --user)
//     && "$0" "$@"
//
// has the one install `six`. $NAME in an argument is looked up in `variables`.
std::optional<InstallScript> ParseInstallScript(std::string_view script,
                                                const Variables& variables);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_INSTALL_SCRIPT_H_
