#include "penstock/runtime/component/checkpoint.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock {
namespace {

// A file is written under this prefix first. The name is always the same, so
// what a killed task left half written is replaced, and does not pile up.
constexpr std::string_view kUnsavedPrefix = ".unsaved-";

absl::Status CheckPlace(const std::string& folder, std::string_view name) {
  if (folder.empty()) {
    return absl::InvalidArgumentError(
        "the checkpoint folder is not set; a test that calls the body must set "
        "that input to a folder");
  }
  if (name.empty() || name == "." || name == ".." ||
      name.find_first_of(std::string_view("/\0", 2)) != name.npos ||
      name.starts_with(kUnsavedPrefix)) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", name, "' cannot name a file of a checkpoint"));
  }
  return absl::OkStatus();
}

// These two return 0, or the errno value.
int WriteWhole(const std::string& path, std::string_view content) {
  const int fd =
      open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0) return errno;
  int error = 0;
  while (!content.empty() && error == 0) {
    if (const ssize_t n = write(fd, content.data(), content.size()); n >= 0) {
      content.remove_prefix(n);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  return close(fd) != 0 && error == 0 ? errno : error;
}

int FlushToDisk(const std::string& path, int flags) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | flags);
  if (fd < 0) return errno;
  // Some file systems have no way to flush.
  const int error = fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
  close(fd);
  return error;
}

absl::Status CannotSave(int error, const std::string& folder,
                        std::string_view name) {
  if (error == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(
      error, absl::StrCat("cannot save the checkpoint ", folder, "/", name));
}

}  // namespace

absl::Status SaveCheckpoint(const std::string& folder, std::string_view name,
                            std::string_view content) {
  return SaveCheckpoint(folder, name, [&](const std::string& path) {
    return CannotSave(WriteWhole(path, content), folder, name);
  });
}

absl::Status SaveCheckpoint(
    const std::string& folder, std::string_view name,
    const std::function<absl::Status(const std::string& path)>& write) {
  PENSTOCK_RETURN_IF_ERROR(CheckPlace(folder, name));
  const std::string path = folder + "/" + std::string(name);
  const std::string unsaved =
      folder + "/" + std::string(kUnsavedPrefix) + std::string(name);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error) std::filesystem::remove_all(unsaved, error);
  PENSTOCK_RETURN_IF_ERROR(CannotSave(error.value(), folder, name));

  absl::Status status = write(unsaved);
  if (status.ok() && !std::filesystem::is_regular_file(unsaved, error)) {
    status = absl::InvalidArgumentError(
        absl::StrCat("cannot save the checkpoint ", path,
                     ": no file was written at the path that was given"));
  }
  if (status.ok()) status = CannotSave(FlushToDisk(unsaved, 0), folder, name);
  if (status.ok() && std::rename(unsaved.c_str(), path.c_str()) != 0) {
    status = CannotSave(errno, folder, name);
  }
  if (!status.ok()) {
    std::filesystem::remove_all(unsaved, error);
    return status;
  }
  return CannotSave(FlushToDisk(folder, O_DIRECTORY), folder, name);
}

absl::StatusOr<std::optional<std::string>> LoadCheckpoint(
    const std::string& folder, std::string_view name) {
  PENSTOCK_RETURN_IF_ERROR(CheckPlace(folder, name));
  const std::string path = folder + "/" + std::string(name);
  if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
  PENSTOCK_ASSIGN_OR_RETURN(
      std::string content,
      internal::ReadFile(path, std::numeric_limits<size_t>::max()));
  return std::optional(std::move(content));
}

}  // namespace penstock
