#include "penstock/runtime/runner/launching/input_copies.h"

#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/launching/executor_contract.h"
#include "penstock/runtime/runner/observing/digests.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/task_files.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;

class Copier {
 public:
  Copier(const std::string& root, const Stopper& stop) : stop_(stop) {
    std::error_code ignored;
    root_ = fs::weakly_canonical(root, ignored);
  }

  // A link is replaced by what it leads to, so that no write can pass through
  // it.
  void Copy(const fs::path& from, const fs::path& to) {
    if (stop_.requests() > 0) {
      throw fs::filesystem_error(
          "", from, std::make_error_code(std::errc::operation_canceled));
    }
    std::error_code missing;
    const fs::file_status status = fs::status(from, missing);
    if (fs::is_regular_file(status)) {
      fs::copy_file(from, to);
      // A write within the same tick of the clock then still changes its time.
      fs::last_write_time(to,
                          fs::last_write_time(from) - std::chrono::seconds(1));
    }
    if (!fs::is_directory(status)) return;
    const fs::path real = fs::canonical(from);
    if (real == root_) return;
    if (const auto outer = open_.find(real); outer != open_.end()) {
      fs::create_directory_symlink(outer->second, to);
      return;
    }
    open_[real] = to;
    fs::create_directory(to);
    for (const fs::path& entry : fs::directory_iterator(from))
      Copy(entry, to / entry.filename());
    open_.erase(real);
  }

 private:
  const Stopper& stop_;
  fs::path root_;
  // The folders that are being copied, with their copies.
  std::map<fs::path, fs::path> open_;
};

// Returns the artifact's path, and those of the files that its task wrote as
// PATH.*.
std::vector<fs::path> PartsOf(const fs::path& artifact,
                              const std::string& root) {
  std::vector<fs::path> parts = {artifact};
  if (TaskFolderOf(artifact.native(), root).empty()) return parts;
  std::error_code missing;
  for (const fs::path& entry :
       fs::directory_iterator(artifact.parent_path(), missing)) {
    if (entry.native().starts_with(artifact.native() + "."))
      parts.push_back(entry);
  }
  return parts;
}

// Returns a number that changes when anything at or under `path` does.
uint64_t VersionsUnder(const fs::path& path) {
  struct stat info = {};
  if (lstat(path.c_str(), &info) != 0) return 0;
  uint64_t versions = VersionOf(info);
  if (!S_ISDIR(info.st_mode)) return versions;
  std::error_code error;
  for (fs::directory_iterator at(path, error), end; at != end;
       at.increment(error)) {
    versions += VersionsUnder(at->path());
  }
  return versions;
}

}  // namespace

InputCopies::~InputCopies() {
  for (const Copy& copy : copies_) {
    if (VersionsUnder(copy.path) != copy.versions) continue;
    std::error_code ignored;
    fs::remove_all(copy.path, ignored);
    fs::create_symlink(copy.original, copy.path, ignored);
  }
}

absl::StatusOr<std::vector<std::string>> InputCopies::Make(
    const Launch& launch, const RunContext& run) {
  LeafInputs inputs{.ports = launch.record.inputs,
                    .defaulted = launch.record.defaulted,
                    .downloads = launch.supplied.downloads};
  const fs::path copies = FolderOf(launch);
  Copier copier(run.root, launch.stop);
  int count = 0;
  try {
    PENSTOCK_RETURN_IF_ERROR(penstock::internal::ForceRemove(copies));
    for (auto& [name, artifacts] : inputs.ports.artifacts) {
      for (Artifact& artifact : artifacts.items) {
        const std::string original =
            LocalPath(artifact, launch.supplied.downloads);
        if (original.empty()) continue;
        const fs::path folder = copies / std::to_string(++count);
        fs::create_directories(folder);
        for (const fs::path& part : PartsOf(original, run.root)) {
          const fs::path path = folder / part.filename();
          copier.Copy(part, path);
          copies_.push_back({path, part, VersionsUnder(path)});
        }
        const std::string path = folder / NameOf(original);
        if (IsRemote(artifact.uri)) {
          inputs.downloads[artifact.uri] = path;
        } else {
          artifact.uri = path;
        }
      }
    }
  } catch (const fs::filesystem_error& error) {
    return absl::ErrnoToStatus(error.code().value(),
                               "cannot copy " + error.path1().string());
  }
  Launch copy{.component = launch.component, .folder = launch.folder};
  PENSTOCK_RETURN_IF_ERROR(
      ExpandCommand({run, launch.record.name, launch.identity}, inputs, copy));
  return std::move(copy.record.command);
}

}  // namespace penstock::runner::internal
