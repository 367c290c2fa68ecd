#include "penstock/runtime/runner/storage/schema.h"

#include <cstddef>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/runtime/runner/storage/rows.h"
#include "penstock/runtime/runner/storage/run_lock.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

constexpr char kTables[] = R"(
  CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    starts INTEGER NOT NULL,
    deleted INTEGER NOT NULL DEFAULT 0,
    info BLOB NOT NULL);
  CREATE TABLE tasks (
    number INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    path TEXT NOT NULL,
    record BLOB NOT NULL,
    UNIQUE (run, path));
  CREATE TABLE results (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    maker TEXT NOT NULL,
    path TEXT NOT NULL,
    record BLOB NOT NULL,
    evidence BLOB NOT NULL);
  CREATE INDEX results_of_key ON results (key);
  CREATE INDEX results_of_task ON results (path, key);
  CREATE TABLE holds (
    path TEXT NOT NULL,
    run INTEGER NOT NULL,
    result INTEGER NOT NULL,
    PRIMARY KEY (path, run)) WITHOUT ROWID;
  CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    bytes BLOB NOT NULL);
  CREATE TABLE place (digest TEXT NOT NULL);
  CREATE TABLE digests (
    folder BLOB PRIMARY KEY,
    checksum TEXT NOT NULL,
    notes BLOB NOT NULL);
)";

// A damaged row stays a damaged row, with nothing in it.
template <typename Record>
absl::StatusOr<std::string> Refold(Database& database,
                                   const absl::StatusOr<Record>& record) {
  if (absl::IsDataLoss(record.status())) return "";
  PENSTOCK_RETURN_IF_ERROR(record.status());
  return database.pieces().Fold(Serialize(database, *record));
}

absl::Status UpgradeRun(Database& database, const SqlRow& row) {
  const std::string_view id = row.Bytes(1);
  if (RunLock::IsHeld(database.RunFolder(id))) {
    return absl::FailedPreconditionError(absl::StrCat(
        "an earlier Penstock is still running run ", id, " in ",
        database.root(), "; wait for it to end, or use another --root"));
  }
  std::string info;
  if (row.Integer(3) == 0) {
    PENSTOCK_ASSIGN_OR_RETURN(
        info, Refold(database, ReadRunInfo(database, row.Bytes(4))));
  }
  return database.Execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?)",
                          {row.Integer(0), id, row.Integer(2), row.Integer(3),
                           Database::Blob{info}});
}

absl::Status UpgradeTask(Database& database, const SqlRow& row) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string record,
                            Refold(database, ReadTask(database, row.Bytes(2))));
  return database.Execute(
      "INSERT INTO tasks (run, path, record) VALUES (?, ?, ?)",
      {row.Integer(0), row.Bytes(1), Database::Blob{record}});
}

}  // namespace

absl::Status CreateTables(Database& database) {
  return database.Script(
      absl::StrCat(kTables, "PRAGMA user_version = ", kFormat));
}

absl::Status UpgradeFormat1(Database& database) {
  // No task of format 1 was observed, so none of its results can be reused.
  PENSTOCK_RETURN_IF_ERROR(database.Script(
      "DROP TABLE results; DROP TABLE digests; ALTER TABLE runs RENAME TO "
      "old_runs; ALTER TABLE tasks RENAME TO old_tasks"));
  PENSTOCK_RETURN_IF_ERROR(CreateTables(database));
  absl::Status status;
  status.Update(
      database.Query("SELECT number, id, starts, deleted, info FROM old_runs",
                     {}, [&](const SqlRow& row) {
                       if (status.ok()) status = UpgradeRun(database, row);
                     }));
  status.Update(
      database.Query("SELECT run, path, record FROM old_tasks ORDER BY rowid",
                     {}, [&](const SqlRow& row) {
                       if (status.ok()) status = UpgradeTask(database, row);
                     }));
  PENSTOCK_RETURN_IF_ERROR(status);
  return database.Script("DROP TABLE old_runs; DROP TABLE old_tasks");
}

absl::StatusOr<std::set<std::string>> RootsOfFormat1(Database& database) {
  std::set<std::string> roots;
  PENSTOCK_RETURN_IF_ERROR(
      database.Query("SELECT record FROM tasks", {}, [&](const SqlRow& row) {
        try {
          const std::string log = Unpack(row.Bytes(0)).at("log");
          if (const size_t end = log.rfind("/runs/"); end != log.npos)
            roots.insert(log.substr(0, end));
        } catch (const nlohmann::json::exception&) {
          return;  // Whoever reads the record reports the damage.
        }
      }));
  return roots;
}

}  // namespace penstock::runner::internal
