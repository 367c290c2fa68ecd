#include "penstock/runtime/runner/caching/digests.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/file_stamp.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

using ::penstock::internal::Digest;
using ::penstock::internal::Digester;
using ::penstock::internal::FileStamp;

constexpr size_t kBlockBytes = 256 << 10;
constexpr off_t kLargeFileBytes = 1 << 20;
constexpr size_t kMaxRemembered = 200'000;

absl::Status CannotRead(int error, const std::string& path) {
  return absl::ErrnoToStatus(error, "cannot read " + path);
}

}  // namespace

Digests::Digests(Options options) : options_(std::move(options)) {}

absl::StatusOr<std::string> Digests::Of(const std::string& path) {
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) {
    if (errno == ENOENT) return "nothing";
    return CannotRead(errno, path);
  }
  if (S_ISDIR(info.st_mode)) return OfFolder(path, info);
  if (!S_ISREG(info.st_mode))
    return absl::FailedPreconditionError(path +
                                         " is neither a file nor a folder");
  PENSTOCK_ASSIGN_OR_RETURN(const std::string digest, OfFile(path, info));
  return absl::StrCat((info.st_mode & S_IXUSR) != 0 ? "program:" : "file:",
                      digest);
}

absl::StatusOr<std::string> Digests::OfFolder(const std::string& path,
                                              const struct stat& info) {
  const std::pair id(info.st_dev, info.st_ino);
  if (const auto outer = std::ranges::find(open_folders_, id);
      outer != open_folders_.end()) {
    return absl::StrCat("up:", open_folders_.end() - outer);
  }
  open_folders_.push_back(id);
  const absl::Cleanup leave = [this] { open_folders_.pop_back(); };

  std::set<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator at(path, error), end; at != end;
       at.increment(error)) {
    names.insert(at->path().filename());
  }
  if (error) return CannotRead(error.value(), path);
  std::string listing;
  for (const std::string& name : names) {
    PENSTOCK_ASSIGN_OR_RETURN(const std::string digest,
                              Of(absl::StrCat(path, "/", name)));
    absl::StrAppend(&listing, name, "/", digest, "/");
  }
  return "folder:" + Digest(listing);
}

absl::StatusOr<std::string> Digests::OfFile(const std::string& path,
                                            const struct stat& info) {
  const FileStamp file = FileStamp::Of(info);
  if (!file.IsSettled(FileStamp::Clock::now())) return Read(path);
  const std::string stamp =
      absl::StrCat(file.device, " ", file.inode, " ", file.size, " ",
                   file.changed, " ", file.modified);
  if (const auto found = by_stamp_.find(stamp); found != by_stamp_.end())
    return found->second;

  std::string digest;
  const bool is_large = info.st_size >= kLargeFileBytes;
  if (is_large) {
    PENSTOCK_RETURN_IF_ERROR(options_.database->Query(
        "SELECT digest FROM digests WHERE path = ? AND stamp = ?",
        {path, stamp}, [&](const SqlRow& row) { digest = row.Bytes(0); }));
  }
  if (digest.empty()) {
    PENSTOCK_ASSIGN_OR_RETURN(digest, Read(path));
    if (is_large && !options_.read_only) {
      PENSTOCK_RETURN_IF_ERROR(options_.database->Execute(
          "REPLACE INTO digests VALUES (?, ?, ?)", {path, stamp, digest}));
    }
  }
  if (by_stamp_.size() >= kMaxRemembered) by_stamp_.clear();
  return by_stamp_[stamp] = digest;
}

absl::StatusOr<std::string> Digests::Read(const std::string& path) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return CannotRead(errno, path);
  const absl::Cleanup close_file = [fd] { close(fd); };
  Digester digester;
  block_.resize(kBlockBytes);
  while (!options_.give_up()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(fd, block_.data(), block_.size()));
    if (count < 0) return CannotRead(errno, path);
    if (count == 0) return digester.Finish();
    digester.Add({block_.data(), static_cast<size_t>(count)});
  }
  return absl::CancelledError("the run was canceled");
}

}  // namespace penstock::runner::internal
