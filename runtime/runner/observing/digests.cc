#include "penstock/runtime/runner/observing/digests.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <ctime>
#include <memory>
#include <span>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "penstock/runtime/runner/observing/python_cache.h"
#include "penstock/runtime/runner/workflow/paths.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/file_stamp.h"
#include "penstock/sdk/base/status.h"
#include "penstock/sdk/base/threads.h"

namespace penstock::runner::internal {
namespace {

using ::penstock::internal::Checksum;
using ::penstock::internal::Digest;
using ::penstock::internal::FileStamp;

constexpr size_t kBlockBytes = 256 << 10;
// A large folder is examined in batches, each on a few threads.
constexpr size_t kBatchEntries = 4096;
constexpr size_t kEntriesForThreads = 256;
constexpr int kMaxThreads = 4;
// The names in a small folder are kept, so that a miss can say which changed.
constexpr size_t kMaxKeptNamesBytes = 1024;
constexpr off_t kMaxGlancedBytes = 16 << 20;
// It is quicker to wait for a file of this size to settle than to read it
// twice.
constexpr off_t kWorthWaitingBytes = 4 << 20;

absl::Status CannotRead(int error, std::string_view path) {
  return absl::ErrnoToStatus(error, absl::StrCat("cannot read ", path));
}

bool IsAbsence(int error) { return error == ENOENT || error == ENOTDIR; }

absl::Duration TimeToSettle(const struct stat& info) {
  // Files get their times from this clock, and some file systems round those.
  timespec now = {};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  const absl::Duration rounding = info.st_ctim.tv_nsec == 0
                                      ? absl::FromChrono(FileStamp::kTick)
                                      : absl::Milliseconds(10);
  return absl::TimeFromTimespec(info.st_ctim) + rounding -
         absl::TimeFromTimespec(now);
}

std::string LinkTarget(int folder, const char* name) {
  char target[PATH_MAX];
  const ssize_t size = readlinkat(folder, name, target, sizeof target);
  return {target, static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

struct Listing {
  std::unique_ptr<DIR, int (*)(DIR*)> folder{nullptr, closedir};
  // They come in a fixed order, and leave out Python's cache.
  std::vector<std::string> names;
};

// With `mark_types`, each name has a letter for its type in front.
absl::StatusOr<Listing> List(const std::string& path, bool mark_types) {
  Listing listing;
  listing.folder.reset(opendir(path.c_str()));
  if (listing.folder == nullptr) return CannotRead(errno, path);
  std::vector<std::string> names;
  errno = 0;
  while (const dirent* entry = readdir(listing.folder.get())) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == ".." || name == kPythonCache) continue;
    names.emplace_back(mark_types ? 1 : 0, 'a' + entry->d_type) += name;
    errno = 0;
  }
  if (errno != 0) return CannotRead(errno, path);
  // Numbers sort several times as fast as names, and any fixed order will do.
  struct Ranked {
    uint64_t rank;
    std::string* name;
  };
  std::vector<Ranked> order;
  order.reserve(names.size());
  for (std::string& name : names) order.push_back({Checksum(name), &name});
  std::ranges::sort(order, {}, &Ranked::rank);
  listing.names.reserve(names.size());
  for (const Ranked& one : order) listing.names.push_back(std::move(*one.name));
  return listing;
}

absl::StatusOr<std::string> StateOfNames(const std::string& path) {
  const absl::StatusOr<Listing> listing = List(path, /*mark_types=*/true);
  if (absl::IsNotFound(listing.status())) return kNothing;
  PENSTOCK_RETURN_IF_ERROR(listing.status());
  std::string text = "/";
  for (const std::string& name : listing->names) (text += name) += '/';
  return text.size() <= kMaxKeptNamesBytes ? text : Digest(text);
}

absl::StatusOr<std::string> ReadAndDigest(const std::string& path,
                                          const struct stat& expected,
                                          TextSearch* search,
                                          const Digests::GiveUp& give_up) {
  // A pipe may have taken the file's place, and must not block this.
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return CannotRead(errno, path);
  const absl::Cleanup close_file = [fd] { close(fd); };

  // A text that is looked for can lie across two blocks, so the end of each
  // block is kept in front of the next.
  thread_local std::vector<char> buffer(PATH_MAX + kBlockBytes);
  char* const block = buffer.data() + PATH_MAX;
  size_t kept = 0;
  penstock::internal::Digester digester;
  for (off_t left = expected.st_size; left > 0;) {
    if (give_up && give_up()) return absl::CancelledError("it was stopped");
    const ssize_t count = TEMP_FAILURE_RETRY(read(fd, block, kBlockBytes));
    if (count < 0) return CannotRead(errno, path);
    if (count == 0) break;
    left -= count;
    digester.Add({block, static_cast<size_t>(count)});
    if (search == nullptr) continue;
    search->LookIn({block - kept, kept + count});
    kept = std::min<size_t>(kept + count, PATH_MAX);
    std::memmove(block - kept, block + count - kept, kept);
  }
  if (struct stat now = {};
      fstat(fd, &now) != 0 || VersionOf(now) != VersionOf(expected)) {
    return absl::AbortedError(path + " changed while it was read");
  }
  return digester.Finish();
}

}  // namespace

std::optional<std::set<std::string>> NamesIn(std::string_view state) {
  if (!state.starts_with('/')) return std::nullopt;
  return std::set<std::string>(absl::StrSplit(state, '/', absl::SkipEmpty()));
}

bool IsSettled(const struct stat& info) {
  return TimeToSettle(info) < absl::ZeroDuration();
}

uint64_t VersionOf(const struct stat& info) {
  const FileStamp stamp = FileStamp::Of(info);
  static_assert(std::has_unique_object_representations_v<FileStamp>);
  return Checksum({reinterpret_cast<const char*>(&stamp), sizeof stamp});
}

bool IsTooLargeToGlance(const struct stat& info) {
  return info.st_size > kMaxGlancedBytes;
}

void TextSearch::LookIn(std::string_view text) {
  std::erase_if(wanted, [&](const std::string& one) {
    return memmem(text.data(), text.size(), one.data(), one.size()) !=
               nullptr &&
           found.insert(one).second;
  });
}

// The work of one call of OfTree().
class Digests::Walk {
 public:
  Walk(Digests& digests, const TreeOptions& options)
      : digests_(digests), options_(options) {}

