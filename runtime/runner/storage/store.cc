#include "penstock/runtime/runner/store.h"

#include <filesystem>
#include <map>
#include <set>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/storage/database.h"
#include "penstock/runtime/runner/storage/moved_links.h"
#include "penstock/runtime/runner/storage/removal.h"
#include "penstock/runtime/runner/storage/rows.h"
#include "penstock/runtime/runner/storage/run_lock.h"
#include "penstock/runtime/runner/storage/sweep.h"
#include "penstock/sdk/base/quoting.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner {
namespace {

using internal::Database;
using internal::RunLock;
using internal::SqlRow;

constexpr char kDamagedRecord[] = "its record in the store is damaged";

absl::Status NoSuchRun(const Database& database, const std::string& name) {
  return absl::NotFoundError(absl::StrCat("there is no run ", Quoted(name),
                                          " in ", database.RunFolder("")));
}

absl::StatusOr<RunInfo> ReadRun(Database& database, const std::string& id) {
  const std::string folder = database.RunFolder(id);
  // Looking at the lock on both sides of the query allows for a run that ends,
  // or is resumed, meanwhile.
  const bool was_locked = RunLock::IsHeld(folder);
  absl::StatusOr<RunInfo> run = NoSuchRun(database, id);
  PENSTOCK_RETURN_IF_ERROR(
      database.Query("SELECT info FROM runs WHERE id = ? AND NOT deleted", {id},
                     [&](const SqlRow& row) {
                       run = internal::ReadRunInfo(database, row.Bytes(0));
                     }));
  if (absl::IsDataLoss(run.status())) {
    run = RunInfo{.state = was_locked ? State::kRunning : State::kDamaged,
                  .message = kDamagedRecord};
  }
  PENSTOCK_RETURN_IF_ERROR(run.status());
  if (run->state == State::kRunning && !was_locked &&
      !RunLock::IsHeld(folder)) {
    run->state = State::kInterrupted;
    run->message = "its process died, or could not write to the store";
  }
  run->id = id;
  run->folder = folder;
  run->ir_file = absl::StrCat(folder, "/", internal::kIrFile);
  return *std::move(run);
}

// The newest first.
absl::StatusOr<std::vector<std::string>> RunIds(Database& database) {
  std::vector<std::string> ids;
  PENSTOCK_RETURN_IF_ERROR(database.Query(
      "SELECT id FROM runs WHERE NOT deleted ORDER BY number DESC", {},
      [&](const SqlRow& row) { ids.emplace_back(row.Bytes(0)); }));
  return ids;
}

// `runs` has the newest first. A damaged run may have been a pipeline's last
// success, so it stays as long as any run does.
std::vector<std::string> RunsBeyond(int keep,
                                    const std::vector<RunInfo>& runs) {
  std::map<std::string, int> seen;
  std::set<std::string> have_succeeded;
  std::vector<std::string> old;
  for (const RunInfo& run : runs) {
    if (run.state == State::kRunning) continue;
    const bool is_recent = ++seen[run.pipeline] <= keep;
    const bool is_last_success = run.state == State::kSucceeded &&
                                 have_succeeded.insert(run.pipeline).second;
    const bool stays =
        is_recent || is_last_success || run.state == State::kDamaged;
    if (keep == 0 || !stays) old.push_back(run.id);
  }
  return old;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::string& root) {
  std::error_code error;
  const std::filesystem::path path =
      std::filesystem::absolute(root.empty() ? "." : root, error);
  if (error) return absl::ErrnoToStatus(error.value(), "no working directory");
  std::unique_ptr<Store> store(new Store(path.lexically_normal()));
  PENSTOCK_RETURN_IF_ERROR(store->Connect());
  return store;
}

Store::Store(std::string root) : root_(std::move(root)) {}

Store::~Store() = default;

absl::Status Store::Connect() {
  if (database_ != nullptr) return absl::OkStatus();
  PENSTOCK_ASSIGN_OR_RETURN(database_,
                            Database::Open(root_, Database::IfMissing::kFail));
  // The outputs of a moved store must lead somewhere before its next run, too.
  // If that cannot be recorded, the store can still be read.
  if (database_->is_writable())
    internal::MendMovedLinks(*database_).IgnoreError();
  return absl::OkStatus();
}

absl::StatusOr<std::vector<RunInfo>> Store::ListRuns() {
  PENSTOCK_RETURN_IF_ERROR(Connect());
  PENSTOCK_ASSIGN_OR_RETURN(const auto ids, RunIds(*database_));
  std::vector<RunInfo> runs;
  for (const std::string& id : ids) {
    absl::StatusOr<RunInfo> run = ReadRun(*database_, id);
    if (absl::IsNotFound(run.status())) continue;  // Deleted meanwhile.
    PENSTOCK_ASSIGN_OR_RETURN(runs.emplace_back(), std::move(run));
  }
  return runs;
}

absl::StatusOr<RunInfo> Store::FindRun(const std::string& name) {
  PENSTOCK_RETURN_IF_ERROR(Connect());
  PENSTOCK_ASSIGN_OR_RETURN(auto ids, RunIds(*database_));
  if (name != "last") {
    std::erase_if(ids, [&](const std::string& id) {
      return name.empty() || !id.starts_with(name);
    });
    if (ids.size() > 1) {
      return absl::InvalidArgumentError(
          absl::StrCat(ids.size(), " runs start with ", Quoted(name),
                       ", such as ", ids[0], " and ", ids[1]));
    }
  }
  if (ids.empty()) return NoSuchRun(*database_, name);
  return ReadRun(*database_, ids.front());
}

absl::Status Store::ForEachTask(
    const std::string& id,
    const std::function<void(const TaskRecord&)>& visit) {
  PENSTOCK_RETURN_IF_ERROR(Connect());
  PENSTOCK_ASSIGN_OR_RETURN(const RunInfo run, ReadRun(*database_, id));
  absl::Status status;
  // Sorts row numbers only: SQLite would otherwise copy every record to sort.
  status.Update(database_->Query(
      "SELECT record, path FROM tasks WHERE rowid IN (SELECT tasks.rowid FROM "
      "tasks JOIN runs ON run = runs.number WHERE id = ?) ORDER BY rowid",
      {id}, [&](const SqlRow& row) {
        absl::StatusOr<TaskRecord> task =
            internal::ReadTask(*database_, row.Bytes(0));
        if (absl::IsDataLoss(task.status())) {
          const std::string path(row.Bytes(1));
          task = TaskRecord{.name = path.substr(path.rfind('/') + 1),
                            .path = path,
                            .label = LabelOfPath(path),
                            .state = State::kDamaged,
                            .message = kDamagedRecord};
        }
        status.Update(task.status());
        if (!status.ok()) return;
        if (run.state != State::kRunning && (task->state == State::kRunning ||
                                             task->state == State::kRetrying)) {
          task->state = State::kInterrupted;
        }
        visit(*task);
      }));
  return status;
}

absl::StatusOr<Removal> Store::DeleteRuns(const std::vector<std::string>& ids) {
  PENSTOCK_RETURN_IF_ERROR(Connect());
  const std::set<std::string> distinct(ids.begin(), ids.end());
  for (const std::string& id : distinct)
    PENSTOCK_RETURN_IF_ERROR(ReadRun(*database_, id).status());
  database_.reset();
  PENSTOCK_ASSIGN_OR_RETURN(const uint64_t bytes,
                            internal::RemoveRuns(root_, distinct, {}));
  return Removal{distinct.size(), bytes, {distinct.begin(), distinct.end()}};
}

absl::StatusOr<Removal> Store::CleanUp(const CleanOptions& options) {
  std::vector<std::string> ids;
  if (options.keep) {
    if (*options.keep < 0)
      return absl::InvalidArgumentError(
          "the number of runs to keep cannot be negative");
    PENSTOCK_ASSIGN_OR_RETURN(const std::vector<RunInfo> runs, ListRuns());
    ids = RunsBeyond(*options.keep, runs);
  }
  database_.reset();
  PENSTOCK_ASSIGN_OR_RETURN(
      const uint64_t bytes,
      internal::RemoveRuns(root_, {ids.begin(), ids.end()},
                           {.everywhere = true, .dry_run = options.dry_run}));
  return Removal{ids.size(), bytes, ids};
}

}  // namespace penstock::runner
