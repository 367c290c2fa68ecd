#include "penstock/runtime/runner/storage/journal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "penstock/runtime/runner/provenance/metrics.h"
#include "penstock/runtime/runner/storage/layout.h"
#include "penstock/runtime/runner/storage/orphans.h"
#include "penstock/runtime/runner/storage/rows.h"
#include "penstock/runtime/runner/storage/sweep.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

constexpr size_t kMaxPending = 256;
// More metrics than this would slow down every listing of runs.
constexpr size_t kMaxKeptMetrics = 1000;
constexpr off_t kReserveBytes = off_t{256} << 10;

// A run can do without it, so a failure is no error.
int Reserve(const std::string& folder) {
  const int fd = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  if (fd < 0 || fallocate(fd, 0, 0, kReserveBytes) == 0) return fd;
  close(fd);
  return -1;
}

absl::Status CreateSubfolders(const std::string& run_folder) {
  for (const char* name : {kTasksFolder, kWorkspaceFolder}) {
    const std::string path = absl::StrCat(run_folder, "/", name);
    if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST)
      return absl::ErrnoToStatus(errno, "cannot create " + path);
  }
  return absl::OkStatus();
}

}  // namespace

Journal::Journal(Database& database, RunInfo run)
    : database_(database), run_(std::move(run)) {}

Journal::~Journal() {
  if (reserve_ >= 0) close(reserve_);
}

absl::StatusOr<std::unique_ptr<Journal>> Journal::Begin(Database& database,
                                                        RunInfo run) {
  const std::string folder = database.RunFolder(run.id);
  // The folder must be new, so that all that it holds is this run's.
  if (mkdir(folder.c_str(), FolderMode(database.root())) != 0)
    return absl::ErrnoToStatus(errno, "cannot create " + folder);
  PENSTOCK_RETURN_IF_ERROR(CreateSubfolders(folder));
  std::unique_ptr<Journal> journal(new Journal(database, std::move(run)));
  PENSTOCK_ASSIGN_OR_RETURN(journal->lock_, RunLock::Take(folder));
  PENSTOCK_RETURN_IF_ERROR(database.Transact([&] {
    PENSTOCK_ASSIGN_OR_RETURN(
        journal->number_,
        database.Insert("INSERT INTO runs (id, starts, info) VALUES (?, 1, '')",
                        {journal->run_.id}));
    return journal->WriteRun();
  }));
  journal->reserve_ = Reserve(folder);
  return journal;
}

absl::StatusOr<std::unique_ptr<Journal>> Journal::Resume(Database& database,
                                                         RunInfo run) {
  const std::string folder = database.RunFolder(run.id);
  std::unique_ptr<Journal> journal(new Journal(database, std::move(run)));
  PENSTOCK_ASSIGN_OR_RETURN(journal->lock_, RunLock::Take(folder));
  // Some ways of copying a root leave out its empty folders.
  PENSTOCK_RETURN_IF_ERROR(CreateSubfolders(folder));
  PENSTOCK_RETURN_IF_ERROR(EndOrphans(absl::StrCat(folder, "/", kTasksFolder)));
  PENSTOCK_RETURN_IF_ERROR(database.Transact([&] {
    // Another process may have resumed the run since the caller looked at it.
    bool succeeded = false;
    PENSTOCK_RETURN_IF_ERROR(database.Query(
        "SELECT number, starts, info FROM runs WHERE id = ? AND NOT deleted",
        {journal->run_.id}, [&](const SqlRow& row) {
          journal->number_ = row.Integer(0);
          journal->starts_ = row.Integer(1) + 1;
          const absl::StatusOr<RunInfo> earlier =
              ReadRunInfo(database, row.Bytes(2));
          succeeded = earlier.ok() && earlier->state == State::kSucceeded;
        }));
    if (succeeded)
      return absl::FailedPreconditionError(
          absl::StrCat("run ", journal->run_.id, " has succeeded meanwhile"));
    if (journal->number_ == 0)
      return absl::NotFoundError(
          absl::StrCat("run ", journal->run_.id, " was deleted"));
    PENSTOCK_RETURN_IF_ERROR(journal->WriteRun());
    return database.Execute("DELETE FROM tasks WHERE run = ?",
                            {journal->number_});
  }));
  PENSTOCK_RETURN_IF_ERROR(MakeRoomToResume(database, journal->run_.id));
  journal->reserve_ = Reserve(folder);
  return journal;
}

void Journal::Record(const TaskRecord& task) {
  if (metrics_.size() <= kMaxKeptMetrics) AddMetrics(task, metrics_);
  const auto earlier =
      std::ranges::find(pending_, task.path, &TaskRecord::path);
  (earlier == pending_.end() ? pending_.emplace_back() : *earlier) = task;
  if (pending_.size() >= kMaxPending) Flush().IgnoreError();
}

absl::Status Journal::Flush() {
  if (!pending_.empty()) {
    status_.Update(Write([&] { return WritePending(); }));
    pending_.clear();
  }
  return status_;
}

absl::Status Journal::Write(absl::FunctionRef<absl::Status()> body) {
  absl::Status status = database_.Transact(body);
  if (!absl::IsResourceExhausted(status) || reserve_ < 0 ||
      ftruncate(reserve_, 0) != 0)
    return status;
  return database_.Transact(body);
}

absl::Status Journal::WritePending() {
  for (const TaskRecord& task : pending_) {
    PENSTOCK_ASSIGN_OR_RETURN(
        const std::string record,
        database_.pieces().Fold(Serialize(database_, task)));
    PENSTOCK_RETURN_IF_ERROR(database_.Execute(
        "INSERT INTO tasks (run, path, record) VALUES (?, ?, ?) ON CONFLICT DO "
        "UPDATE SET record = excluded.record",
        {number_, task.path, Database::Blob{record}}));
  }
  return absl::OkStatus();
}

absl::Status Journal::WriteRun() {
  PENSTOCK_ASSIGN_OR_RETURN(
      const std::string info,
      database_.pieces().Fold(Serialize(database_, run_)));
  return database_.Execute(
      "UPDATE runs SET starts = ?, info = ? WHERE number = ?",
      {starts_, Database::Blob{info}, number_});
}

absl::Status Journal::End(const RunResult& result) {
  run_.state = result.state;
  run_.message = result.message;
  run_.outputs = result.outputs;
  run_.end_time = absl::Now();
  if (metrics_.size() <= kMaxKeptMetrics) run_.metrics = metrics_;
  status_.Update(Write([&] {
    PENSTOCK_RETURN_IF_ERROR(WritePending());
    return WriteRun();
  }));
  lock_.reset();
  return status_;
}

}  // namespace penstock::runner::internal
