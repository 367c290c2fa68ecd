// Gives a task its own copies of its inputs, as on a cluster: one that changes
// them, or one that is not observed and so cannot be kept from that.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_INPUT_COPIES_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_INPUT_COPIES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/launch.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

class InputCopies {
 public:
  static std::string FolderOf(const Launch& launch) {
    return launch.folder + ".inputs";
  }

  // Puts a link to its original in the place of each copy that is unchanged. An
  // output that names a copy so stays right.
  ~InputCopies();

  // Copies the local input artifacts, and returns the command that names the
  // copies. Call it once.
  absl::StatusOr<std::vector<std::string>> Make(const Launch& launch,
                                                const RunContext& run);

 private:
  struct Copy {
    std::string path;
    std::string original;
    uint64_t versions = 0;
  };
  std::vector<Copy> copies_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_INPUT_COPIES_H_
