#include "penstock/sdk/base/output_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/printable.h"
#include "penstock/sdk/base/status.h"

namespace penstock::internal {
namespace {

namespace fs = std::filesystem;

using Producer = std::function<absl::Status(const AppendFunction&)>;

// Linux gives up after as many.
constexpr int kMaxLinks = 40;
constexpr char kAccessList[] = "system.posix_acl_access";

absl::Status CannotWrite(int error, const std::string& path) {
  return absl::ErrnoToStatus(error, "cannot write " + path);
}

fs::path FolderOf(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// Whether `path` is a link such as /proc/self/fd/1, which stands for an open
// file and not for a name.
bool IsDescriptorLink(const fs::path& path) {
  std::error_code ignored;
  struct statfs system = {};
  return fs::is_symlink(path, ignored) &&
         statfs(FolderOf(path).c_str(), &system) == 0 &&
         system.f_type == PROC_SUPER_MAGIC;
}

// Follows links up to the name that they end at, even if nothing has that name
// yet, or up to a descriptor.
fs::path EndOfLinks(fs::path path) {
  for (int i = 0; i < kMaxLinks && !IsDescriptorLink(path); ++i) {
    std::error_code no_link;
    const fs::path target = fs::read_symlink(path, no_link);
    if (no_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

// A descriptor of this process is shared and not opened anew. So its position
// holds for `-o /dev/stdout >> FILE`, and a socket works too.
int OpenOutputStream(const fs::path& end) {
  std::error_code ignored;
  if (int own = 0; fs::equivalent(FolderOf(end), "/proc/self/fd", ignored) &&
                   absl::SimpleAtoi(end.filename().string(), &own)) {
    return fcntl(own, F_DUPFD_CLOEXEC, 0);
  }
  return open(end.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
}

absl::Status WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd ready = {.fd = descriptor, .events = POLLOUT};
      poll(&ready, 1, /*timeout=*/-1);
    } else if (errno != EINTR) {
      return absl::ErrnoToStatus(errno, "cannot write");
    }
  }
  return absl::OkStatus();
}

absl::Status WriteToStream(const std::string& path, const Producer& produce) {
  const int descriptor = OpenOutputStream(EndOfLinks(path));
  if (descriptor < 0) return CannotWrite(errno, path);
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  const bool is_terminal = isatty(descriptor) != 0;
  PrintableStream text;
  PENSTOCK_RETURN_IF_ERROR(produce([&](std::string_view piece) {
    return is_terminal ? WriteAll(descriptor, text.Add(piece))
                       : WriteAll(descriptor, piece);
  }));
  return At(path, WriteAll(descriptor, text.Finish()));
}

// Gives the draft the owner and the permissions of the file that it replaces.
// It is private until then, and stays so on a file system that refuses.
void CopyAccess(const fs::path& old, const struct stat& facts, int draft) {
  const bool has_owner = fchown(draft, facts.st_uid, facts.st_gid) == 0;
  const bool has_group =
      has_owner || fchown(draft, static_cast<uid_t>(-1), facts.st_gid) == 0;
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t bytes =
      getxattr(old.c_str(), kAccessList, list.data(), list.size());
  if (bytes > 0) {
    fsetxattr(draft, kAccessList, list.data(), bytes, 0);
  } else {
    fremovexattr(draft, kAccessList);
  }
  mode_t mode = facts.st_mode & (has_owner ? ALLPERMS : ACCESSPERMS);
  // Another group gets no more than everyone had.
  if (!has_group) mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
  fchmod(draft, mode);
}

absl::Status WriteAndRename(const std::string& path, const Producer& produce) {
  // The system is asked first, since it may forbid following a link.
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) return CannotWrite(errno, path);
  if (exists && S_ISDIR(old.st_mode)) {
    return Invalid(path, ": it is a folder, not a file");
  }
  const fs::path end = EndOfLinks(path);
  std::error_code error;
  fs::create_directories(FolderOf(end), error);
  if (error) {
    return absl::ErrnoToStatus(error.value(),
                               "cannot create the folder of " + path);
  }

  std::random_device random;
  const fs::path draft =
      FolderOf(end) / absl::StrCat(".penstock-draft-", random(), random());
  const int descriptor =
      open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
           exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  if (descriptor < 0) return CannotWrite(errno, path);
  absl::Status status = produce(
      [&](std::string_view piece) { return WriteAll(descriptor, piece); });
  if (exists) CopyAccess(end, old, descriptor);
  if (close(descriptor) != 0) status.Update(CannotWrite(errno, path));
  if (status.ok() && std::rename(draft.c_str(), end.c_str()) != 0) {
    status = CannotWrite(errno, path);
  }
  if (!status.ok()) unlink(draft.c_str());
  return status;
}

}  // namespace

absl::Status WriteOutput(const std::string& path, std::string_view content) {
  return WriteOutputInPieces(path, [&](const AppendFunction& append) {
    return At(path, append(content));
  });
}

absl::Status WriteOutputInPieces(const std::string& path,
                                 const Producer& produce) {
  return IsStream(path) ? WriteToStream(path, produce)
                        : WriteAndRename(path, produce);
}

bool IsStream(const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return fs::is_other(status) ||
         (fs::is_regular_file(status) && IsDescriptorLink(EndOfLinks(path)));
}

std::string OutputPlace(const std::string& path) {
  std::error_code error;
  const fs::path end = fs::absolute(EndOfLinks(path), error);
  const fs::path place = fs::weakly_canonical(end, error);
  return error ? end : place;
}

bool Overwrites(const std::string& output, const std::string& other) {
  std::error_code ignored;
  // A terminal or a pipe may be both read and written.
  if (fs::is_other(output, ignored)) return false;
  return fs::equivalent(output, other, ignored) ||
         OutputPlace(output) == OutputPlace(other);
}

absl::Status CheckNotAnInput(const std::string& output,
                             const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (!Overwrites(output, input)) continue;
    return Invalid(output, ": it would replace the input ", input,
                   "; name another file");
  }
  return absl::OkStatus();
}

}  // namespace penstock::internal
