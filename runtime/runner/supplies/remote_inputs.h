// Keeps copies of objects of S3, MinIO and Google Cloud Storage under a root.
//
// A copy is ROOT/downloads/DIGEST/NAME, where the digest covers the URI and the
// version. So it never changes, and a new version does not disturb a run that
// is reading the old one. It is filled as DIGEST.part, under a lock, and
// renamed.

#ifndef PENSTOCK_RUNTIME_RUNNER_SUPPLIES_REMOTE_INPUTS_H_
#define PENSTOCK_RUNTIME_RUNNER_SUPPLIES_REMOTE_INPUTS_H_

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/keepers.h"
#include "penstock/runtime/runner/launching/stopper.h"
#include "penstock/runtime/runner/workflow/context.h"

namespace penstock::runner::internal {

// Returns where a cluster puts such an input, such as /s3/team/a.csv. It is
// empty if the URI is not one of those stores'.
std::string PathOnCluster(std::string_view uri);

// Returns the URI of the bucket, such as s3://team.
std::string BucketOf(std::string_view uri);

// Thread-safe. Its methods block.
class RemoteInputs {
 public:
  // `program` and `endpoint` are as in SupplyOptions. `run` must outlive it.
  RemoteInputs(std::string program, std::string endpoint,
               const RunContext& run);
  ~RemoteInputs();

  // Asks the store for the version of an object or a prefix. It sends nothing
  // unless the user has set up that store. With `may_go_without`, a bucket that
  // could not be reached before is not tried again.
  absl::StatusOr<std::string> Version(const std::string& uri,
                                      bool may_go_without, Stopper& stop);

  // Returns the path of the copy, which it downloads if there is none, except
  // in a dry run. `runs clean` leaves it while this object lives.
  absl::StatusOr<std::string> Provide(const std::string& uri,
                                      const std::string& version,
                                      Stopper& stop);

 private:
  absl::StatusOr<std::string> Ask(const char* question,
                                  const std::vector<std::string>& arguments,
                                  Stopper& stop);
  absl::Status KeepCleanersAway(Stopper& stop);
  absl::Status Fill(const std::string& folder, const std::string& uri,
                    const std::string& version, Stopper& stop);

  const std::string program_;
  const std::string endpoint_;
  const RunContext& run_;
  const std::string folder_;
  Keepers keepers_{""};

  std::mutex mutex_;
  int lock_ = -1;
  std::map<std::string, absl::Status> unreachable_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SUPPLIES_REMOTE_INPUTS_H_
