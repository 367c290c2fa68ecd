// Decides which of this process's variables a task gets, and which of those
// count in its cache key.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_ENVIRONMENT_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_ENVIRONMENT_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace penstock::runner::internal {

using Variables = std::map<std::string, std::string>;

// The digests of variables' values by name, packed as the store keeps them.
struct VariableDigests {
  explicit VariableDigests(const Variables& variables);

  std::string packed;
  // The digest of `packed`.
  std::string digest;
};

// It copies this process's variables when it is made, and is then immutable.
class Environment {
 public:
  // If `only` is given, tasks inherit no variable that it does not name.
  // For a variable in `masks`, that text counts in the key in place of its
  // value.
  Environment(const std::optional<std::vector<std::string>>& only,
              const std::string& working_directory,
              const Variables& masks = {});

  // Returns the variables of a task's process, with `own` on top, as
  // NAME=VALUE.
  std::vector<std::string> ForTask(const Variables& own) const;

  // Returns those for a program that Penstock itself starts, such as a
  // container engine or pip: all but the cluster's token, with `own` on top.
  std::vector<std::string> ForTool(const Variables& own = {}) const;

  // Returns the digests of what ForTask() gives, apart from the variables that
  // only describe the terminal or the login.
  std::shared_ptr<const VariableDigests> Digests(const Variables& own) const;

 private:
  Variables for_tools_;
  Variables for_tasks_;
  Variables in_key_;
  std::shared_ptr<const VariableDigests> digests_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_ENVIRONMENT_H_
