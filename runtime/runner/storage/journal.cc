#include "penstock/runtime/runner/storage/journal.h"

#include <sys/stat.h>

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

constexpr size_t kMaxPending = 256;

}  // namespace

Journal::Journal(Database& database, RunInfo run)
    : database_(database), run_(std::move(run)) {}

absl::StatusOr<std::unique_ptr<Journal>> Journal::Begin(Database& database,
                                                        RunInfo run) {
  const std::string folder = database.RunFolder(run.id);
  // These must be new, so that all that they hold is this run's.
  for (const char* name : {"", kTasksFolder, kWorkspaceFolder}) {
    const std::string path = absl::StrCat(folder, "/", name);
    if (mkdir(path.c_str(), 0777) != 0)
      return absl::ErrnoToStatus(errno, "cannot create " + path);
  }
  std::unique_ptr<Journal> journal(new Journal(database, std::move(run)));
  PENSTOCK_ASSIGN_OR_RETURN(journal->lock_, RunLock::Take(folder));
  PENSTOCK_RETURN_IF_ERROR(database.Query(
      "INSERT INTO runs (id, starts, info) VALUES (?, 1, ?) RETURNING number",
      {journal->run_.id, Database::Blob{Pack(ToJson(journal->run_))}},
      [&](const SqlRow& row) { journal->number_ = row.Integer(0); }));
  return journal;
}

absl::StatusOr<std::unique_ptr<Journal>> Journal::Resume(Database& database,
                                                         RunInfo run) {
  const std::string folder = database.RunFolder(run.id);
  std::unique_ptr<Journal> journal(new Journal(database, std::move(run)));
  PENSTOCK_ASSIGN_OR_RETURN(journal->lock_, RunLock::Take(folder));
  PENSTOCK_RETURN_IF_ERROR(EndOrphans(absl::StrCat(folder, "/", kTasksFolder)));
  PENSTOCK_RETURN_IF_ERROR(database.Transact([&] {
    PENSTOCK_RETURN_IF_ERROR(database.Query(
        "UPDATE runs SET starts = starts + 1, info = ? WHERE id = ? AND NOT "
        "deleted RETURNING number, starts",
        {Database::Blob{Pack(ToJson(journal->run_))}, journal->run_.id},
        [&](const SqlRow& row) {
          journal->number_ = row.Integer(0);
          journal->starts_ = row.Integer(1);
        }));
    if (journal->number_ == 0)
      return absl::NotFoundError(
          absl::StrCat("run ", journal->run_.id, " was deleted"));
    return database.Execute("DELETE FROM tasks WHERE run = ?",
                            {journal->number_});
  }));
  return journal;
}

void Journal::Record(const TaskRecord& task) {
  pending_.emplace_back(task.path, Pack(ToJson(task)));
  if (pending_.size() >= kMaxPending) Flush().IgnoreError();
}

absl::Status Journal::Flush() {
  if (!pending_.empty()) {
    status_.Update(database_.Transact([&] { return WritePending(); }));
    pending_.clear();
  }
  return status_;
}

absl::Status Journal::WritePending() {
  for (const auto& [path, record] : pending_) {
    PENSTOCK_RETURN_IF_ERROR(
        database_.Execute("INSERT INTO tasks VALUES (?, ?, ?) ON CONFLICT DO "
                          "UPDATE SET record = excluded.record",
                          {number_, path, Database::Blob{record}}));
  }
  return absl::OkStatus();
}

absl::Status Journal::End(const RunResult& result) {
  run_.state = result.state;
  run_.message = result.message;
  run_.outputs = result.outputs;
  run_.end_time = absl::Now();
  status_.Update(database_.Transact([&] {
    PENSTOCK_RETURN_IF_ERROR(WritePending());
    return database_.Execute("UPDATE runs SET info = ? WHERE number = ?",
                             {Database::Blob{Pack(ToJson(run_))}, number_});
  }));
  lock_.reset();
  return status_;
}

}  // namespace penstock::runner::internal
