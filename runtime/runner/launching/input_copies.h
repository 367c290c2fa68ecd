// Gives a task that is not observed its own copies of its inputs, since nothing
// else would keep it from changing them.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_INPUT_COPIES_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_INPUT_COPIES_H_

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/launch.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

class InputCopies {
 public:
  // Puts a link to its original in the place of each copy, so that an output
  // which names a copy stays right.
  ~InputCopies();

  // Copies the local input artifacts, and returns the command that names the
  // copies. Call it once.
  absl::StatusOr<std::vector<std::string>> Make(const Launch& launch,
                                                const RunContext& run);

 private:
  // The key is the path of a copy.
  std::map<std::string, std::string> originals_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_INPUT_COPIES_H_
