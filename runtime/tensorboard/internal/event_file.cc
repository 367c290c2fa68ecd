#include "penstock/runtime/tensorboard/internal/event_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/tensorboard/internal/events.h"
#include "penstock/runtime/tensorboard/internal/per_process.h"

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

absl::Status CannotWrite(int error, const std::string& path) {
  return absl::ErrnoToStatus(
      error, absl::StrCat("cannot write TensorBoard events to ", path));
}

// The file to which this process appends in one folder.
class FolderFile {
 public:
  enum class Which { kCurrent, kNew };

  absl::Status Append(const std::string& directory, Which which,
                      std::string_view records) {
    constexpr int kFlags = O_WRONLY | O_APPEND | O_CLOEXEC;
    const std::lock_guard lock(mutex_);
    if (which == Which::kNew) name_.clear();
    std::string path = absl::StrCat(directory, "/", name_);
    int descriptor = name_.empty() ? -1 : open(path.c_str(), kFlags);
    if (name_.empty() || (descriptor < 0 && errno == ENOENT)) {
      name_ = NewName(directory);
      path = absl::StrCat(directory, "/", name_);
      descriptor = open(path.c_str(), kFlags | O_CREAT, 0666);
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

 private:
  absl::Status Write(int descriptor, const std::string& path,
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

  std::mutex mutex_;
  // The file's name is empty until a write needs one.
  std::string name_;
};

// Folders are known by device and inode, since a path has many spellings.
class FolderFiles {
 public:
  std::shared_ptr<FolderFile> Of(const struct stat& folder) {
    const std::lock_guard lock(mutex_);
    // This bounds the memory. A folder that is forgotten merely gets another
    // file.
    if (files_.size() > kMostFolders) files_.clear();
    std::shared_ptr<FolderFile>& file = files_[{folder.st_dev, folder.st_ino}];
    if (file == nullptr) file = std::make_shared<FolderFile>();
    return file;
  }

 private:
  static constexpr size_t kMostFolders = 1 << 16;

  std::mutex mutex_;
  std::map<std::pair<dev_t, ino_t>, std::shared_ptr<FolderFile>> files_;
};

absl::Status AppendToFolder(const std::string& directory,
                            FolderFile::Which which, std::string_view records) {
  if (directory.empty()) {
    return absl::InvalidArgumentError("the TensorBoard directory is empty");
  }
  if (directory.find("://") != std::string::npos) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the TensorBoard directory ", directory, " is a URI, not a path"));
  }
  struct stat folder = {};
  if (stat(directory.c_str(), &folder) != 0) {
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (error) return CannotWrite(error.value(), directory);
    if (stat(directory.c_str(), &folder) != 0) {
      return CannotWrite(errno, directory);
    }
  }
  return PerProcess<FolderFiles>().Of(folder)->Append(directory, which,
                                                      records);
}

}  // namespace

absl::Status AppendEvents(const std::string& directory,
                          std::string_view records) {
  return AppendToFolder(directory, FolderFile::Which::kCurrent, records);
}

absl::Status EventFile::Append(const std::string& directory,
                               std::string_view records) {
  if (std::exchange(begun_, true)) return AppendEvents(directory, records);
  return AppendToFolder(directory, FolderFile::Which::kNew, records);
}

}  // namespace penstock::tensorboard::internal
