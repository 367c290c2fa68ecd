#include "penstock/runtime/runner/launching/containers/inputs.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/launching/containers/trees.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/runtime/runner/workflow/values.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Where a cluster has the workspace.
constexpr char kClusterWorkspace[] = "/kfp-workspace";

// Each mount lengthens the engine's command line, and slows the start.
constexpr size_t kMostMounts = 200;

// Returns a path with its links resolved, or "" if it leads nowhere.
std::string RealPathOrEmpty(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

bool IsUnderAny(std::string_view path,
                std::initializer_list<std::string_view> folders) {
  return std::ranges::any_of(
      folders, [&](auto folder) { return IsWithin(path, folder); });
}

class InputMounter {
 public:
  InputMounter(const Launch& launch, const RunContext& run, std::string scratch)
      : launch_(launch),
        run_(run),
        root_(RealPathOrEmpty(run.root)),
        workspace_(RealPathOrEmpty(run.workspace)),
        scratch_(std::move(scratch)),
        mounts_(WritableMounts(run, launch.folder)) {}

  absl::StatusOr<Mounts> MountAll() && {
    if (const CheckpointFolder* checkpoint = launch_.checkpoint.get()) {
      mounts_[checkpoint->path] = {RealPathOrEmpty(checkpoint->path),
                                   Mount::Kind::kCheckpoint};
    }
    mounts_.insert(launch_.supplied.mounts.begin(),
                   launch_.supplied.mounts.end());
    const std::set<std::string> paths = InputPaths();
    for (const std::string& path : paths) {
      const std::string tasks =
          paths.size() > kMostMounts ? TasksFolderAbove(path) : "";
      const Mounts::value_type* holder = MountThatHolds(mounts_, path);
      if (holder != nullptr && !holder->second.is_writable()) continue;
      if (tasks.empty()) {
        mounts_.try_emplace(path, Mount{RealPathOrEmpty(path)});
      } else {
        mounts_[tasks] = {RealPathOrEmpty(tasks), Mount::Kind::kChanging};
      }
    }
    for (const std::string& path : paths) {
      const NamedFile input{path, RealPathOrEmpty(path)};
      added_.clear();
      if (MountTarget(input) && MountTargetsUnder(input)) continue;
      for (const std::string& target : added_) mounts_.erase(target);
      PENSTOCK_RETURN_IF_ERROR(MountCopy(input));
    }
    for (auto& [target, mount] : mounts_) {
      if (!mount.is_writable() && IsWithin(mount.source, workspace_)) {
        mount.kind = Mount::Kind::kChanging;
      }
    }
    return std::move(mounts_);
  }

 private:
  // Returns the folder of a run's tasks that `path` is in, or else "".
  std::string TasksFolderAbove(const std::string& path) const {
    const std::string_view task = TaskFolderOf(path, run_.root);
    return std::string(task.empty() ? task : ParentOf(task));
  }

  std::set<std::string> InputPaths() const {
    std::set<std::string> paths;
    const auto add = [&](const std::filesystem::path& path) {
      // Its producer need not have written it.
      if (!RealPathOrEmpty(path).empty()) paths.insert(path);
    };
    for (const auto& [name, artifacts] : launch_.record.inputs.artifacts) {
      for (const Artifact& artifact : artifacts.items) {
        add(LocalPath(artifact, launch_.supplied.downloads));
        // The neighbours of a user's own file are none of the task's business.
        if (TaskFolderOf(artifact.uri, run_.root).empty()) continue;
        for (const std::string& beside : NamesBeside(artifact.uri)) {
          add(std::filesystem::path(artifact.uri).replace_filename(beside));
        }
      }
    }
    return paths;
  }

  // Makes `file.name` lead to `file.real` in the container, if a mount can.
  bool MountTarget(const NamedFile& file) {
    // The container has its own /dev/null and the like.
    if (IsUnderAny(file.real, {"/dev", "/proc", "/sys"}) &&
        !IsWithin(file.real, "/dev/shm")) {
      return true;
    }
    const SharedPlace end = FollowInContainer(mounts_, file.name);
    if (end.mount != nullptr) return end.outside == file.real;

    const bool would_hide_the_image =
        std::ranges::count(end.inside, '/') < 2 ||
        IsUnderAny(end.inside, {"/bin", "/dev", "/etc", "/lib", "/lib64",
                                "/proc", "/sbin", "/sys", "/usr"});
    const auto next = mounts_.lower_bound(end.inside + "/");
    const bool would_move_a_mount = end.inside != file.real &&
                                    next != mounts_.end() &&
                                    IsWithin(next->first, end.inside);
    const bool are_too_many = !added_.empty() && mounts_.size() > kMostMounts;
    if (would_hide_the_image || would_move_a_mount || are_too_many)
      return false;
    mounts_[end.inside] = {file.real};
    added_.push_back(end.inside);
    return MountTargetsUnder({end.inside, file.real});
  }

  // Does the same for every link under a folder.
  bool MountTargetsUnder(const NamedFile& folder) {
    const auto files = FindSpecialFiles(folder.real, root_);
    return files.ok() && std::ranges::all_of(*files, [&](const auto& link) {
             const std::string real = RealPathOrEmpty(link.path);
             return link.target.empty() || real.empty() ||
                    (!GoesBackUp(link.target) &&
                     MountTarget(
                         {folder.name + link.path.substr(folder.real.size()),
                          real}));
           });
  }

  // Whether a link's target is like a/../b, where the container may lack `a`.
  static bool GoesBackUp(const std::filesystem::path& target) {
    const auto name = std::ranges::find_if(
        target, [](const auto& part) { return part != ".." && part != "."; });
    return std::find(name, target.end(), "..") != target.end();
  }

  absl::Status MountCopy(const NamedFile& input) {
    const std::string copy = absl::StrCat(scratch_, "/input-", ++copies_);
    const auto locate =
        [&](const NamedFile& file) -> absl::StatusOr<NamedFile> {
      if (launch_.stop.requests() > 0) {
        return absl::CancelledError("it was stopped");
      }
      std::string real = RealPathOrEmpty(file.real);
      if (real.empty() || real == root_) return absl::NotFoundError("");
      return NamedFile{file.name, std::move(real)};
    };
    PENSTOCK_RETURN_IF_ERROR(CopyThroughLinks(input, copy, locate));
    mounts_[FollowInContainer(mounts_, input.name).inside] = {
        copy, Mount::Kind::kCopy};
    return absl::OkStatus();
  }

  const Launch& launch_;
  const RunContext& run_;
  const std::string root_;
  const std::string workspace_;
  const std::string scratch_;
  Mounts mounts_;
  // The mounts that the links of the present input have needed.
  std::vector<std::string> added_;
  int copies_ = 0;
};

}  // namespace

Mounts WritableMounts(const RunContext& run, const std::string& task_folder) {
  Mounts mounts;
  const Mount workspace{RealPathOrEmpty(run.workspace),
                        Mount::Kind::kWorkspace};
  if (!workspace.source.empty()) {
    mounts = {{run.workspace, workspace}, {kClusterWorkspace, workspace}};
  }
  const Mount own{RealPathOrEmpty(task_folder), Mount::Kind::kOwnFolder};
  if (!own.source.empty()) mounts[task_folder] = own;
  return mounts;
}

absl::StatusOr<Mounts> MountsFor(const Launch& launch, const RunContext& run,
                                 const std::string& scratch) {
  return InputMounter(launch, run, RealPathOrEmpty(scratch)).MountAll();
}

}  // namespace penstock::runner::internal
