// Gives the tasks of one run what a cluster would: the values of secrets and
// config maps, the folders of volume claims, and copies of remote inputs.
//
// A task goes without whatever the user has not given at all, with a note,
// since it may never run, or may find the same in the user's own files or
// variables. What was given but cannot serve is an error.

#ifndef PENSTOCK_RUNTIME_RUNNER_SUPPLIES_SUPPLIES_H_
#define PENSTOCK_RUNTIME_RUNNER_SUPPLIES_SUPPLIES_H_

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "penstock/runtime/runner/launching/environment.h"
#include "penstock/runtime/runner/launching/launch.h"
#include "penstock/runtime/runner/launching/placement.h"
#include "penstock/runtime/runner/scheduling/scheduler.h"
#include "penstock/runtime/runner/supplies/claims.h"
#include "penstock/runtime/runner/supplies/given.h"
#include "penstock/runtime/runner/supplies/keyed_digest.h"
#include "penstock/runtime/runner/supplies/private_folder.h"
#include "penstock/runtime/runner/supplies/remote_inputs.h"
#include "penstock/runtime/runner/supply_options.h"

namespace penstock::runner::internal {

// Thread-safe.
class Supplies {
 public:
  // Reads the values, and fails with a line for each that it cannot read.
  // `inherited` is RunOptions::only_variables. `workflow` and `run` must
  // outlive the result.
  static absl::StatusOr<std::unique_ptr<Supplies>> Read(
      const SupplyOptions& options, const Workflow& workflow,
      const RunContext& run, PlacementRules rules,
      std::optional<std::vector<std::string>> inherited);

  // Returns what must stand in a cache key for each of the user's variables
  // that holds a secret, since processes inherit those too.
  Variables Masks();

  // Before any task starts, tells of what is missing as far as that is known.
  void Check(const Bindings& arguments, Mistakes& mistakes);

  // Whether Provide() has anything to do. It is quick.
  bool AreNeededBy(const ReadyTask& task) const;

  // Sets `launch.supplied` and the task's downloads. It can take long.
  absl::Status Provide(ReadyTask& task, Launch& launch);

 private:
  Supplies(const SupplyOptions& options, Given given, const Workflow& workflow,
           const RunContext& run, PlacementRules rules,
           std::optional<std::vector<std::string>> inherited);

  bool IsContainer(const Task& task) const;
  bool IsGiven(const ObjectName& object) const;
  std::string DigestOfValue(std::string_view value);
  void Note(const std::string& subject, const std::string& sentence);
  void NoteMissing(const Task& task, const Need& need,
                   const ObjectName& object);
  absl::Status CheckKeys(const Need& need, const ObjectName& object) const;
  absl::Status CheckMount(const Task& task, const std::string& target,
                          const std::string& source) const;
  absl::Status CheckGiven(const Task& task, const Need& need,
                          const ObjectName& object) const;
  absl::StatusOr<std::string> FolderOf(const ObjectName& object);
  absl::Status AddValues(const Need& need, const ObjectName& object,
                         Supplied& supplied);
  absl::Status AddClaim(const Task& task, const Need& need,
                        const ObjectName& object, Supplied& supplied);
  void AddDownloads(const ReadyTask& task, Launch& launch);
  void AddClaimChange(VolumeStep step, Supplied& supplied);

  const std::function<void(const std::string&)> on_note_;
  const Given given_;
  const Workflow& workflow_;
  const RunContext& run_;
  const PlacementRules rules_;
  const std::optional<std::vector<std::string>> inherited_;
  PrivateFolder private_;
  CreatedClaims claims_;
  RemoteInputs remote_;

  std::mutex mutex_;
  std::optional<DigestKey> key_;
  std::set<std::string> noted_;
  // The secrets and config maps that have been written out as files.
  std::map<ObjectName, std::string> folders_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_SUPPLIES_SUPPLIES_H_
