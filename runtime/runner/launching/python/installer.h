// Fills an environment with pip.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_INSTALLER_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_INSTALLER_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/runner/launching/environment.h"
#include "penstock/runtime/runner/launching/keepers.h"
#include "penstock/runtime/runner/launching/python/install_script.h"
#include "penstock/runtime/runner/launching/python/virtual_environment.h"
#include "penstock/runtime/runner/launching/stopper.h"

namespace penstock::runner::internal {

struct Installer {
  // Gives the environment a pip of its own, if it would see none.
  absl::Status ProvidePip(const Interpreter& python) const;

  absl::Status Install(PipInstall install) const;

  // An environment that has been laid out, and the runner's root.
  std::string folder;
  std::string root;
  // All of pip's variables, with which the environment is active.
  Variables variables;
  std::string log;
  Keepers& keepers;
  Stopper& stop;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_INSTALLER_H_
