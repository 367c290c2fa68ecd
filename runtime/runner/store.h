// Reads and cleans up the runs that are kept under one root.
//
//   PENSTOCK_ASSIGN_OR_RETURN(auto store, Store::Open(".penstock"));
//   PENSTOCK_ASSIGN_OR_RETURN(RunInfo run, store->FindRun("last"));
//   return store->ForEachTask(run.id, [](const TaskRecord& task) { ... });

#ifndef PENSTOCK_RUNTIME_RUNNER_STORE_H_
#define PENSTOCK_RUNTIME_RUNNER_STORE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "nlohmann/json.hpp"
#include "penstock/runtime/runner/records.h"

namespace penstock::runner {
namespace internal {
class Database;
}  // namespace internal

// The checkout that held a run's working directory when the run started.
struct GitState {
  // The whole hash.
  std::string commit;
  // Whether a tracked file differed from that commit.
  bool has_changes = false;
};

// Numbers by name, such as "evaluate.accuracy".
using Metrics = std::map<std::string, nlohmann::json>;

struct RunInfo {
  std::string id;
  std::string pipeline;
  // kRunning, kInterrupted, kDamaged, or else how it ended. Of a damaged run,
  // only the id, the folder and the IR file are known.
  State state = State::kRunning;
  std::string message;
  absl::Time start_time;
  // Unset while it runs, and if it was interrupted.
  std::optional<absl::Time> end_time;
  // As in RunOptions.
  std::vector<std::pair<std::string, std::string>> params;
  Ports outputs;
  // Absolute paths.
  std::string folder;
  std::string ir_file;
  std::string working_directory;
  // Where the run was started, if that folder has since moved with the root.
  std::string former_working_directory;
  // Unset if it did not start in a Git repository.
  std::optional<GitState> git;
  // The values of the pipeline's inputs, defaults included. Unset in the runs
  // of earlier releases.
  std::optional<Ports> inputs;
  // The values of its tasks' Metrics artifacts, which saves reading the tasks.
  // Unset until it has ended, if they are very many, and in those runs too.
  std::optional<Metrics> metrics;
};

// The cache note of a task that reused another run's result is this and the id
// of that run.
inline constexpr char kMadeByRun[] = "made by run ";

struct Removal {
  size_t runs = 0;
  uint64_t bytes = 0;
  std::vector<std::string> ids;
};

struct CleanOptions {
  // If set, also deletes the ended runs of each pipeline, except the newest
  // `keep` and the last that succeeded. 0 deletes all, damaged ones too.
  std::optional<int> keep;
  // Only finds out what would be deleted.
  bool dry_run = false;
};

// Use one from one thread at a time. Any number of stores and runs, in any
// number of processes, may share a root.
class Store {
 public:
  // Creates nothing: fails with NotFound if `root` has never kept a run, and
  // with FailedPrecondition if a later version of Penstock wrote it.
  // Reading needs neither the right to write nor room on the disk.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::string& root);
  ~Store();

  // The newest first.
  absl::StatusOr<std::vector<RunInfo>> ListRuns();

  // `name` is an id, the start of only one id, or "last".
  absl::StatusOr<RunInfo> FindRun(const std::string& name);

  // Visits the latest record of each task, in the order in which they began.
  // One that was running when the run's process died is kInterrupted. One
  // whose record cannot be read is kDamaged, and has only its name and path.
  absl::Status ForEachTask(const std::string& id,
                           const std::function<void(const TaskRecord&)>& visit);

  // Forgets the runs, with the cache entries that only they have, and deletes
  // their files, except those that another run still refers to. Those go with
  // the last such run. Fails, having done nothing, if one is running.
  absl::StatusOr<Removal> DeleteRuns(const std::vector<std::string>& ids);

  // Deletes what no kept run refers to: the files of attempts that a resumed
  // run replaced, and whatever an interrupted deletion left. Leaves running
  // runs, and files that Penstock did not make, alone. When no run is left, the
  // environments of Python components go too.
  absl::StatusOr<Removal> CleanUp(const CleanOptions& options = {});

 private:
  explicit Store(std::string root);

  absl::Status Connect();

  const std::string root_;
  // Null after a deletion, until the next call.
  std::unique_ptr<internal::Database> database_;
};

}  // namespace penstock::runner

#endif  // PENSTOCK_RUNTIME_RUNNER_STORE_H_
