#include "penstock/runtime/runner/store.h"

#include <filesystem>
#include <set>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/storage/database.h"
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
  PENSTOCK_RETURN_IF_ERROR(run.status());
  if (run->state == State::kRunning && !was_locked &&
      !RunLock::IsHeld(folder)) {
    run->state = State::kInterrupted;
    run->message = "its process died, or could not write to the store";
  }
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

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::string& root) {
  std::error_code error;
  const std::filesystem::path path =
      std::filesystem::absolute(root.empty() ? "." : root, error);
  if (error) return absl::ErrnoToStatus(error.value(), "no working directory");
  PENSTOCK_ASSIGN_OR_RETURN(
      auto database,
      Database::Open(path.lexically_normal(), Database::IfMissing::kFail));
  return std::unique_ptr<Store>(new Store(std::move(database)));
}

Store::Store(std::unique_ptr<Database> database)
    : database_(std::move(database)) {}

Store::~Store() = default;

absl::StatusOr<std::vector<RunInfo>> Store::ListRuns() {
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
  PENSTOCK_ASSIGN_OR_RETURN(const RunInfo run, ReadRun(*database_, id));
  // Sorts row numbers only: SQLite would otherwise copy every record to sort.
  return database_->Query(
      "SELECT record FROM tasks WHERE rowid IN (SELECT tasks.rowid FROM tasks "
      "JOIN runs ON run = runs.number WHERE id = ?) ORDER BY rowid",
      {id}, [&](const SqlRow& row) {
        TaskRecord task =
            internal::ReadTask(*database_, row.Bytes(0)).value_or(TaskRecord());
        if (run.state != State::kRunning &&
            (task.state == State::kRunning || task.state == State::kRetrying)) {
          task.state = State::kInterrupted;
        }
        visit(task);
      });
}

absl::StatusOr<Removal> Store::DeleteRuns(const std::vector<std::string>& ids) {
  const std::set<std::string> distinct(ids.begin(), ids.end());
  PENSTOCK_ASSIGN_OR_RETURN(
      database_,
      Database::Open(database_->root(), Database::IfMissing::kCreate));
  PENSTOCK_RETURN_IF_ERROR(database_->Transact([&] {
    for (const std::string& id : distinct) {
      int64_t number = 0;
      PENSTOCK_RETURN_IF_ERROR(database_->Query(
          "UPDATE runs SET deleted = 1 WHERE id = ? AND NOT deleted RETURNING "
          "number",
          {id}, [&](const SqlRow& row) { number = row.Integer(0); }));
      if (number == 0) return NoSuchRun(*database_, id);
      if (RunLock::IsHeld(database_->RunFolder(id))) {
        return absl::FailedPreconditionError(
            absl::StrCat("run ", id, " is still running"));
      }
      PENSTOCK_RETURN_IF_ERROR(
          database_->Execute("DELETE FROM tasks WHERE run = ?", {number}));
    }
    return database_->Execute(
        "DELETE FROM holds WHERE run IN (SELECT number FROM runs WHERE "
        "deleted)");
  }));
  PENSTOCK_ASSIGN_OR_RETURN(
      const uint64_t bytes,
      internal::Sweep(*database_, internal::SweepScope::kDeletedRuns));
  return Removal{distinct.size(), bytes};
}

absl::StatusOr<Removal> Store::CleanUp() {
  PENSTOCK_ASSIGN_OR_RETURN(
      database_,
      Database::Open(database_->root(), Database::IfMissing::kCreate));
  PENSTOCK_ASSIGN_OR_RETURN(
      const uint64_t bytes,
      internal::Sweep(*database_, internal::SweepScope::kAllRuns));
  return Removal{.bytes = bytes};
}

}  // namespace penstock::runner
