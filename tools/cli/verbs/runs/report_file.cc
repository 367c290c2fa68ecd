#include "penstock/tools/cli/verbs/runs/report_file.h"

#include <filesystem>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/output_file.h"
#include "penstock/sdk/base/status.h"

namespace penstock::cli {
namespace {

bool BelongsToStore(const std::string& path, const std::string& root,
                    runner::Store& store) {
  // SQLite keeps files beside the database, which may not be there just now.
  for (const char* ending : {"", "-wal", "-shm", "-journal"}) {
    if (internal::Overwrites(path, absl::StrCat(root, "/penstock.db", ending)))
      return true;
  }
  const std::filesystem::path inner =
      std::filesystem::path(internal::OutputPlace(path))
          .lexically_relative(internal::OutputPlace(root + "/runs"));
  if (inner.empty() || *inner.begin() == "..") return false;
  // The user may have folders of their own beside those of the runs.
  const bool is_in_run = inner == "." || store.FindRun(*inner.begin()).ok();
  // A report may lie in a run's folder, where the store has no HTML.
  return is_in_run && (inner.extension() != ".html" ||
                       inner.parent_path().has_parent_path());
}

}  // namespace

absl::Status CheckReportFile(const std::string& path, const std::string& root,
                             runner::Store& store,
                             const std::vector<runner::TaskRecord>& tasks) {
  if (BelongsToStore(path, root, store)) {
    return internal::Invalid(path, ": it would replace a part of the store in ",
                             root, "; name another file");
  }
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return absl::OkStatus();
  std::set<std::string> files;
  for (const runner::TaskRecord& task : tasks) {
    if (!task.log.empty()) files.insert(task.log);
    for (const runner::Ports* ports : {&task.inputs, &task.outputs}) {
      for (const auto& [name, artifacts] : ports->artifacts) {
        for (const runner::Artifact& item : artifacts.items)
          files.insert(item.uri);
      }
    }
  }
  return internal::CheckNotAnInput(path, {files.begin(), files.end()});
}

}  // namespace penstock::cli
