// Gives Python components their packages without touching the user's Python.
//
// An environment lies on top of the user's Python or active virtual
// environment, and the versions that the component asks for win. A new one is
// made when the requirements, the index, a PIP_ variable, the interpreter, the
// user's packages, or a local wheel, source folder or file of requirements
// changes. An index's password is not written to it.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_PYTHON_ENVIRONMENTS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_PYTHON_ENVIRONMENTS_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/runner/launching/environment.h"
#include "penstock/runtime/runner/launching/keepers.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// Thread-safe.
class PythonEnvironments {
 public:
  // The arguments must outlive this object.
  PythonEnvironments(const RunContext& run, const Environment& environment,
                     Keepers& keepers);
  ~PythonEnvironments();

  // If `command` would install packages before it runs a Python component, this
  // installs them in an environment under the root, unless that exists. It then
  // changes `command` and the task's own `variables`, so that the task uses the
  // environment and installs nothing. What pip prints goes to the file `log`.
  //
  // If the task would still run pip by itself, it gets one more environment on
  // top, which is its alone. That goes in the new folder `own`, which the
  // caller removes after the attempt.
  absl::Status Adapt(std::vector<std::string>& command, Variables& variables,
                     const std::string& own, const std::string& log,
                     Stopper& stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_PYTHON_ENVIRONMENTS_H_
