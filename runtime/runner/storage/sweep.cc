#include "penstock/runtime/runner/storage/sweep.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/storage/garbage.h"
#include "penstock/runtime/runner/storage/layout.h"
#include "penstock/runtime/runner/storage/orphans.h"
#include "penstock/runtime/runner/storage/rows.h"
#include "penstock/runtime/runner/storage/run_lock.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;
using ::penstock::internal::ForceRemove;

// Whether each run is deleted, by its id.
using RunFates = std::map<std::string, bool>;

absl::Status SpareRecorded(Database& database, Garbage& garbage) {
  absl::Status status;
  const auto spare = [&](const auto& record, const SqlRow& row) {
    if (record.ok()) {
      garbage.Spare(*record);
    } else if (absl::IsDataLoss(record.status())) {
      // There is no telling which of its run's files a damaged row names.
      garbage.SpareRun(row.Bytes(2));
    } else {
      status.Update(record.status());
    }
  };
  status.Update(
      database.Query("SELECT info, 1, id FROM runs WHERE NOT deleted UNION ALL "
                     "SELECT record, 0, id FROM tasks JOIN runs ON run = "
                     "runs.number UNION ALL "
                     "SELECT record, 0, '' FROM results",
                     {}, [&](const SqlRow& row) {
                       if (row.Integer(1) != 0) {
                         spare(ReadRunInfo(database, row.Bytes(0)), row);
                       } else {
                         spare(ReadTask(database, row.Bytes(0)), row);
                       }
                     }));
  return status;
}

// The order makes this safe. Files that are listed before their run is seen
// unlocked have all their records by then. A run that reuses a result later
// takes one that the query of the records has seen.
absl::StatusOr<Garbage> FindGarbage(Database& database, const RunFates& runs,
                                    const SweepOptions& options,
                                    bool with_downloads) {
  Garbage garbage;
  if (with_downloads) garbage.AddDownloads(database.root());
  std::vector<fs::path> kept_folders;
  for (const auto& [id, deleted] : runs) {
    const fs::path folder = database.RunFolder(id);
    if (deleted || options.everywhere) {
      garbage.AddRun(folder, deleted);
    } else {
      kept_folders.push_back(folder / kTasksFolder);
    }
    if (RunLock::IsHeld(folder)) garbage.SpareRun(id);
    if (!deleted) kept_folders.push_back(folder / kWorkspaceFolder);
  }
  PENSTOCK_RETURN_IF_ERROR(SpareRecorded(database, garbage));
  garbage.SpareWhatFilesName(kept_folders);
  return garbage;
}

// Follows no link.
uint64_t BytesUnder(const fs::path& path) {
  std::error_code error;
  const fs::file_status kind = fs::symlink_status(path, error);
  if (fs::is_regular_file(kind)) {
    const uintmax_t size = fs::file_size(path, error);
    return error ? 0 : size;
  }
  uint64_t bytes = 0;
  if (!fs::is_directory(kind)) return bytes;
  for (fs::directory_iterator at(path, error), end; at != end;
       at.increment(error))
    bytes += BytesUnder(at->path());
  return bytes;
}

absl::Status RemoveTree(const fs::path& path, const SweepOptions& options,
                        uint64_t& bytes) {
  bytes += BytesUnder(path);
  return options.dry_run ? absl::OkStatus() : ForceRemove(path);
}

// If this is interrupted, no run takes what is left for a whole download.
absl::Status RemoveDownload(const fs::path& path, const SweepOptions& options,
                            uint64_t& bytes) {
  bytes += BytesUnder(path);
  if (options.dry_run) return absl::OkStatus();
  const fs::path part = fs::path(path).replace_extension(".part");
  PENSTOCK_RETURN_IF_ERROR(ForceRemove(part));
  if (std::rename(path.c_str(), part.c_str()) != 0 && errno != ENOENT)
    return absl::ErrnoToStatus(errno, "cannot remove " + path.string());
  return ForceRemove(part);
}

// A task that outlived its run could write the files anew.
absl::Status EndWriters(const fs::path& folder, bool deleted) {
  std::error_code error;
  if (!fs::exists(folder / kTasksFolder, error)) return absl::OkStatus();
  std::unique_ptr<RunLock> lock;
  if (!deleted) {
    absl::StatusOr<std::unique_ptr<RunLock>> taken = RunLock::Take(folder);
    // If it was resumed meanwhile, that has ended them.
    if (absl::IsFailedPrecondition(taken.status())) return absl::OkStatus();
    PENSTOCK_ASSIGN_OR_RETURN(lock, std::move(taken));
  }
  return EndOrphans(folder / kTasksFolder);
}

