// Finds the files of this machine that a `pip install` names.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_LOCAL_REQUIREMENTS_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_LOCAL_REQUIREMENTS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/python/install_script.h"

namespace penstock::runner::internal {

// Returns the existing file or folder that a requirement names, as in ./lib,
// ./lib[extra], a-1.0-py3-none-any.whl or `a @ file:///lib`.
std::optional<std::string> LocalPathIn(std::string_view requirement);

struct LocalFiles {
  // These have absolute paths, and a folder comes before what is in it.
  std::vector<std::string> files;
  std::vector<std::string> folders;
  // The wheels that are requirements themselves.
  std::vector<std::string> wheels;
};

// Adds what is at and under `path`, without the runner's `root`, virtual
// environments, and what building a package leaves behind.
void AddSourceTree(const std::string& path, const std::string& root,
                   LocalFiles& found);

// Returns all that the installs name, also through files of requirements.
LocalFiles FindLocalFiles(const std::vector<PipInstall>& installs,
                          const std::string& root);

// Returns a digest of the names and content of files.
absl::StatusOr<std::string> DigestOfFiles(
    const std::vector<std::string>& files);

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_PYTHON_LOCAL_REQUIREMENTS_H_
