#include "penstock/runtime/runner/storage/sweep.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "penstock/runtime/runner/storage/encoding.h"
#include "penstock/runtime/runner/storage/run_lock.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;

// Files by their owner: "RUN/NUMBER" for a task's folder and log, or else
// "RUN/NAME". An owner says nothing of the root, which may have been moved.
using Files = std::multimap<std::string, fs::path>;

// The number that starts the name of a task's file. Empty for other names.
std::string_view TaskNumber(std::string_view name) {
  const size_t end = name.find_first_not_of("0123456789.");
  return end != name.npos && end >= 4 && name[end] == '-' ? name.substr(0, end)
                                                          : "";
}

Files FilesOf(const fs::path& folder, bool deleted) {
  const std::string id = folder.filename();
  Files files;
  std::error_code error;
  for (fs::directory_iterator at(folder / kTasksFolder, error), end; at != end;
       at.increment(error)) {
    const std::string name = at->path().filename();
    if (const std::string_view number = TaskNumber(name); !number.empty()) {
      files.emplace(absl::StrCat(id, "/", number), at->path());
    }
  }
  if (deleted) {
    for (const char* name : {kIrFile, kLockFile, kWorkspaceFolder}) {
      files.emplace(absl::StrCat(id, "/", name), folder / name);
    }
  }
  return files;
}

// Takes out of `files` those that any string in `value` names.
void Spare(const nlohmann::json& value, Files& files) {
  if (value.is_structured()) {
    for (const nlohmann::json& item : value) Spare(item, files);
  } else if (value.is_string()) {
    constexpr std::string_view kRuns = "/runs/";
    const std::string_view text = value.get_ref<const std::string&>();
    for (size_t at = text.find(kRuns); at != text.npos;
         at = text.find(kRuns, at + 1)) {
      const std::vector<std::string_view> names = absl::StrSplit(
          text.substr(at + kRuns.size()), absl::MaxSplits('/', 2));
      if (names.size() < 2) continue;
      const bool of_task = names.size() == 3 && names[1] == kTasksFolder;
      files.erase(absl::StrCat(names[0], "/",
                               of_task ? TaskNumber(names[2]) : names[1]));
    }
  }
}

// Follows no link. Opens up folders that a task made read-only.
uint64_t Remove(const fs::path& path, absl::Status& status) {
  std::error_code error;
  uint64_t bytes = 0;
  const auto prepare = [&](const fs::path& entry) {
    std::error_code ignored;
    const fs::file_status kind = fs::symlink_status(entry, ignored);
    if (fs::is_directory(kind))
      fs::permissions(entry, fs::perms::owner_all, fs::perm_options::add,
                      ignored);
    if (fs::is_regular_file(kind)) {
      const uintmax_t size = fs::file_size(entry, ignored);
      if (!ignored) bytes += size;
    }
    return fs::is_directory(kind);
  };
  if (prepare(path)) {
    for (fs::recursive_directory_iterator at(path, error), end; at != end;
         at.increment(error))
      prepare(at->path());
  }
  fs::remove_all(path, error);
  if (error)
    status.Update(
        absl::ErrnoToStatus(error.value(), "cannot delete " + path.string()));
  return bytes;
}

}  // namespace

absl::StatusOr<uint64_t> Sweep(Database& database, SweepScope scope) {
  std::map<std::string, bool> runs;
  PENSTOCK_RETURN_IF_ERROR(database.Query(
      "SELECT id, deleted FROM runs WHERE deleted OR ?",
      {int64_t{scope == SweepScope::kAllRuns}}, [&](const SqlRow& row) {
        runs.emplace(row.Bytes(0), row.Integer(1) != 0);
      }));

  // The order makes this safe. Files that are listed before their run is seen
  // unlocked have all their records by then. A run that reuses a result later
  // copies a row that the one query below has seen.
  Files files;
  for (const auto& [id, deleted] : runs) {
    Files own = FilesOf(database.RunFolder(id), deleted);
    if (!RunLock::IsHeld(database.RunFolder(id))) files.merge(own);
  }
  PENSTOCK_RETURN_IF_ERROR(database.Execute(
      "DELETE FROM kept_results WHERE id NOT IN (SELECT result FROM holds)"));
  PENSTOCK_RETURN_IF_ERROR(database.Query(
      "SELECT record FROM tasks UNION ALL SELECT record FROM kept_results "
      "UNION ALL "
      "SELECT info FROM runs WHERE NOT deleted",
      {}, [&](const SqlRow& row) {
        const auto bytes = database.pieces().Unfold(row.Bytes(0));
        if (bytes.ok()) Spare(Unpack(*bytes), files);
      }));

  absl::Status status;
  uint64_t bytes = 0;
  for (const auto& [owner, path] : files) bytes += Remove(path, status);
  for (const auto& [id, deleted] : runs) {
    if (!deleted) continue;
    const fs::path folder = database.RunFolder(id);
    rmdir((folder / kTasksFolder).c_str());
    if (rmdir(folder.c_str()) == 0 || errno == ENOENT) {
      status.Update(database.Execute("DELETE FROM runs WHERE id = ?", {id}));
    }
  }

  PENSTOCK_RETURN_IF_ERROR(status);
  return bytes;
}

}  // namespace penstock::runner::internal
