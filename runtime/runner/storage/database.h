// The SQLite file of a root, and its tables. docs/running.md has the format.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_DATABASE_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_DATABASE_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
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

// One connection, for one thread at a time.
class Database {
 public:
  enum class IfMissing { kFail, kCreate };
  struct Blob {
    std::string_view bytes;
  };
  using Arguments =
      std::initializer_list<std::variant<int64_t, std::string_view, Blob>>;

  // `root` is absolute. Fails as Store::Open() does.
  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::string& root,
                                                        IfMissing if_missing);
  ~Database();

  std::string RunFolder(std::string_view id) const;

  // `sql` is one statement, and is prepared once. `visit` may run others. It
  // may throw what the JSON library does, which means that the row is damaged.
  absl::Status Query(std::string_view sql, Arguments arguments,
                     absl::FunctionRef<void(const SqlRow&)> visit);
  absl::Status Execute(std::string_view sql, Arguments arguments = {});

  // Keeps all that `body` writes, or on failure none. Others cannot write
  // meanwhile, so it must be quick.
  absl::Status Transact(absl::FunctionRef<absl::Status()> body);

 private:
  explicit Database(const std::string& root);

  absl::Status Prepare(IfMissing if_missing);
  absl::Status Failure() const;

  const std::string root_;
  const std::string path_;
  sqlite3* connection_ = nullptr;
  std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_DATABASE_H_
