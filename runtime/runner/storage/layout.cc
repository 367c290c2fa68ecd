#include "penstock/runtime/runner/storage/layout.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/sdk/base/files.h"

namespace penstock::runner::internal {
namespace {

namespace fs = std::filesystem;

constexpr char kRunIdPattern[] = "20?????[0-9]-?????[0-9]-????????";
constexpr char kIgnoreFile[] = ".gitignore";
constexpr char kIgnoreHeading[] = "# Penstock's run store.\n";

// Git's patterns for the store's files, in a root that Git calls `prefix`.
std::string IgnorePatterns(const std::string& prefix) {
  return absl::StrCat(kIgnoreHeading, prefix, "/", kDatabaseFile, "*\n", prefix,
                      "/", kRunsFolder, "/", kRunIdPattern, "/\n", prefix, "/",
                      kEnvironmentsFolder, "/", kEnvironmentPattern, "\n",
                      prefix, "/", kDownloadsFolder, "/", kEnvironmentPattern,
                      "\n");
}

// Adds the patterns to the list that a repository keeps for one clone's files.
void ExcludeInRepository(const std::string& root) {
  std::error_code error;
  const fs::path resolved = fs::canonical(root, error);
  fs::path top = resolved;
  for (; !fs::exists(top / ".git", error); top = top.parent_path()) {
    if (!top.has_relative_path()) return;
  }
  const std::string inside =
      top == resolved ? "" : "/" + resolved.lexically_relative(top).string();
  if (absl::StrContains(inside, '\n')) return;
  const std::string patterns = IgnorePatterns(absl::StrReplaceAll(
      inside, {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}, {"[", "\\["}}));
  const fs::path list = top / ".git/info/exclude";
  if (absl::StrContains(::penstock::internal::ReadFile(list).value_or(""),
                        patterns))
    return;
  fs::create_directory(list.parent_path(), error);
  std::ofstream(list, std::ios::app) << "\n" << patterns;
}

}  // namespace

bool IsRunId(std::string_view name) {
  return fnmatch(kRunIdPattern, std::string(name).c_str(), FNM_PATHNAME) == 0;
}

bool IsDownloadName(std::string_view name) {
  constexpr size_t kDigits = 32;
  return std::min(name.find_first_not_of("0123456789abcdef"), name.size()) ==
             kDigits &&
         (name.size() == kDigits || name.substr(kDigits) == ".part");
}

absl::Status CreateRoot(const std::string& root) {
  std::error_code error;
  fs::create_directories(fs::path(root).parent_path(), error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot create " + root);
  if (mkdir(root.c_str(), 0700) == 0) {
    std::ofstream(fs::path(root) / kIgnoreFile) << kIgnoreHeading << "*\n";
  } else if (errno != EEXIST) {
    return absl::ErrnoToStatus(errno, "cannot create " + root);
  }
  const std::string runs = fs::path(root) / kRunsFolder;
  if (mkdir(runs.c_str(), 0700) != 0 && errno != EEXIST)
    return absl::ErrnoToStatus(errno, "cannot create " + runs);
  return absl::OkStatus();
}

absl::Status CreateDatabaseFile(const std::string& root) {
  // SQLite gives its log the mode of this file. It must not be opened if it is
  // there, since closing it would drop the locks of this process's connections.
  const std::string path = fs::path(root) / kDatabaseFile;
  const int fd =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd >= 0) close(fd);
  if ((fd < 0 && errno != EEXIST) ||
      faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) {
    return absl::ErrnoToStatus(errno, "cannot write " + path);
  }
  return absl::OkStatus();
}

absl::Status MakePrivate(const std::string& root) {
  std::vector<fs::path> paths;
  for (const char* suffix : {"", "-wal", "-shm"})
    paths.push_back(fs::path(root) / absl::StrCat(kDatabaseFile, suffix));
  const fs::path runs = fs::path(root) / kRunsFolder;
  bool has_only_runs = true;
  std::error_code error;
  for (fs::directory_iterator at(runs, error), end; at != end;
       at.increment(error)) {
    if (IsRunId(at->path().filename().string())) {
      paths.push_back(at->path());
    } else {
      has_only_runs = false;
    }
  }
  if (has_only_runs) paths.push_back(runs);
  for (const fs::path& path : paths) {
    // What another user owns is that user's to share.
    struct stat about = {};
    if (stat(path.c_str(), &about) != 0 || about.st_uid != geteuid()) continue;
    if (chmod(path.c_str(), about.st_mode & S_IRWXU) != 0 && errno != EPERM &&
        errno != EOPNOTSUPP) {
      return absl::ErrnoToStatus(errno,
                                 "cannot set the mode of " + path.string());
    }
  }
  return absl::OkStatus();
}

mode_t FolderMode(const std::string& root) {
  struct stat about = {};
  if (stat((fs::path(root) / kDatabaseFile).c_str(), &about) != 0) return 0700;
  const mode_t may_enter = (about.st_mode & 0044) >> 2;
  return 0700 | (about.st_mode & 0066) | may_enter;
}

void HideFromGit(const std::string& root) {
  const std::string path = fs::path(root) / kIgnoreFile;
  const absl::StatusOr<std::string> present =
      ::penstock::internal::ReadFile(path);
  if (absl::IsNotFound(present.status())) {
    const std::string patterns =
        fs::path(root).filename() == ".penstock"
            ? absl::StrCat(kIgnoreHeading, "*\n")
            : absl::StrCat(IgnorePatterns(""), "/", kIgnoreFile, "\n");
    ::penstock::internal::ReplaceFile(path, patterns).IgnoreError();
    return;
  }
  const std::string lines = "\n" + present.value_or("") + "\n";
  const bool is_hidden = absl::StrContains(lines, kIgnoreHeading) ||
                         absl::StrContains(lines, "\n*\n");
  if (!is_hidden) ExcludeInRepository(root);
}

absl::Status CannotEnter(int error, const std::string& root) {
  const absl::Status status =
      absl::ErrnoToStatus(error, "cannot read the runs in " + root);
  if (error != EACCES) return status;
  return absl::PermissionDeniedError(
      absl::StrCat(status.message(),
                   "; a store is private until its owner shares it, as with "
                   "`chmod -R go+rX`"));
}

}  // namespace penstock::runner::internal
