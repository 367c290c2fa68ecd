#include "penstock/runtime/runner/storage/removal.h"

#include <unistd.h>

#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/storage/database.h"
#include "penstock/runtime/runner/storage/run_lock.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// A deleted run keeps an empty row for as long as it has files.
absl::Status Forget(Database& database, const std::set<std::string>& ids) {
  for (const std::string& id : ids) {
    if (RunLock::IsHeld(database.RunFolder(id))) {
      return absl::FailedPreconditionError(
          absl::StrCat("run ", id, " is still running"));
    }
    PENSTOCK_RETURN_IF_ERROR(database.Execute(
        "UPDATE runs SET deleted = 1, info = x'' WHERE id = ?", {id}));
  }
  return database.Script(R"(
      DELETE FROM tasks WHERE run NOT IN (SELECT number FROM runs WHERE NOT deleted);
      DELETE FROM holds WHERE run NOT IN (SELECT number FROM runs WHERE NOT deleted);
      DELETE FROM results WHERE id NOT IN (SELECT result FROM holds))");
}

absl::Status DropUnusedPieces(Database& database) {
  Pieces& pieces = database.pieces();
  Pieces::Ids used;
  absl::Status status;
  status.Update(database.Query(
      "SELECT info, 0 FROM runs UNION ALL SELECT record, 0 FROM tasks UNION "
      "ALL SELECT record, 0 FROM results UNION ALL SELECT evidence, 1 "
      "FROM results",
      {}, [&](const SqlRow& row) {
        const absl::Status marked = row.Integer(1) != 0
                                        ? pieces.MarkList(row.Bytes(0), used)
                                        : pieces.Mark(row.Bytes(0), used);
        if (!absl::IsDataLoss(marked)) status.Update(marked);
      }));
  PENSTOCK_RETURN_IF_ERROR(status);
  return pieces.DeleteAllBut(used);
}

absl::Status DropUnusedDigests(Database& database) {
  PENSTOCK_RETURN_IF_ERROR(
      database.Execute("DELETE FROM digests WHERE NOT EXISTS (SELECT 1 FROM "
                       "runs WHERE NOT deleted)"));
  std::vector<std::string> gone;
  PENSTOCK_RETURN_IF_ERROR(
      database.Query("SELECT folder FROM digests", {}, [&](const SqlRow& row) {
        if (access(database.paths().Restore(row.Bytes(0)).c_str(), F_OK) != 0)
          gone.emplace_back(row.Bytes(0));
      }));
  for (const std::string& folder : gone) {
    PENSTOCK_RETURN_IF_ERROR(database.Execute(
        "DELETE FROM digests WHERE folder = ?", {Database::Blob{folder}}));
  }
  return absl::OkStatus();
}

// Deleted bytes also linger in the slack of pages, and in the log.
absl::Status Compact(Database& database) {
  PENSTOCK_RETURN_IF_ERROR(database.Transact([&] {
    PENSTOCK_RETURN_IF_ERROR(DropUnusedDigests(database));
    return DropUnusedPieces(database);
  }));
  PENSTOCK_RETURN_IF_ERROR(database.Execute("VACUUM"));
  PENSTOCK_ASSIGN_OR_RETURN(const int64_t busy,
                            database.Number("PRAGMA wal_checkpoint(TRUNCATE)"));
  if (busy == 0) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat("another process is reading ", database.file(),
                   ", so deleted records are still in its log; clean again "
                   "when that has ended"));
}

// Doing it again after a failure goes on where it stopped.
absl::Status RemoveFrom(Database& database, const std::set<std::string>& ids,
                        const SweepOptions& options, uint64_t& bytes) {
  PENSTOCK_RETURN_IF_ERROR(
      database.Transact([&] { return Forget(database, ids); }));
  // A file that cannot be deleted is no reason to keep the records.
  absl::Status status = Sweep(database, options, bytes);
  if (!options.dry_run) status.Update(Compact(database));
  return status;
}

}  // namespace

absl::StatusOr<uint64_t> RemoveRuns(const std::string& root,
                                    const std::set<std::string>& ids,
                                    const SweepOptions& options) {
  uint64_t bytes = 0;
  const auto remove_in_place = [&]() -> absl::Status {
    PENSTOCK_ASSIGN_OR_RETURN(
        const auto database,
        Database::Open(root, Database::IfMissing::kCreate));
    return RemoveFrom(*database, ids, options, bytes);
  };
  if (!options.dry_run) {
    const absl::Status status = remove_in_place();
    if (status.ok()) return bytes;
    if (!absl::IsResourceExhausted(status)) return status;
  }

  // A copy in memory tells which files can go, with no write to the disk.
  PENSTOCK_ASSIGN_OR_RETURN(auto copy, Database::OpenCopy(root));
  absl::Status status = RemoveFrom(*copy, ids, options, bytes);
  if (!options.dry_run) {
    PENSTOCK_ASSIGN_OR_RETURN(const bool saved, copy->SaveCopy());
    copy.reset();
    if (!saved) status = remove_in_place();
  }
  PENSTOCK_RETURN_IF_ERROR(status);
  return bytes;
}

}  // namespace penstock::runner::internal
