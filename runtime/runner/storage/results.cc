#include "penstock/runtime/runner/storage/results.h"

#include <cstddef>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/storage/rows.h"
#include "penstock/runtime/runner/storage/schema.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

constexpr size_t kMaxCandidates = 100;

absl::StatusOr<StoredResult> ReadStoredResult(Database& database,
                                              const SqlRow& row) {
  StoredResult result{.maker = std::string(row.Bytes(0))};
  PENSTOCK_ASSIGN_OR_RETURN(result.record, ReadTask(database, row.Bytes(1)));
  PENSTOCK_ASSIGN_OR_RETURN(result.evidence,
                            database.pieces().UnfoldList(row.Bytes(2)));
  return result;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Results>> Results::Open(Database& database,
                                                       const std::string& run,
                                                       bool dry_run) {
  std::unique_ptr<Results> results(new Results(database, run, dry_run));
  PENSTOCK_ASSIGN_OR_RETURN(
      results->number_,
      database.Number("SELECT number FROM runs WHERE id = ?", {run}));
  if (results->number_ == 0 && !dry_run) {
    return absl::NotFoundError(
        absl::StrCat("there is no run ", run, " in ", database.root()));
  }
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::optional<Id> newest,
      results->FindOne("SELECT max(id) FROM results", {}));
  results->newest_ = newest.value_or(0);
  return results;
}

absl::StatusOr<std::optional<Results::Id>> Results::OfThisRun(
    const std::string& task_path) {
  return FindOne("SELECT result FROM holds WHERE path = ? AND run = ?",
                 {task_path, number_});
}

absl::StatusOr<std::vector<Results::Id>> Results::WithKey(
    const std::string& key, const std::string& task_path) {
  std::vector<Id> ids;
  if (database_.format() != kFormat) return ids;
  const auto add = [&](const SqlRow& row) { ids.push_back(row.Integer(0)); };
  const auto room = [&] {
    return static_cast<int64_t>(kMaxCandidates - ids.size());
  };
  // A limit that is a bare parameter would make SQLite plan the query anew.
  PENSTOCK_RETURN_IF_ERROR(database_.Query(
      "SELECT id FROM results INDEXED BY results_of_task WHERE path = ? "
      "AND key = ? AND maker <> ? ORDER BY id DESC LIMIT +?",
      {task_path, key, run_, room()}, add));
  // The bound on the id spares a loop of equal tasks a walk over its own rows.
  PENSTOCK_RETURN_IF_ERROR(database_.Query(
      "SELECT id FROM results INDEXED BY results_of_key WHERE key = ? AND "
      "id <= ? AND path <> ? AND maker <> ? ORDER BY id DESC LIMIT +?",
      {key, newest_, task_path, run_, room()}, add));
  return ids;
}

absl::StatusOr<std::optional<Results::Id>> Results::Latest(
    const std::string& task_path) {
  return FindOne(
      "SELECT result FROM holds WHERE path = ? ORDER BY run DESC LIMIT 1",
      {task_path});
}

absl::StatusOr<std::optional<StoredResult>> Results::Load(Id id) {
  absl::StatusOr<StoredResult> result = absl::DataLossError("it was deleted");
  PENSTOCK_RETURN_IF_ERROR(database_.Query(
      "SELECT maker, record, evidence FROM results WHERE id = ?", {id},
      [&](const SqlRow& row) { result = ReadStoredResult(database_, row); }));
  if (absl::IsDataLoss(result.status())) return std::nullopt;
  PENSTOCK_RETURN_IF_ERROR(result.status());
  return *std::move(result);
}

absl::Status Results::Add(const std::string& key, const TaskRecord& record,
                          const std::vector<std::string>& evidence) {
  if (dry_run_) return absl::OkStatus();
  const std::string bytes = Serialize(database_, record);
  return database_.Transact([&] {
    Pieces& pieces = database_.pieces();
    PENSTOCK_ASSIGN_OR_RETURN(const std::string folded, pieces.Fold(bytes));
    PENSTOCK_ASSIGN_OR_RETURN(const std::string list,
                              pieces.FoldList(evidence));
    PENSTOCK_ASSIGN_OR_RETURN(
        const Id id,
        database_.Insert("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)",
                         {key, run_, record.path, Database::Blob{folded},
                          Database::Blob{list}}));
    return database_.Execute("REPLACE INTO holds VALUES (?, ?, ?)",
                             {record.path, number_, id});
  });
}

absl::StatusOr<bool> Results::Adopt(Id id, const std::string& task_path) {
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::optional<Id> found,
      dry_run_ ? FindOne("SELECT id FROM results WHERE id = ?", {id})
               : FindOne("REPLACE INTO holds SELECT ?, ?, id FROM results "
                         "WHERE id = ? RETURNING result",
                         {task_path, number_, id}));
  return found.has_value();
}

absl::StatusOr<std::string> Results::LoadDigests(const std::string& folder) {
  std::string notes;
  if (database_.format() != kFormat) return notes;
  PENSTOCK_RETURN_IF_ERROR(database_.Query(
      "SELECT checksum, notes FROM digests WHERE folder = ?",
      {Database::Blob{database_.paths().Strip(folder)}},
      [&](const SqlRow& row) {
        if (row.Bytes(0) == ::penstock::internal::ShortDigest(row.Bytes(1)))
          notes = row.Bytes(1);
      }));
  return notes;
}

absl::Status Results::SaveDigests(const std::string& folder,
                                  const std::string& notes) {
  if (dry_run_) return absl::OkStatus();
  return database_.Execute(
      "REPLACE INTO digests VALUES (?, ?, ?)",
      {Database::Blob{database_.paths().Strip(folder)},
       ::penstock::internal::ShortDigest(notes), Database::Blob{notes}});
}

absl::StatusOr<std::optional<Results::Id>> Results::FindOne(
    std::string_view sql, Database::Arguments arguments) {
  if (database_.format() != kFormat) return std::nullopt;
  PENSTOCK_ASSIGN_OR_RETURN(const Id id, database_.Number(sql, arguments));
  return id == 0 ? std::nullopt : std::optional(id);
}

}  // namespace penstock::runner::internal
