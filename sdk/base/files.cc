#include "penstock/sdk/base/files.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"

namespace penstock::internal {
namespace {

// The mode "e" keeps a process that another thread starts from inheriting the
// descriptor.
constexpr char kReadMode[] = "rbe";
constexpr char kWriteMode[] = "wbe";

absl::Status Failure(int error, std::string_view verb, std::string_view path) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot ", verb, " ", path));
}

absl::Status TooLong(std::string_view path, size_t max_bytes) {
  return absl::ResourceExhaustedError(
      absl::StrCat(path, " is longer than the limit of ", max_bytes, " bytes"));
}

// std::random_device first examines the processor, which is slow in a virtual
// machine. The time stands in if the kernel gives no random bytes.
unsigned RandomNumber() {
  unsigned number = 0;
  if (getrandom(&number, sizeof number, GRND_NONBLOCK) > 0) return number;
  return std::chrono::steady_clock::now().time_since_epoch().count();
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const std::string& path,
                                     size_t max_bytes) {
  std::FILE* file = std::fopen(path.c_str(), kReadMode);
  if (file == nullptr) return Failure(errno, "read", path);
  const absl::Cleanup close = [file] { std::fclose(file); };

  std::string content;
  // A pipe has no size and a file may grow, so the loop counts too.
  if (struct stat about = {};
      fstat(fileno(file), &about) == 0 && S_ISREG(about.st_mode)) {
    const auto size = static_cast<size_t>(about.st_size);
    if (size > max_bytes) return TooLong(path, max_bytes);
    content.reserve(size);
  }
  std::array<char, 1 << 16> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), file)) {
    if (content.size() + count > max_bytes) return TooLong(path, max_bytes);
    content.append(block.data(), count);
  }
  if (std::ferror(file) != 0) return Failure(errno, "read", path);
  return content;
}

absl::Status ReplaceFile(const std::string& path, std::string_view content) {
  const std::filesystem::path folder =
      std::filesystem::path(path).parent_path();
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) return Failure(error.value(), "create the folder of", path);

  // Threads of two containers that share the folder can have one id. The name
  // is made without abseil, which a component that succeeds need not load.
  static const unsigned process = RandomNumber();
  const std::string draft =
      folder / (".penstock-draft-" + std::to_string(process) + "-" +
                std::to_string(gettid()));
  std::FILE* file = std::fopen(draft.c_str(), kWriteMode);
  if (file == nullptr) return Failure(errno, "write", path);
  const bool written =
      content.empty() ||
      std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) == 0 && written &&
      std::rename(draft.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  const int cause = errno;
  std::remove(draft.c_str());
  return Failure(cause, "write", path);
}

}  // namespace penstock::internal
