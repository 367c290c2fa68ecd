// Lays out a virtual environment on top of the user's Python. Python's own venv
// module cannot: its environments lose the packages of the one that made them,
// and do not survive a move.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_VIRTUAL_ENVIRONMENT_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_VIRTUAL_ENVIRONMENT_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/environment.h"
#include "penstock/runtime/runner/launching/keepers.h"
#include "penstock/runtime/runner/launching/stopper.h"

namespace penstock::runner::internal {

// What a Python says of itself.
struct Interpreter {
  // The program that is under all virtual environments.
  std::string program;
  // Such as "3.11".
  std::string version;
  std::string prefix;
  // The folders of its installed packages, in the order of their precedence.
  std::vector<std::string> sites;
  bool has_pip = false;
  // Whether PYTHONPATH leads to installed packages, and not only to modules.
  bool has_packages_on_path = false;
  // It covers all of this, and the name and version of every package.
  std::string digest;
};

// Asks the program `python`, as a process with `environment` would find it.
absl::StatusOr<Interpreter> AskInterpreter(const std::string& python,
                                           std::vector<std::string> environment,
                                           Keepers& keepers, Stopper& stop);

// Returns the folder of the packages of the environment at `folder`.
std::string SiteFolder(const Interpreter& python, const std::string& folder);

// Makes an environment that has no packages of its own. It sees those of the
// environment at `base`, if that is not empty, and then the user's.
absl::Status LayOutEnvironment(const Interpreter& python,
                               const std::string& folder,
                               const std::string& base = "");

// Takes the environment's path out of the scripts that pip has put in it.
absl::Status MakeScriptsMovable(const std::string& folder);

// Sets `variables` so that a process, whose PATH would have been `path`, uses
// the environment.
void ActivateEnvironment(const std::string& folder, const std::string& path,
                         Variables& variables);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_VIRTUAL_ENVIRONMENT_H_
