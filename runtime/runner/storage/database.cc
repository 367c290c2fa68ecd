#include "penstock/runtime/runner/storage/database.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "penstock/sdk/base/status.h"
#include "sqlite3.h"

namespace penstock::runner::internal {
namespace {

constexpr int kFormatVersion = 1;
constexpr int kBusyMilliseconds = 60'000;

constexpr char kTables[] = R"(
  CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    starts INTEGER NOT NULL,
    deleted INTEGER NOT NULL DEFAULT 0,
    info BLOB NOT NULL);
  CREATE TABLE tasks (
    run INTEGER NOT NULL,
    path TEXT NOT NULL,
    record BLOB NOT NULL,
    UNIQUE (run, path));
  CREATE TABLE results (
    run INTEGER NOT NULL,
    path TEXT NOT NULL,
    key TEXT NOT NULL,
    result BLOB NOT NULL,
    UNIQUE (path, run));
  CREATE INDEX results_by_key ON results (key, run);
  CREATE TABLE digests (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL) WITHOUT ROWID;
)";

absl::Status NoRuns(const std::string& root) {
  return absl::NotFoundError("no runs are kept in " + root);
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

Database::Database(const std::string& root)
    : root_(root), path_(std::filesystem::path(root) / "penstock.db") {}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

absl::StatusOr<std::unique_ptr<Database>> Database::Open(
    const std::string& root, IfMissing if_missing) {
  std::unique_ptr<Database> database(new Database(root));
  if (if_missing == IfMissing::kCreate) {
    std::error_code error;
    std::filesystem::create_directories(database->RunFolder(""), error);
    if (error)
      return absl::ErrnoToStatus(error.value(),
                                 "cannot create " + database->RunFolder(""));
  } else if (access(database->path_.c_str(), F_OK) != 0 &&
             (errno == ENOENT || errno == ENOTDIR)) {
    return NoRuns(root);
  }
  // SQLite does not wait for another process that is turning its log on.
  const int folder = open(root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const absl::Cleanup unlock = [folder] { close(folder); };
  if (folder < 0 || TEMP_FAILURE_RETRY(flock(folder, LOCK_EX)) != 0) {
    return absl::ErrnoToStatus(errno, "cannot lock " + root);
  }
  PENSTOCK_RETURN_IF_ERROR(database->Prepare(if_missing));
  return database;
}

absl::Status Database::Prepare(IfMissing if_missing) {
  if (sqlite3_open_v2(
          path_.c_str(), &connection_,
          SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
          nullptr) != SQLITE_OK) {
    return Failure();
  }
  sqlite3_busy_timeout(connection_, kBusyMilliseconds);
  int64_t version = 0;
  PENSTOCK_RETURN_IF_ERROR(
      Query("PRAGMA user_version", {},
            [&](const SqlRow& row) { version = row.Integer(0); }));
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(absl::StrCat(
        path_, " has format ", version, ", and this Penstock reads format ",
        kFormatVersion, "; use a later Penstock, or another --root"));
  }
  if (version == 0) {
    if (if_missing == IfMissing::kFail) return NoRuns(root_);
    const std::string script = absl::StrCat(
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE;",
        kTables, "PRAGMA user_version = ", kFormatVersion, "; COMMIT;");
    if (sqlite3_exec(connection_, script.c_str(), nullptr, nullptr, nullptr) !=
        SQLITE_OK)
      return Failure();
  }
  // A power cut may lose the last commits, but does not damage the file.
  return Execute("PRAGMA synchronous = NORMAL");
}

std::string Database::RunFolder(std::string_view id) const {
  return std::filesystem::path(root_) / "runs" / id;
}

absl::Status Database::Query(std::string_view sql, Arguments arguments,
                             absl::FunctionRef<void(const SqlRow&)> visit) {
  // Taken out while it runs, since `visit` may run the same statement.
  const auto found = statements_.find(sql);
  sqlite3_stmt* statement = nullptr;
  if (found != statements_.end())
    statement = std::exchange(found->second, nullptr);
  if (statement == nullptr &&
      sqlite3_prepare_v2(connection_, sql.data(), static_cast<int>(sql.size()),
                         &statement, nullptr) != SQLITE_OK) {
    return Failure();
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
      code = sqlite3_bind_text64(statement, ++index, text->data(), text->size(),
                                 SQLITE_STATIC, SQLITE_UTF8);
    } else {
      const std::string_view bytes = std::get<Blob>(argument).bytes;
      code = sqlite3_bind_blob64(statement, ++index, bytes.data(), bytes.size(),
                                 SQLITE_STATIC);
    }
    if (code != SQLITE_OK) return Failure();
  }
  int code = SQLITE_OK;
  try {
    while ((code = sqlite3_step(statement)) == SQLITE_ROW)
      visit(SqlRow(statement));
  } catch (const nlohmann::json::exception& error) {
    return absl::DataLossError(
        absl::StrCat(path_, " has a damaged record: ", error.what()));
  }
  return code == SQLITE_DONE ? absl::OkStatus() : Failure();
}

absl::Status Database::Execute(std::string_view sql, Arguments arguments) {
  return Query(sql, arguments, [](const SqlRow&) {});
}

absl::Status Database::Transact(absl::FunctionRef<absl::Status()> body) {
  PENSTOCK_RETURN_IF_ERROR(Execute("BEGIN IMMEDIATE"));
  absl::Status status = body();
  if (status.ok()) status = Execute("COMMIT");
  // After some errors SQLite has rolled back already, and this fails.
  if (!status.ok()) Execute("ROLLBACK").IgnoreError();
  return status;
}

absl::Status Database::Failure() const {
  std::string message = absl::StrCat("cannot use the run store ", path_, ": ",
                                     sqlite3_errmsg(connection_));
  const int code = sqlite3_errcode(connection_);
  const int cause = sqlite3_system_errno(connection_);
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause != 0) {
    absl::StrAppend(&message, " (", std::strerror(cause), ")");
  }
  return absl::UnavailableError(message);
}

}  // namespace penstock::runner::internal
