#include "penstock/runtime/runner/storage/connection.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "penstock/sdk/base/full_disk.h"
#include "penstock/sdk/base/status.h"
#include "sqlite3.h"

namespace penstock::runner::internal {
namespace {

constexpr int kBusyMilliseconds = 60'000;
constexpr int kOpenFlags =
    SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;

constexpr int64_t kCommitsBetweenWrites = 128;

// Lets the disk take the log while tasks run, so that closing the store has
// little left to wait for. SQLite holds no lock on this file, so it is safe to
// close it. A failure here is met again, and reported, when SQLite syncs it.
void StartWriting(const std::string& log) {
  const int file = open(log.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
  close(file);
}

// SQLite would take a null pointer for NULL, and not for an empty value.
const char* NotNull(std::string_view bytes) {
  return bytes.empty() ? "" : bytes.data();
}

}  // namespace

int64_t SqlRow::Integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view SqlRow::Bytes(int column) const {
  const void* data = sqlite3_column_blob(statement_, column);
  return {static_cast<const char*>(data),
          static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
}

absl::Status Connection::Connect(std::string_view parameters) {
  const std::lock_guard lock(mutex_);
  Disconnect();
  const std::string uri = absl::StrCat(
      "file://",
      absl::StrReplaceAll(file_, {{"%", "%25"}, {"?", "%3f"}, {"#", "%23"}}),
      "?", parameters);
  if (sqlite3_open_v2(uri.c_str(), &handle_, kOpenFlags, nullptr) != SQLITE_OK)
    return Failure(handle_);
  sqlite3_busy_timeout(handle_, kBusyMilliseconds);
  if (sqlite3_db_readonly(handle_, "main") == 1) {
    sqlite3_db_config(handle_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  }
  return absl::OkStatus();
}

void Connection::Disconnect() {
  const std::lock_guard lock(mutex_);
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  statements_.clear();
  sqlite3_close(std::exchange(handle_, nullptr));
  ++epoch_;
}

absl::Status Connection::MoveToMemory() {
  const std::lock_guard lock(mutex_);
  sqlite3* copy = nullptr;
  const absl::Cleanup close_copy = [&] { sqlite3_close(copy); };
  if (sqlite3_open_v2(":memory:", &copy, kOpenFlags, nullptr) != SQLITE_OK)
    return Failure(copy);
  sqlite3_backup* const backup =
      sqlite3_backup_init(copy, "main", handle_, "main");
  if (backup == nullptr) return Failure(copy);
  const int code = sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK || code != SQLITE_DONE)
    return Failure(copy);
  Disconnect();
  handle_ = std::exchange(copy, nullptr);
  return absl::OkStatus();
}

absl::StatusOr<std::string> Connection::Image() {
  const std::lock_guard lock(mutex_);
  sqlite3_int64 size = 0;
  void* const bytes = sqlite3_serialize(handle_, "main", &size, 0);
  if (bytes == nullptr) return Failure(handle_);
  const absl::Cleanup free_bytes = [bytes] { sqlite3_free(bytes); };
  return std::string(static_cast<const char*>(bytes),
                     static_cast<size_t>(size));
}

absl::Status Connection::Query(std::string_view sql, Arguments arguments,
                               absl::FunctionRef<void(const SqlRow&)> visit) {
  const std::lock_guard lock(mutex_);
  // The statement is taken out while it runs, since `visit` may run the same
  // statement.
  const auto found = statements_.find(sql);
  sqlite3_stmt* statement = nullptr;
  if (found != statements_.end())
    statement = std::exchange(found->second, nullptr);
  if (statement == nullptr &&
      sqlite3_prepare_v2(handle_, sql.data(), static_cast<int>(sql.size()),
                         &statement, nullptr) != SQLITE_OK) {
    return Failure(handle_);
  }
  const absl::Cleanup put_back = [&] {
    sqlite3_reset(statement);
    sqlite3_stmt*& place = found != statements_.end()
                               ? found->second
                               : statements_[std::string(sql)];
    sqlite3_finalize(std::exchange(place, statement));
  };

  int index = 0;
  for (const auto& argument : arguments) {
    int code = SQLITE_OK;
    if (const auto* number = std::get_if<int64_t>(&argument)) {
      code = sqlite3_bind_int64(statement, ++index, *number);
    } else if (const auto* text = std::get_if<std::string_view>(&argument)) {
      code = sqlite3_bind_text64(statement, ++index, NotNull(*text),
                                 text->size(), SQLITE_STATIC, SQLITE_UTF8);
    } else {
      const std::string_view bytes = std::get<Blob>(argument).bytes;
      code = sqlite3_bind_blob64(statement, ++index, NotNull(bytes),
                                 bytes.size(), SQLITE_STATIC);
    }
    if (code != SQLITE_OK) return Failure(handle_);
  }
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement)) == SQLITE_ROW)
    visit(SqlRow(statement));
  return code == SQLITE_DONE ? absl::OkStatus() : Failure(handle_);
}

absl::Status Connection::Execute(std::string_view sql, Arguments arguments) {
  return Query(sql, arguments, [](const SqlRow&) {});
}

absl::StatusOr<int64_t> Connection::Number(std::string_view sql,
                                           Arguments arguments) {
  int64_t number = 0;
  PENSTOCK_RETURN_IF_ERROR(Query(
      sql, arguments, [&](const SqlRow& row) { number = row.Integer(0); }));
  return number;
}

absl::StatusOr<int64_t> Connection::Insert(std::string_view sql,
                                           Arguments arguments) {
  const std::lock_guard lock(mutex_);
  PENSTOCK_RETURN_IF_ERROR(Execute(sql, arguments));
  return sqlite3_last_insert_rowid(handle_);
}

absl::Status Connection::Script(const std::string& sql) {
  const std::lock_guard lock(mutex_);
  return sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr) ==
                 SQLITE_OK
             ? absl::OkStatus()
             : Failure(handle_);
}

absl::Status Connection::Transact(absl::FunctionRef<absl::Status()> body) {
  const std::lock_guard lock(mutex_);
  PENSTOCK_RETURN_IF_ERROR(Execute("BEGIN IMMEDIATE"));
  absl::Status status =
      Query("PRAGMA data_version", {}, [&](const SqlRow& row) {
        if (std::exchange(data_version_, row.Integer(0)) != row.Integer(0))
          ++epoch_;
      });
  if (status.ok()) status = body();
  if (status.ok()) status = Execute("COMMIT");
  if (++commits_ % kCommitsBetweenWrites == 0) StartWriting(file_ + "-wal");
  if (!status.ok()) {
    // After some errors SQLite has rolled back already, and this fails.
    Execute("ROLLBACK").IgnoreError();
    ++epoch_;
  }
  return status;
}

absl::Status Connection::Failure(sqlite3* handle) const {
  std::string message = absl::StrCat("cannot use the run store ", file_, ": ",
                                     sqlite3_errmsg(handle));
  const int code = sqlite3_errcode(handle);
  bool is_full = code == SQLITE_FULL;
  if (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) {
    const int cause = sqlite3_system_errno(handle);
    if (cause != 0) absl::StrAppend(&message, " (", std::strerror(cause), ")");
    is_full = cause == ENOSPC || cause == EDQUOT ||
              penstock::internal::IsOnFullDisk(file_);
  }
  return is_full ? absl::ResourceExhaustedError(message)
                 : absl::UnavailableError(message);
}

}  // namespace penstock::runner::internal
