#include "penstock/runtime/tensorboard/internal/event_file.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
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
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/internal/events.h"

namespace penstock::tensorboard::internal {
namespace {

constexpr std::string_view kStem = "events.out.tfevents.";

std::string LastEventFile(const std::string& directory) {
  std::string last;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.find("tfevents") != std::string::npos &&
        !name.ends_with(".profile-empty")) {
      last = std::max(last, name);
    }
  }
  return last;
}

// Readers take files in the order of their names, so a new one must sort last,
// whatever the clock, host and process of its predecessor were.
std::string NewName(const std::string& directory) {
  static std::atomic<uint64_t> count = 0;
  utsname host = {};
  uname(&host);
  const std::string writer =
      absl::StrCat(".", host.nodename, ".", getpid(), ".",
                   absl::Dec(count++, absl::kZeroPad6));
  const auto name_at = [&](int64_t seconds) {
    return absl::StrCat(kStem, absl::Dec(seconds, absl::kZeroPad10), writer);
  };
  const std::string last = LastEventFile(directory);
  std::string name = name_at(std::time(nullptr));
  if (name > last) return name;

  int64_t seconds = 0;
  if (const size_t stem = last.rfind(kStem);
      stem != std::string::npos &&
      absl::SimpleAtoi(last.substr(stem + kStem.size(), 10), &seconds)) {
    std::string next = last.substr(0, stem) + name_at(seconds + 1);
    if (next > last) return next;
  }
  return absl::StrCat(last, ".", name);
}

int OpenToAppend(const std::string& path) {
  return open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
}

absl::Status CannotWrite(int error, const std::string& path) {
  return absl::ErrnoToStatus(
      error, absl::StrCat("cannot write TensorBoard events to ", path));
}

}  // namespace

absl::Status EventFile::Append(const std::string& directory,
                               std::string_view records) {
  if (directory.empty()) {
    return absl::InvalidArgumentError("the TensorBoard directory is empty");
  }
  if (directory.find("://") != std::string::npos) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the TensorBoard directory ", directory, " is a URI, not a path"));
  }
  if (name_.empty()) name_ = NewName(directory);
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
    name_.clear();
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
      if (done > 0) name_.clear();
      return CannotWrite(error, path);
    }
  }
  return absl::OkStatus();
}

}  // namespace penstock::tensorboard::internal
