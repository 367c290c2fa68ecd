#include "penstock/runtime/runner/storage/database.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/runner/storage/layout.h"
#include "penstock/runtime/runner/storage/moved_links.h"
#include "penstock/runtime/runner/storage/schema.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

// A power cut may lose the last commits, but does not damage the file. What is
// deleted is overwritten, and no record reaches a temporary file.
constexpr char kWriterSettings[] = R"(
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = ON;
  PRAGMA temp_store = MEMORY;
  PRAGMA wal_autocheckpoint = 16000;
)";

absl::Status NoRuns(const std::string& root) {
  return absl::NotFoundError("no runs are kept in " + root);
}

std::string WithoutLastSlash(std::string path) {
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

bool CanAccess(const std::string& path, int how) {
  return faccessat(AT_FDCWD, path.c_str(), how, AT_EACCESS) == 0;
}

int OpenFolder(const std::string& path) {
  return open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void Unlock(int& folder) {
  if (folder < 0) return;
  // A child that another thread is starting shares the descriptor for a moment.
  flock(folder, LOCK_UN);
  close(std::exchange(folder, -1));
}

// Writes over the blocks that the file has, and so needs no others.
absl::Status Overwrite(const std::string& path, std::string_view bytes,
                       const struct stat& like) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (fd < 0) return absl::ErrnoToStatus(errno, "cannot write " + path);
  const absl::Cleanup close_file = [fd] { close(fd); };
  const off_t size = std::ssize(bytes);
  if (const int error = posix_fallocate(fd, 0, size); error != 0)
    return absl::ErrnoToStatus(error, "cannot write " + path);
  while (!bytes.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) return absl::ErrnoToStatus(errno, "cannot write " + path);
    bytes.remove_prefix(static_cast<size_t>(count));
  }
  if (fchown(fd, like.st_uid, like.st_gid) == 0) fchmod(fd, like.st_mode);
  if (ftruncate(fd, size) != 0 || fsync(fd) != 0)
    return absl::ErrnoToStatus(errno, "cannot write " + path);
  return absl::OkStatus();
}

}  // namespace

Database::Database(const std::string& root)
    : Connection(std::filesystem::path(root) / kDatabaseFile),
      root_(WithoutLastSlash(root)),
      paths_(root_),
      pieces_(*this) {}

Database::~Database() {
  Disconnect();
  Unlock(runs_lock_);
  Unlock(root_lock_);
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(
    const std::string& root, IfMissing if_missing) {
  const bool writes = if_missing == IfMissing::kCreate;
  if (writes) PENSTOCK_RETURN_IF_ERROR(CreateRoot(WithoutLastSlash(root)));
  std::unique_ptr<Database> database(new Database(root));
  PENSTOCK_RETURN_IF_ERROR(database->LockRoot());
  PENSTOCK_RETURN_IF_ERROR(writes ? database->ConnectToWrite()
                                  : database->ConnectToRead());
  if (database->format_ == 0) return NoRuns(root);
  Unlock(database->root_lock_);
  return database;
}

absl::StatusOr<std::unique_ptr<Database>> Database::OpenCopy(
    const std::string& root) {
  std::unique_ptr<Database> database(new Database(root));
  PENSTOCK_RETURN_IF_ERROR(database->LockRoot());
  database->is_alone_ = flock(database->runs_lock_, LOCK_EX | LOCK_NB) == 0;
  PENSTOCK_RETURN_IF_ERROR(database->ConnectWithoutWriting());
  PENSTOCK_RETURN_IF_ERROR(database->MoveToMemory());
  PENSTOCK_RETURN_IF_ERROR(database->Script(kWriterSettings));
  PENSTOCK_RETURN_IF_ERROR(database->MakeCurrent());
  return database;
}

absl::StatusOr<bool> Database::SaveCopy() {
  if (!is_alone_) return false;
  if (was_upgraded_) PENSTOCK_RETURN_IF_ERROR(MakePrivate(root_));
  PENSTOCK_ASSIGN_OR_RETURN(const std::string image, Image());
  struct stat about = {};
  if (stat(file().c_str(), &about) != 0)
    return absl::ErrnoToStatus(errno, "cannot read " + file());
  const std::string draft = file() + "-draft";
  const std::string log = file() + "-wal";
  unlink((file() + "-shm").c_str());
  if (Overwrite(draft, image, about).ok()) {
    unlink(log.c_str());
    if (std::rename(draft.c_str(), file().c_str()) == 0) return true;
  }
  // There is no room for both. The log's blocks may be needed for its content.
  unlink(draft.c_str());
  std::error_code error;
  uintmax_t room =
      std::filesystem::space(root_, error).available + about.st_size;
  if (const uintmax_t size = std::filesystem::file_size(log, error); !error)
    room += size;
  if (room < image.size()) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the disk lacks ", image.size() - room, " bytes for ",
                     file(), "; free that much, or delete more runs at once"));
  }
  unlink(log.c_str());
  PENSTOCK_RETURN_IF_ERROR(Overwrite(file(), image, about));
  return true;
}

