#include "penstock/sdk/base/task_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "penstock/sdk/base/files.h"
#include "penstock/sdk/base/status.h"

namespace penstock::internal {
namespace {

namespace fs = std::filesystem;

// Lets the owner list and change every folder under `root`. What fails here is
// reported by the removal that follows.
void OpenUpFolders(const fs::path& root) {
  std::vector<fs::path> waiting = {root};
  while (!waiting.empty()) {
    const fs::path path = waiting.back();
    waiting.pop_back();
    std::error_code error;
    if (!fs::is_directory(fs::symlink_status(path, error))) continue;
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, error);
    for (fs::directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      waiting.push_back(entry->path());
    }
  }
}

}  // namespace

absl::Status CheckNotSpecial(const std::string& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!fs::is_other(status)) return absl::OkStatus();
  const char* kind = "a device";
  if (fs::is_fifo(status)) kind = "a named pipe";
  if (fs::is_socket(status)) kind = "a socket";
  return Invalid("is ", kind, ", not a file");
}

absl::StatusOr<std::string> ReadRegularFile(const std::string& path) {
  if (const absl::Status kind = CheckNotSpecial(path); !kind.ok()) {
    return Invalid(path, " ", kind.message());
  }
  const auto failure = [&path](int error) {
    return absl::ErrnoToStatus(error, "cannot read " + path);
  };
  // A pipe that has taken the file's place since then must not block either.
  const int file =
      open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (file < 0) return failure(errno);
  const absl::Cleanup closer = [file] { close(file); };
  const auto too_long = [&path] {
    return Invalid(path, " is longer than the limit of ", kMaxFileBytes,
                   " bytes");
  };
  if (struct stat about = {}; fstat(file, &about) == 0 &&
                              std::cmp_greater(about.st_size, kMaxFileBytes)) {
    return too_long();
  }
  std::string content;
  std::array<char, 1 << 16> block;
  while (const ssize_t count = read(file, block.data(), block.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return failure(errno);
    content.append(block.data(), count);
    if (content.size() > kMaxFileBytes) return too_long();
  }
  return content;
}

absl::Status ForceRemove(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) {
    OpenUpFolders(path);
    fs::remove_all(path, error);
  }
  if (!error) return absl::OkStatus();
  return absl::ErrnoToStatus(error.value(), "cannot remove " + path);
}

}  // namespace penstock::internal
