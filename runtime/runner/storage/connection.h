// A connection to one SQLite database.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_CONNECTION_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_CONNECTION_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

struct sqlite3;
struct sqlite3_stmt;

namespace penstock::runner::internal {

// Valid during the call that receives it.
class SqlRow {
 public:
  explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t Integer(int column) const;
  std::string_view Bytes(int column) const;

 private:
  sqlite3_stmt* statement_;
};

// Thread-safe: a thread has the connection to itself for a query, or for a
// whole transaction. A call that lacks room on the disk fails with
// ResourceExhausted.
class Connection {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using Arguments =
      std::initializer_list<std::variant<int64_t, std::string_view, Blob>>;

  explicit Connection(std::string file) : file_(std::move(file)) {}
  ~Connection() { Disconnect(); }

  const std::string& file() const { return file_; }

  // `parameters` are those of a SQLite URI, such as "mode=ro".
  absl::Status Connect(std::string_view parameters);
  void Disconnect();

  // Goes on with a copy in memory, and lets go of the file.
  absl::Status MoveToMemory();
  // Returns the bytes of a file that would hold the database.
  absl::StatusOr<std::string> Image();

  // `sql` is one statement, and is prepared once. `visit` may run others, which
  // see the same state of the database.
  absl::Status Query(std::string_view sql, Arguments arguments,
                     absl::FunctionRef<void(const SqlRow&)> visit);
  absl::Status Execute(std::string_view sql, Arguments arguments = {});
  // Returns the first column of the last row, or 0 if there is no row.
  absl::StatusOr<int64_t> Number(std::string_view sql,
                                 Arguments arguments = {});
  // Returns the id of the row that `sql` inserts.
  absl::StatusOr<int64_t> Insert(std::string_view sql, Arguments arguments);
  // Runs any number of statements.
  absl::Status Script(const std::string& sql);

  // Keeps all that `body` writes, or on failure none. Others cannot write
  // meanwhile, so it must be quick.
  absl::Status Transact(absl::FunctionRef<absl::Status()> body);

  // Call it in a transaction. If it is the same as in an earlier one, no other
  // connection has written since, and nothing was rolled back.
  int64_t epoch() const { return epoch_; }

 private:
  absl::Status Failure(sqlite3* handle) const;

  const std::string file_;
  std::recursive_mutex mutex_;
  sqlite3* handle_ = nullptr;
  std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
  int64_t data_version_ = 0;
  int64_t epoch_ = 0;
  int64_t commits_ = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_CONNECTION_H_
