// Looks for calls of `pip install` in a command that may be in any language.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_PIP_CALLS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_PIP_CALLS_H_

#include <string>
#include <string_view>
#include <vector>

namespace penstock::runner::internal {

struct PipCalls {
  // Whether the command has the word `pip`, and soon after it `install`.
  bool installs = false;
  // Whether such a pip or its Python is named by a path or by a minor version,
  // so that PATH may not decide which it is. This is false if the command makes
  // a virtual environment, since that is what it would name.
  bool names_another_python = false;
};

PipCalls FindPipCalls(const std::vector<std::string>& command);

// Takes --user, which pip refuses in a virtual environment, out of the lines of
// a shell script that call `pip install`.
std::string WithoutUserOption(std::string_view script);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_PIP_CALLS_H_
