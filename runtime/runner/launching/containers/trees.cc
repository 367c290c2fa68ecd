#include "penstock/runtime/runner/launching/containers/trees.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <filesystem>
#include <map>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// Returns a descriptor, or -1 with errno set.
int OpenRealPath(const std::filesystem::path& path, int flags) {
  int fd = open("/", O_PATH | O_CLOEXEC);
  const std::filesystem::path parts = path.relative_path();
  for (auto part = parts.begin(); fd >= 0 && part != parts.end();) {
    const std::string name = *part++;
    const int how = part == parts.end() ? flags : O_PATH | O_DIRECTORY;
    const int next = openat(fd, name.c_str(), how | O_NOFOLLOW | O_CLOEXEC);
    const int error = errno;
    close(fd);
    errno = error;
    fd = next;
  }
  return fd;
}

absl::Status CopyBytes(int from, const struct stat& facts,
                       const std::string& to) {
  const int out = open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                       facts.st_mode & 0777);
  if (out < 0) return absl::ErrnoToStatus(errno, "cannot create " + to);
  const absl::Cleanup closer = [out] { close(out); };
  constexpr size_t kPiece = size_t{1} << 30;
  ssize_t sent = 0;
  // The first way shares blocks where the file system can, but may be refused.
  do {
    sent = copy_file_range(from, nullptr, out, nullptr, kPiece, 0);
    if (sent < 0) sent = sendfile(out, from, nullptr, kPiece);
  } while (sent > 0 || (sent < 0 && errno == EINTR));
  if (sent < 0) return absl::ErrnoToStatus(errno, "cannot write " + to);
  futimens(out, std::array{facts.st_atim, facts.st_mtim}.data());
  return absl::OkStatus();
}

// `above` has the copies of the folders that are being copied, by real path.
absl::Status CopyEntry(
    const NamedFile& from, const std::filesystem::path& to,
    absl::FunctionRef<absl::StatusOr<NamedFile>(const NamedFile&)> locate,
    std::map<std::string, std::filesystem::path>& above) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status kind = fs::symlink_status(from.real, error);
  if (is_other(kind)) return absl::OkStatus();
  if (!is_directory(kind)) {
    const int fd = OpenRealPath(from.real, O_RDONLY | O_NONBLOCK);
    if (fd < 0) return absl::ErrnoToStatus(errno, "cannot read " + from.name);
    const absl::Cleanup closer = [fd] { close(fd); };
    struct stat facts = {};
    if (fstat(fd, &facts) != 0 || !S_ISREG(facts.st_mode)) {
      return absl::AbortedError(from.name + " changed while it was copied");
    }
    return CopyBytes(fd, facts, to);
  }
  if (const auto [copy, is_new] = above.emplace(from.real, to); !is_new) {
    fs::create_symlink(copy->second.lexically_relative(to.parent_path()), to,
                       error);
  } else if (fs::create_directory(to, error)) {
    for (fs::directory_iterator entry(from.real, error), end;
         !error && entry != end; entry.increment(error)) {
      const std::string name = entry->path().filename();
      const absl::StatusOr<NamedFile> file =
          locate({absl::StrCat(from.name, "/", name), entry->path()});
      if (absl::IsNotFound(file.status())) continue;
      PENSTOCK_RETURN_IF_ERROR(file.status());
      PENSTOCK_RETURN_IF_ERROR(CopyEntry(*file, to / name, locate, above));
    }
    above.erase(from.real);
  }
  return absl::ErrnoToStatus(error.value(), "cannot copy " + from.name);
}