// A run that uses an environment holds a shared lock on its folder.
absl::Status RemoveEnvironments(const fs::path& root,
                                const SweepOptions& options, uint64_t& bytes) {
  std::vector<fs::path> folders;
  std::error_code error;
  for (fs::directory_iterator at(root / kEnvironmentsFolder, error), end;
       at != end; at.increment(error)) {
    if (fnmatch(kEnvironmentPattern, at->path().filename().c_str(), 0) == 0)
      folders.push_back(at->path());
  }
  absl::Status status;
  for (const fs::path& folder : folders) {
    const int fd =
        open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0) continue;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0) {
      // If this is interrupted, no run finds half of an environment.
      const fs::path doomed = folder.native() + "-deleted";
      const bool is_renamed =
          !options.dry_run && std::rename(folder.c_str(), doomed.c_str()) == 0;
      status.Update(RemoveTree(is_renamed ? doomed : folder, options, bytes));
    }
    close(fd);
  }
  return status;
}

}  // namespace

absl::Status Sweep(Database& database, const SweepOptions& options,
                   uint64_t& bytes) {
  RunFates runs;
  PENSTOCK_RETURN_IF_ERROR(database.Query(
      "SELECT id, deleted FROM runs", {}, [&](const SqlRow& row) {
        // A damaged id could name any folder.
        if (IsRunId(row.Bytes(0)))
          runs.emplace(row.Bytes(0), row.Integer(1) != 0);
      }));
  // A run that uses any download holds a shared lock on their folder.
  const int downloads =
      open((fs::path(database.root()) / kDownloadsFolder).c_str(),
           O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  const absl::Cleanup unlock = [downloads] {
    if (downloads >= 0) close(downloads);
  };
  const bool with_downloads = options.everywhere && downloads >= 0 &&
                              flock(downloads, LOCK_EX | LOCK_NB) == 0;
  PENSTOCK_ASSIGN_OR_RETURN(
      const Garbage garbage,
      FindGarbage(database, runs, options, with_downloads));

  absl::Status status;
  for (const auto& [id, paths] : garbage.ByRun()) {
    if (id == kDownloadsFolder) {
      for (const fs::path& path : paths)
        status.Update(RemoveDownload(path, options, bytes));
      continue;
    }
    const absl::Status ended =
        options.dry_run ? absl::OkStatus()
                        : EndWriters(database.RunFolder(id), runs.at(id));
    status.Update(ended);
    if (!ended.ok()) continue;
    for (const fs::path& path : paths)
      status.Update(RemoveTree(path, options, bytes));
  }
  if (options.everywhere &&
      std::ranges::all_of(runs, [](const auto& run) { return run.second; })) {
    status.Update(RemoveEnvironments(database.root(), options, bytes));
  }
  if (options.dry_run) return status;

  for (const auto& [id, deleted] : runs) {
    if (!deleted) continue;
    const fs::path folder = database.RunFolder(id);
    if (std::error_code error; fs::is_symlink(folder, error)) continue;
    rmdir((folder / kTasksFolder).c_str());
    if (rmdir(folder.c_str()) == 0 || errno == ENOENT) {
      status.Update(database.Execute("DELETE FROM runs WHERE id = ?", {id}));
    }
  }
  return status;
}

absl::Status MakeRoomToResume(Database& database, const std::string& id) {
  const fs::path folder = database.RunFolder(id);
  const auto is_tight = [&](const std::vector<fs::path>& paths) {
    uint64_t bytes = 0;
    for (const fs::path& path : paths) bytes += BytesUnder(path);
    std::error_code error;
    return fs::space(folder, error).available < 2 * bytes;
  };
  // This spares most runs the search of all records.
  if (!is_tight({folder / kTasksFolder})) return absl::OkStatus();

  Garbage garbage;
  garbage.AddRun(folder, /*deleted=*/false);
  std::vector<fs::path> others = {folder / kWorkspaceFolder};
  PENSTOCK_RETURN_IF_ERROR(database.Query(
      "SELECT id FROM runs WHERE id <> ?", {id}, [&](const SqlRow& row) {
        if (IsRunId(row.Bytes(0)))
          others.emplace_back(database.RunFolder(row.Bytes(0)));
      }));
  PENSTOCK_RETURN_IF_ERROR(SpareRecorded(database, garbage));
  garbage.SpareWhatFilesName(others);
  std::vector<fs::path> replaced = garbage.ByRun()[id];
  std::erase_if(replaced, [](const fs::path& path) {
    return path.extension() == ".log";
  });
  if (!is_tight(replaced)) return absl::OkStatus();
  for (const fs::path& path : replaced)
    PENSTOCK_RETURN_IF_ERROR(ForceRemove(path));
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal
