#include "penstock/runtime/tensorboard/live/mirror.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iterator>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "penstock/sdk/base/status.h"

namespace penstock::tensorboard::internal {
namespace {

// A record has its payload's length and two checksums beside the payload.
constexpr int64_t kFrameBytes = 16;

bool IsEventFile(std::string_view name) {
  return absl::StrContains(name, "tfevents");
}

bool IsProjectorFile(std::string_view name) {
  return name == "projector_config.pbtxt" ||
         (name.starts_with("embedding-") && !name.ends_with(".partial"));
}

// Appends bytes of the file to `bytes`, which starts at `begin` in that file,
// until it reaches `end`.
absl::Status ReadUpTo(int file, int64_t begin, int64_t end,
                      std::string& bytes) {
  int64_t done = std::ssize(bytes);
  bytes.resize(end - begin);
  while (done < std::ssize(bytes)) {
    const ssize_t count =
        pread(file, &bytes[done], bytes.size() - done, begin + done);
    if (count == 0) return absl::DataLossError("the file has become shorter");
    if (count < 0 && errno != EINTR) return absl::ErrnoToStatus(errno, "read");
    done += std::max<ssize_t>(count, 0);
  }
  return absl::OkStatus();
}

// Returns the file's bytes from `begin`, with one batch of the whole records
// that lie between `from` and `size`.
absl::StatusOr<std::string> ReadBatch(int file, int64_t begin, int64_t from,
                                      int64_t size) {
  std::string bytes;
  const int64_t limit = std::min(size, from + Mirror::kBatchBytes);
  PENSTOCK_RETURN_IF_ERROR(ReadUpTo(file, begin, limit, bytes));
  int64_t end = from;
  while (end + kFrameBytes <= limit) {
    uint64_t length = 0;
    std::memcpy(&length, &bytes[end - begin], sizeof(length));
    if (length > static_cast<uint64_t>(size - end - kFrameBytes)) break;
    const int64_t next = end + kFrameBytes + static_cast<int64_t>(length);
    if (next > limit && end > from) break;
    end = next;
  }
  PENSTOCK_RETURN_IF_ERROR(ReadUpTo(file, begin, end, bytes));
  return bytes;
}

}  // namespace

Mirror::Mirror(std::string folder, Originals originals, Store store)
    : folder_(std::move(folder)),
      originals_(originals),
      store_(std::move(store)) {
  for (const auto& [name, file] : List()) {
    if (IsEventFile(name)) earlier_.insert(name);
  }
}

absl::Status Mirror::Update() {
  const std::map<std::string, File> files = List();
  for (const auto& [name, file] : files) {
    if (IsEventFile(name))
      PENSTOCK_RETURN_IF_ERROR(CopyEvents(name, file.size));
  }
  // By their names, the embeddings come before the file that lists them.
  for (const auto& [name, file] : files) {
    if (IsEventFile(name) || copied_[name] == file) continue;
    PENSTOCK_RETURN_IF_ERROR(store_.put_file(name, folder_ + "/" + name));
    copied_[name] = file;
  }
  return absl::OkStatus();
}

int64_t Mirror::MissingBytes() const {
  int64_t bytes = 0;
  for (const auto& [name, file] : List()) {
    if (copied_.contains(name) && copied_.at(name) == file) continue;
    bytes += file.size - (events_.contains(name) ? events_.at(name).end : 0);
  }
  return bytes;
}

std::map<std::string, Mirror::File> Mirror::List() const {
  std::map<std::string, File> files;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder_, error), end; at != end;
       at.increment(error)) {
    const std::string name = at->path().filename();
    if (earlier_.contains(name)) continue;
    if (!IsEventFile(name) && !IsProjectorFile(name)) continue;
    const auto size = static_cast<int64_t>(at->file_size(error));
    if (!error) files[name] = {size, at->last_write_time(error)};
  }
  return files;
}

absl::Status Mirror::CopyEvents(const std::string& name, int64_t size) {
  Progress& last = events_[name];
  if (last.end >= size) return absl::OkStatus();
  const std::string path = absl::StrCat(folder_, "/", name);
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return absl::ErrnoToStatus(errno, path);
  const absl::Cleanup close_file = [file] { close(file); };

  while (last.end < size) {
    // A server may still carry out an upload that seemed to fail, even after
    // later ones. So the same bytes are sent again, and that object then stays.
    const bool is_retry = last.failed_end != 0;
    const absl::StatusOr<std::string> bytes = ReadBatch(
        file, last.begin, last.end, is_retry ? last.failed_end : size);
    if (!bytes.ok()) return penstock::internal::At(path, bytes.status());
    const int64_t end = last.begin + std::ssize(*bytes);
    if (end == last.end) break;
    last.failed_end = end;
    PENSTOCK_RETURN_IF_ERROR(store_.put_bytes(
        absl::StrCat(name, ".", absl::Dec(last.number, absl::kZeroPad8)),
        *bytes));
    last.failed_end = 0;
    last.end = end;
    if (is_retry || ++last.versions == kMaxVersions ||
        end - last.begin >= kFullBytes) {
      last = {.number = last.number + 1, .begin = end, .end = end};
      if (originals_ == Originals::kDiscard) {
        // A file system that cannot do this just keeps the bytes.
        fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, end);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace penstock::tensorboard::internal