// `create` gets a folder's descriptor and a name, and acts like a system call.
absl::Status ReplaceEntry(const std::filesystem::path& path,
                          absl::FunctionRef<int(int, const char*)> create) {
  const auto failed = [&] {
    return absl::ErrnoToStatus(errno, "cannot replace " + path.string());
  };
  const int folder = OpenRealPath(path.parent_path(), O_RDONLY | O_DIRECTORY);
  if (folder < 0) return errno == ENOENT ? absl::OkStatus() : failed();
  struct stat facts = {};
  const bool is_read_only =
      fstat(folder, &facts) == 0 && (facts.st_mode & S_IWUSR) == 0;
  if (is_read_only) fchmod(folder, facts.st_mode | S_IWUSR);
  const absl::Cleanup restore = [&] {
    if (is_read_only) fchmod(folder, facts.st_mode);
    close(folder);
  };
  const std::string name = path.filename();
  if (unlinkat(folder, name.c_str(), 0) != 0 && errno != ENOENT)
    return failed();
  return create(folder, name.c_str()) == 0 ? absl::OkStatus() : failed();
}

}  // namespace

absl::StatusOr<std::vector<SpecialFile>> FindSpecialFiles(
    const std::string& path, const std::string& skipped) {
  namespace fs = std::filesystem;
  std::vector<SpecialFile> found;
  std::vector<fs::path> folders;
  std::error_code ignored;
  const auto look_at = [&](const fs::directory_entry& entry) {
    if (entry.is_symlink(ignored)) {
      const fs::path target = fs::read_symlink(entry, ignored);
      if (!target.empty()) found.push_back({entry.path(), target});
    } else if (entry.is_directory(ignored)) {
      if (entry.path() != skipped) folders.push_back(entry);
    } else if (entry.is_block_file(ignored) ||
               entry.is_character_file(ignored)) {
      found.push_back({entry.path(), ""});
    }
    // What lies this deep could still be reached through shorter links.
    return ignored != std::errc::filename_too_long &&
           entry.path().native().size() < PATH_MAX;
  };
  look_at(fs::directory_entry(path, ignored));
  while (!folders.empty()) {
    const fs::path folder = std::move(folders.back());
    folders.pop_back();
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end;
         !error && entry != end; entry.increment(error)) {
      if (!look_at(*entry)) {
        return absl::ErrnoToStatus(ENAMETOOLONG, "cannot list all of " + path);
      }
    }
    if (error && access(folder.c_str(), X_OK) == 0) {
      return absl::ErrnoToStatus(error.value(),
                                 "cannot list " + folder.string());
    }
  }
  return found;
}

void OpenUpFolders(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!is_directory(fs::symlink_status(path, error))) return;
  if (access(path.c_str(), R_OK | X_OK) != 0) {
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_exec,
                    fs::perm_options::add, error);
  }
  for (fs::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    OpenUpFolders(entry->path());
  }
}

std::vector<std::string> NamesBeside(const std::string& path) {
  namespace fs = std::filesystem;
  const std::string start = fs::path(path).filename().string() + ".";
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(fs::path(path).parent_path(), error), end;
       !error && entry != end; entry.increment(error)) {
    std::string name = entry->path().filename();
    if (name.starts_with(start)) names.push_back(std::move(name));
  }
  return names;
}

absl::Status CopyThroughLinks(
    const NamedFile& from, const std::string& to,
    absl::FunctionRef<absl::StatusOr<NamedFile>(const NamedFile&)> locate) {
  std::map<std::string, std::filesystem::path> above;
  return CopyEntry(from, to, locate, above);
}

absl::Status RemoveSpecialFile(const std::string& path) {
  return ReplaceEntry(path, [](int, const char*) { return 0; });
}

absl::Status ReplaceByLink(const std::string& path, const std::string& target) {
  return ReplaceEntry(path, [&](int folder, const char* name) {
    return symlinkat(target.c_str(), folder, name);
  });
}

absl::Status ReplaceByMoving(const std::string& path, const std::string& from) {
  return ReplaceEntry(path, [&](int folder, const char* name) {
    return renameat(AT_FDCWD, from.c_str(), folder, name);
  });
}

}  // namespace penstock::runner::internal