  absl::StatusOr<TreeDigest> From(const std::string& path) {
    const std::string folder(ParentOf(path));
    const std::string_view name = NameOf(path);
    PENSTOCK_ASSIGN_OR_RETURN(
        result_.content,
        Entry(folder, name, AT_FDCWD, path.c_str(), options_.search));
    if (!options_.with_neighbours) return result_;

    const absl::StatusOr<Listing> listing = List(folder, false);
    if (absl::IsNotFound(listing.status())) return result_;
    PENSTOCK_RETURN_IF_ERROR(listing.status());
    const std::string start = absl::StrCat(name, ".");
    for (const std::string& other : listing->names) {
      if (!other.starts_with(start)) continue;
      PENSTOCK_ASSIGN_OR_RETURN(
          const std::string state,
          Entry(folder, other, dirfd(listing->folder.get()), other.c_str(),
                options_.search));
      absl::StrAppend(&result_.content, "/", other, "/", state);
    }
    return result_;
  }

 private:
  // The entry is `name` in `folder`, and also `at` from the descriptor `base`.
  absl::StatusOr<std::string> Entry(const std::string& folder,
                                    std::string_view name, int base,
                                    const char* at, TextSearch* search) {
    std::string link;
    struct stat info = {};
    int failed = fstatat(base, at, &info, AT_SYMLINK_NOFOLLOW);
    if (failed == 0 && S_ISLNK(info.st_mode)) {
      Note(folder, name, info);
      link = absl::StrCat("link:", LinkTarget(base, at), ">");
      if (!options_.follows_links) return link;
      if (search != nullptr) std::exchange(search, nullptr)->LookIn(link);
      failed = fstatat(base, at, &info, 0);
    }
    if (failed != 0) {
      if (IsAbsence(errno) || errno == ELOOP) return link + kNothing;
      return CannotRead(errno, JoinPath(folder, name));
    }
    if (S_ISDIR(info.st_mode)) {
      PENSTOCK_ASSIGN_OR_RETURN(const std::string state,
                                Folder(JoinPath(folder, name), info, search));
      return link + state;
    }
    if (!S_ISREG(info.st_mode)) {
      return absl::FailedPreconditionError(JoinPath(folder, name) +
                                           " is neither a file nor a folder");
    }
    Note(folder, name, info);
    PENSTOCK_ASSIGN_OR_RETURN(
        const std::string digest,
        digests_.OfFile(folder, name, info, search, options_.give_up));
    return link + StateOfFile(info, digest);
  }

  static std::string StateOfFile(const struct stat& info,
                                 const std::string& digest) {
    return absl::StrCat("file:", info.st_mode & ACCESSPERMS, ":", digest);
  }

  struct PlainFile {
    struct stat info = {};
    // It is empty if the entry is left to Entry().
    std::string state;
  };

  // Does the work of Entry() for the regular files among `names`, on several
  // threads if they are many.
  std::vector<PlainFile> PlainFiles(const std::string& folder, int base,
                                    std::span<const std::string> names) {
    std::vector<PlainFile> files(names.size());
    if (names.size() < kEntriesForThreads) return files;
    const int threads =
        std::min(penstock::internal::ThreadCount(0), kMaxThreads);
    penstock::internal::ForEach(names.size(), threads, [&](size_t i) {
      struct stat& info = files[i].info;
      if (fstatat(base, names[i].c_str(), &info, AT_SYMLINK_NOFOLLOW) != 0 ||
          !S_ISREG(info.st_mode))
        return;
      const auto digest =
          digests_.OfFile(folder, names[i], info, nullptr, options_.give_up);
      if (digest.ok()) files[i].state = StateOfFile(info, *digest);
    });
    return files;
  }