std::string Database::RunFolder(std::string_view id) const {
  return std::filesystem::path(root_) / kRunsFolder / id;
}

std::string Database::FormerRoot(const std::string& folder) const {
  for (const std::string& root : former_roots_) {
    if (root.starts_with(folder + "/")) return root;
  }
  return former_roots_.empty() ? root_ : *former_roots_.begin();
}

// SQLite does not wait for another process that is turning its log on.
absl::Status Database::LockRoot() {
  root_lock_ = OpenFolder(root_);
  if (root_lock_ < 0 && (errno == ENOENT || errno == ENOTDIR))
    return NoRuns(root_);
  if (root_lock_ < 0) return CannotEnter(errno, root_);
  if (TEMP_FAILURE_RETRY(flock(root_lock_, LOCK_EX)) != 0)
    return absl::ErrnoToStatus(errno, "cannot lock " + root_);
  runs_lock_ = OpenFolder(RunFolder(""));
  if (runs_lock_ >= 0) TEMP_FAILURE_RETRY(flock(runs_lock_, LOCK_SH));
  return absl::OkStatus();
}

absl::Status Database::ConnectToWrite() {
  PENSTOCK_RETURN_IF_ERROR(CreateDatabaseFile(root_));
  PENSTOCK_RETURN_IF_ERROR(Connect("mode=rw"));
  is_writable_ = true;
  PENSTOCK_RETURN_IF_ERROR(ReadFormat());
  const int64_t found = format_;
  // An empty store has nothing to lose, and is made sooner without waiting.
  // Each result changes a page in several tables, so small pages save writing.
  if (found == 0) {
    PENSTOCK_RETURN_IF_ERROR(
        Script("PRAGMA synchronous = OFF; PRAGMA page_size = 1024"));
  }
  PENSTOCK_RETURN_IF_ERROR(Script("PRAGMA journal_mode = WAL"));
  if (found != 0) PENSTOCK_RETURN_IF_ERROR(Script(kWriterSettings));
  if (found < kFormat) PENSTOCK_RETURN_IF_ERROR(MakePrivate(root_));
  PENSTOCK_RETURN_IF_ERROR(MakeCurrent());
  HideFromGit(root_);
  PENSTOCK_RETURN_IF_ERROR(MendMovedLinks(*this));
  return found == 0 ? Script(kWriterSettings) : absl::OkStatus();
}

absl::Status Database::ConnectToRead() {
  // Only a connection that can write removes SQLite's files when it closes.
  is_writable_ = CanAccess(root_, W_OK) && CanAccess(file(), W_OK) &&
                 Connect("mode=rw").ok() && ReadFormat().ok();
  return is_writable_ ? absl::OkStatus() : ConnectWithoutWriting();
}

absl::Status Database::ConnectWithoutWriting() {
  Disconnect();
  if (!CanAccess(file(), R_OK))
    return errno == ENOENT ? NoRuns(root_) : CannotEnter(errno, root_);
  const bool has_log = CanAccess(file() + "-wal", F_OK);
  // A run may be going on, and SQLite follows it through the log's index.
  if (has_log && CanAccess(file() + "-shm", F_OK) &&
      Connect("mode=ro&readonly_shm=1").ok() && ReadFormat().ok()) {
    return absl::OkStatus();
  }
  // Nothing has the store open, and nothing can open it while the root is
  // locked. In exclusive mode, SQLite keeps the log's index in memory.
  PENSTOCK_RETURN_IF_ERROR(
      Connect(has_log ? "mode=ro&vfs=unix-none" : "mode=ro&immutable=1"));
  PENSTOCK_RETURN_IF_ERROR(Script("PRAGMA locking_mode = EXCLUSIVE"));
  PENSTOCK_RETURN_IF_ERROR(ReadFormat());
  return MoveToMemory();
}

absl::Status Database::ReadFormat() {
  PENSTOCK_ASSIGN_OR_RETURN(format_, Number("PRAGMA user_version"));
  if (format_ > kFormat) {
    return absl::FailedPreconditionError(absl::StrCat(
        file(), " has format ", format_, ", and this Penstock reads format ",
        kFormat, "; use a later Penstock, or another --root"));
  }
  if (format_ == 1) {
    PENSTOCK_ASSIGN_OR_RETURN(former_roots_, RootsOfFormat1(*this));
    for (const std::string& root : former_roots_) paths_.AddFormer(root);
  }
  return absl::OkStatus();
}

absl::Status Database::MakeCurrent() {
  if (format_ == kFormat) return absl::OkStatus();
  PENSTOCK_RETURN_IF_ERROR(Transact([&] {
    return format_ == 0 ? CreateTables(*this) : UpgradeFormat1(*this);
  }));
  was_upgraded_ = format_ != 0;
  format_ = kFormat;
  paths_ = RootPaths(root_);
  return absl::OkStatus();
}

}  // namespace penstock::runner::internal
