#include "penstock/runtime/runner/launching/process_mounts.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <set>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/workflow/paths.h"

namespace penstock::runner::internal {
namespace {

// A step is three words: one of these letters, a source and a target.
enum class MountStep : char {
  // The source and the target are the maps of the user's and the group's ID.
  kUnshare = 'u',
  kMemoryFolder = 'm',
  kFolder = 'd',
  kFile = 'f',
  kLink = 'l',
  // Binds an entry of a real folder, which may have gone in the meantime.
  kKeep = 'k',
  kBind = 'b',
  kBindReadOnly = 'r',
  // Makes the target the root, and the source the working directory.
  kEnter = 'e',
};

class MountPlan {
 public:
  explicit MountPlan(std::string stage) : stage_(std::move(stage)) {
    words_ = {std::string(1, static_cast<char>(MountStep::kUnshare)),
              absl::StrCat(geteuid(), " ", geteuid(), " 1"),
              absl::StrCat(getegid(), " ", getegid(), " 1")};
  }

  // `target` is a path as the process will see it.
  void Add(MountStep step, const std::string& source,
           const std::string& target) {
    words_.insert(words_.end(), {std::string(1, static_cast<char>(step)),
                                 source, stage_ + target});
  }

  // Replaces a folder by one in memory that has the same entries.
  void Shadow(const std::string& folder) {
    Add(MountStep::kMemoryFolder, "", folder);
    std::error_code error;
    for (std::filesystem::directory_iterator at(folder, error), end; at != end;
         at.increment(error)) {
      const std::string path = at->path();
      std::error_code ignored;
      if (at->is_symlink(ignored)) {
        Add(MountStep::kLink, std::filesystem::read_symlink(path, ignored),
            path);
      } else {
        Add(at->is_directory(ignored) ? MountStep::kFolder : MountStep::kFile,
            "", path);
        Add(MountStep::kKeep, path, path);
      }
    }
  }

  void Bind(const std::string& target, const Mount& mount) {
    for (size_t slash = target.find('/', 1); slash != target.npos;
         slash = target.find('/', slash + 1)) {
      Add(MountStep::kFolder, "", target.substr(0, slash));
    }
    std::error_code ignored;
    Add(std::filesystem::is_directory(mount.source, ignored)
            ? MountStep::kFolder
            : MountStep::kFile,
        "", target);
    Add(mount.is_writable() ? MountStep::kBind : MountStep::kBindReadOnly,
        mount.source, target);
  }

  const std::vector<std::string>& words() const { return words_; }

 private:
  const std::string stage_;
  std::vector<std::string> words_;
};

bool WriteSetting(const char* path, const char* text) {
  const int fd = open(path, O_WRONLY | O_CLOEXEC);
  if (fd < 0) return false;
  const bool is_written = write(fd, text, std::strlen(text)) >= 0;
  close(fd);
  return is_written;
}

// Any user but root needs a user namespace first, and keeps their IDs there.
bool UnshareMounts(const char* user_map, const char* group_map) {
  const bool is_unshared = unshare(CLONE_NEWNS) == 0 ||
                           (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
                            WriteSetting("/proc/self/setgroups", "deny") &&
                            WriteSetting("/proc/self/uid_map", user_map) &&
                            WriteSetting("/proc/self/gid_map", group_map));
  return is_unshared &&
         mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0;
}

bool BindTree(const char* source, const char* target) {
  return mount(source, target, nullptr, MS_BIND | MS_REC, nullptr) == 0;
}

bool MakeMountReadOnly(const char* target) {
  struct statfs about = {};
  if (statfs(target, &about) != 0) return false;
  // A user namespace may not drop these, which statfs() numbers in the same
  // way.
  const auto kept = about.f_flags & (MS_NOSUID | MS_NODEV | MS_NOEXEC);
  return mount(nullptr, target, nullptr,
               MS_BIND | MS_REMOUNT | MS_RDONLY | kept, nullptr) == 0;
}

bool TakeMountStep(MountStep step, const char* source, const char* target) {
  switch (step) {
    case MountStep::kUnshare:
      return UnshareMounts(source, target);
    case MountStep::kMemoryFolder:
      // The new root must not turn up again inside a folder that is bound.
      return mount("tmpfs", target, "tmpfs", MS_NOSUID, nullptr) == 0 &&
             mount(nullptr, target, nullptr, MS_UNBINDABLE, nullptr) == 0;
    case MountStep::kFolder:
      return mkdir(target, 0755) == 0 || errno == EEXIST;
    case MountStep::kFile:
      return mknod(target, S_IFREG | 0644, 0) == 0 || errno == EEXIST;
    case MountStep::kLink:
      return symlink(source, target) == 0 || errno == ENOENT;
    case MountStep::kKeep:
      return BindTree(source, target) || errno == ENOENT || errno == EACCES;
    case MountStep::kBind:
      return BindTree(source, target);
    case MountStep::kBindReadOnly:
      return BindTree(source, target) && MakeMountReadOnly(target);
    case MountStep::kEnter:
      return chdir(target) == 0 && syscall(SYS_pivot_root, ".", ".") == 0 &&
             umount2(".", MNT_DETACH) == 0 && chdir(source) == 0;
  }
  return false;
}

bool TryToMount() {
  MountPlan plan("/dev");
  plan.Add(MountStep::kMemoryFolder, "", "");
  plan.Add(MountStep::kEnter, "/", "");
  std::vector<const char*> steps;
  steps.reserve(plan.words().size() + 1);
  for (const std::string& word : plan.words()) steps.push_back(word.c_str());
  steps.push_back(nullptr);
  const pid_t child = fork();
  if (child == 0) _exit(EnterMounts(steps.data()) == 0 ? 0 : 1);
  int status = 0;
  return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child &&
         status == 0;
}

}  // namespace

bool ProcessesCanMount() {
  static const bool kCanMount = TryToMount();
  return kCanMount;
}

std::vector<std::string> PlanMounts(const Mounts& mounts,
                                    const std::string& stage,
                                    const std::string& working_directory) {
  if (mounts.empty()) return {};
  // A link such as /var/run would lead out of the new root while that is built.
  Mounts real;
  for (const auto& [target, mount] : mounts) {
    std::error_code error;
    const std::string path = std::filesystem::weakly_canonical(target, error);
    real[error ? target : path] = mount;
  }
  std::set<std::string> shadowed = {"/"};
  for (const auto& [target, mount] : real) {
    if (MountThatHolds(real, ParentOf(target)) != nullptr) continue;
    std::string present = target;
    while (access(present.c_str(), F_OK) != 0)
      present = std::string(ParentOf(present));
    if (present != target) shadowed.insert(present);
  }
  MountPlan plan(stage);
  for (const std::string& folder : shadowed) plan.Shadow(folder);
  for (const auto& [target, mount] : real) plan.Bind(target, mount);
  plan.Add(MountStep::kEnter, working_directory, "");
  return plan.words();
}

int EnterMounts(const char* const* steps) {
  for (; *steps != nullptr; steps += 3) {
    if (!TakeMountStep(static_cast<MountStep>(*steps[0]), steps[1], steps[2]))
      return errno;
  }
  return 0;
}

}  // namespace penstock::runner::internal