  absl::StatusOr<std::string> Folder(const std::string& path,
                                     const struct stat& info,
                                     TextSearch* search) {
    if (path == digests_.root_) return "root";
    const std::pair id(info.st_dev, info.st_ino);
    if (const auto outer = std::ranges::find(open_folders_, id);
        outer != open_folders_.end()) {
      return absl::StrCat("up:", open_folders_.end() - outer);
    }
    open_folders_.push_back(id);
    const absl::Cleanup leave = [this] { open_folders_.pop_back(); };
    Note(ParentOf(path), NameOf(path), info);

    PENSTOCK_ASSIGN_OR_RETURN(const Listing listing, List(path, false));
    penstock::internal::Digester digester;
    const int base = dirfd(listing.folder.get());
    for (std::span<const std::string> rest = listing.names; !rest.empty();) {
      if (options_.give_up && options_.give_up())
        return absl::CancelledError("it was stopped");
      const auto batch = rest.first(std::min(rest.size(), kBatchEntries));
      rest = rest.subspan(batch.size());
      // A search is for one thread.
      std::vector<PlainFile> files = search == nullptr
                                         ? PlainFiles(path, base, batch)
                                         : std::vector<PlainFile>(batch.size());
      for (size_t i = 0; i < batch.size(); ++i) {
        const std::string& name = batch[i];
        std::string& state = files[i].state;
        if (state.empty()) {
          PENSTOCK_ASSIGN_OR_RETURN(
              state, Entry(path, name, base, name.c_str(), search));
        } else {
          Note(path, name, files[i].info);
        }
        digester.Add({name.c_str(), name.size() + 1});
        digester.Add({state.c_str(), state.size() + 1});
      }
    }
    digests_.memo_.KeepOnly(path, listing.names);
    return "folder:" + digester.Finish();
  }

  void Note(std::string_view folder, std::string_view name,
            const struct stat& info) {
    result_.versions += VersionOf(info);
    const int64_t changed = FileStamp::Of(info).changed;
    if (changed < result_.newest_time) return;
    result_.newest_time = changed;
    result_.newest = JoinPath(folder, name);
  }

  Digests& digests_;
  const TreeOptions& options_;
  TreeDigest result_;
  // The folders that are being read, outermost first.
  std::vector<std::pair<dev_t, ino_t>> open_folders_;
};

Digests::Digests(std::string root, DigestMemo::Storage storage)
    : root_(std::move(root)), memo_(std::move(storage)) {}

absl::StatusOr<TreeDigest> Digests::OfTree(const std::string& path,
                                           const TreeOptions& options) {
  return Walk(*this, options).From(path);
}

absl::StatusOr<std::string> Digests::StateOf(const std::string& path,
                                             Fact::Aspect aspect,
                                             const GiveUp& give_up) {
  if (aspect == Fact::Aspect::kNames) return StateOfNames(path);
  if (aspect == Fact::Aspect::kTree || aspect == Fact::Aspect::kMountedTree) {
    PENSTOCK_ASSIGN_OR_RETURN(
        TreeDigest tree,
        OfTree(path, {.follows_links = aspect == Fact::Aspect::kTree,
                      .give_up = give_up}));
    return std::move(tree.content);
  }
  struct stat info = {};
  if (lstat(path.c_str(), &info) != 0) {
    return IsAbsence(errno) ? kNothing : absl::StrCat("error:", errno);
  }
  if (S_ISDIR(info.st_mode))
    return absl::StrCat(kAFolder, info.st_mode & ACCESSPERMS);
  if (S_ISLNK(info.st_mode))
    return "link:" + LinkTarget(AT_FDCWD, path.c_str());
  if (!S_ISREG(info.st_mode)) return "special";

  const std::string start =
      absl::StrCat("file:", info.st_mode & ACCESSPERMS, ":");
  if (aspect != Fact::Aspect::kGlance || !IsTooLargeToGlance(info)) {
    const absl::StatusOr<std::string> digest = OfFile(
        std::string(ParentOf(path)), NameOf(path), info, nullptr, give_up);
    if (digest.ok()) return start + *digest;
    if (!absl::IsPermissionDenied(digest.status())) return digest.status();
  }
  return absl::StrCat(start, info.st_size, ":", FileStamp::Of(info).modified);
}

absl::StatusOr<std::string> Digests::OfFile(const std::string& folder,
                                            std::string_view name,
                                            const struct stat& info,
                                            TextSearch* search,
                                            const GiveUp& give_up) {
  bool was_read = false;
  const auto read = [&] {
    was_read = true;
    return ReadAndDigest(JoinPath(folder, name), info, search, give_up);
  };
  // A time that is further ahead comes from a wrong clock.
  while (info.st_size >= kWorthWaitingBytes && !IsSettled(info) &&
         TimeToSettle(info) <= absl::FromChrono(FileStamp::kTick)) {
    absl::SleepFor(absl::Milliseconds(2));
  }
  if (!IsSettled(info)) return read();
  absl::StatusOr<std::string> digest = memo_.Get(
      {folder, name, VersionOf(info), static_cast<uint64_t>(info.st_size)},
      read, give_up);
  return search != nullptr && !was_read ? read() : digest;
}

}  // namespace penstock::runner::internal
