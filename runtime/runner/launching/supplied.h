// What one task gets in place of a cluster's secrets, config maps, volume
// claims and downloads. None of it goes into the task's record.

#ifndef PENSTOCK_RUNTIME_RUNNER_LAUNCHING_SUPPLIED_H_
#define PENSTOCK_RUNTIME_RUNNER_LAUNCHING_SUPPLIED_H_

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/runner/launching/containers/mounts.h"
#include "penstock/runtime/runner/scheduling/dataflow.h"

namespace penstock::runner::internal {

// Why a task that mounts a claim is not reused.
inline constexpr char kClaimIsUnobserved[] = "it mounts a volume claim";

struct Supplied {
  bool has_claim() const {
    return std::ranges::any_of(
        mounts, [](const auto& mount) { return mount.second.is_writable(); });
  }

  // These go on top of the task's own variables.
  std::map<std::string, std::string> variables;
  // Its volumes, and its downloads at the paths that a cluster gives them.
  Mounts mounts;
  Downloads downloads;
  // What the variables and the volumes add to its fingerprint. No value can be
  // guessed from these.
  std::map<std::string, std::string> key_parts;
  // An empty folder outside the root, which no other user can enter. It is set
  // for a container that has such variables, and a process that has mounts.
  std::string private_folder;
  // For a task that creates or deletes a claim, this does that.
  std::function<absl::Status(const std::string& claim)> change_claim;
  // While this lives, the folders of its claims are not removed.
  std::vector<std::shared_ptr<const std::string>> claims_in_use;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_LAUNCHING_SUPPLIED_H_
