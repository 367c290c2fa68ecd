#include "penstock/runtime/tensorboard/internal/event_file.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/internal/events.h"

namespace penstock::tensorboard::internal {
namespace {

// Readers take files in the order of their names, hence the padding.
std::string NewName() {
  static std::atomic<uint64_t> count = 0;
  utsname host = {};
  uname(&host);
  return absl::StrCat("events.out.tfevents.",
                      absl::Dec(std::time(nullptr), absl::kZeroPad10), ".",
                      host.nodename, ".", getpid(), ".",
                      absl::Dec(count++, absl::kZeroPad6));
}

int OpenToAppend(const std::string& path) {
  return open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
}

absl::Status CannotWrite(int error, const std::string& path) {
  return absl::ErrnoToStatus(
      error, absl::StrCat("cannot write TensorBoard events to ", path));
}

}  // namespace

EventFile::EventFile() : name_(NewName()) {}

absl::Status EventFile::Append(const std::string& directory,
                               std::string_view records) {
  if (directory.empty()) {
    return absl::InvalidArgumentError("the TensorBoard directory is empty");
  }
  if (directory.find("://") != std::string::npos) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the TensorBoard directory ", directory, " is a URI, not a path"));
  }
  const std::string path = absl::StrCat(directory, "/", name_);
  int descriptor = OpenToAppend(path);
  if (descriptor < 0 && errno == ENOENT) {
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (error) return CannotWrite(error.value(), directory);
    descriptor = OpenToAppend(path);
  }
  if (descriptor < 0) return CannotWrite(errno, path);

  absl::Status status;
  if (lseek(descriptor, 0, SEEK_END) == 0) {
    std::string version;
    AppendFileVersion(version, WallTime());
    status = Write(descriptor, path, version);
  }
  if (status.ok()) status = Write(descriptor, path, records);
  // A network file system may tell of a failed write only now.
  if (close(descriptor) != 0 && status.ok()) {
    status = CannotWrite(errno, path);
    name_ = NewName();
  }
  return status;
}

absl::Status EventFile::Write(int descriptor, const std::string& path,
                              std::string_view records) {
  for (size_t done = 0; done < records.size();) {
    const ssize_t count =
        write(descriptor, records.data() + done, records.size() - done);
    if (count >= 0) {
      done += count;
    } else if (const int error = errno; error != EINTR) {
      if (done > 0) name_ = NewName();
      return CannotWrite(error, path);
    }
  }
  return absl::OkStatus();
}

}  // namespace penstock::tensorboard::internal
