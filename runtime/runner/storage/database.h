// The SQLite file of a root. docs/internals/formats.md has the format.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_DATABASE_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_DATABASE_H_

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/storage/connection.h"
#include "penstock/runtime/runner/storage/pieces.h"
#include "penstock/runtime/runner/storage/root_paths.h"

namespace penstock::runner::internal {

class Database : public Connection {
 public:
  enum class IfMissing { kFail, kCreate };

  // `root` is absolute. Fails as Store::Open() does. kFail opens the store for
  // reading, which needs neither the right to write nor room on the disk.
  // kCreate opens it for writing, and upgrades one of an earlier format.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::string& root,
                                                        IfMissing if_missing);

  // Opens a copy in memory, in today's format, which may be changed. No other
  // process can open the store while the copy lives.
  static absl::StatusOr<std::unique_ptr<Database>> OpenCopy(
      const std::string& root);
  ~Database();

  // Puts a copy in place of the store, which works on a full disk too. Returns
  // false, having done nothing, if another process has the store open.
  absl::StatusOr<bool> SaveCopy();

  const std::string& root() const { return root_; }
  std::string RunFolder(std::string_view id) const;

  // It is below kFormat only in a store that is open for reading.
  int64_t format() const { return format_; }
  // Whether the file itself is open, and not only to be read.
  bool is_writable() const { return is_writable_; }
  const RootPaths& paths() const { return paths_; }
  Pieces& pieces() { return pieces_; }

  // Where the root was when format 1 recorded a run that started in `folder`.
  std::string FormerRoot(const std::string& folder) const;

 private:
  explicit Database(const std::string& root);

  absl::Status LockRoot();

  absl::Status ConnectToWrite();
  absl::Status ConnectToRead();
  absl::Status ConnectWithoutWriting();
  absl::Status ReadFormat();
  absl::Status MakeCurrent();

  const std::string root_;
  RootPaths paths_;
  Pieces pieces_;
  int64_t format_ = 0;
  bool was_upgraded_ = false;
  bool is_writable_ = false;
  std::set<std::string> former_roots_;
  // The root is locked while a process opens the store. The folder of runs has
  // a shared lock from each process that has the store open.
  int root_lock_ = -1;
  int runs_lock_ = -1;
  // Whether no other process had the store open when the copy was made.
  bool is_alone_ = false;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_DATABASE_H_
