// The folders that stand for the volume claims that a run's tasks create.

#ifndef PENSTOCK_RUNTIME_RUNNER_SUPPLIES_CLAIMS_H_
#define PENSTOCK_RUNTIME_RUNNER_SUPPLIES_CLAIMS_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/status.h"

namespace penstock::runner::internal {

// Returns the name of the folder that keeps a created claim.
std::string ClaimFolderName(const std::string& name);

// Thread-safe.
class CreatedClaims {
 public:
  // The claims are kept in `folder`, which need not exist yet.
  explicit CreatedClaims(std::string folder) : folder_(std::move(folder)) {}
  ~CreatedClaims();

  // A claim that an earlier start of the run left keeps its files.
  absl::Status Create(const std::string& name);

  // Removes the claim's folder: at once, or with this object if a task is using
  // it. A claim that was not created is left alone.
  absl::Status Delete(const std::string& name);

  // Returns the folder of a claim, which is in use while the result lives. It
  // is null if no task has created the claim, or one has deleted it.
  std::shared_ptr<const std::string> Find(const std::string& name);

 private:
  struct Claim {
    std::shared_ptr<const std::string> folder;
    bool is_deleted = false;
  };

  const std::string folder_;
  std::mutex mutex_;
  std::map<std::string, Claim> claims_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SUPPLIES_CLAIMS_H_
