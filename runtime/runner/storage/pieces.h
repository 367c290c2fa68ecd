// Stores once the bytes that many rows share.
//
// Long bytes are cut where their content says so, which gives equal stretches
// equal pieces wherever they stand. A row then holds the ids of the pieces, and
// if that list is long, it is cut in the same way. For example, a command with
// a list of 1 MB becomes some 2,000 pieces, their ids become 8 more, and the
// row holds those 8 ids. The command of the next iteration, which differs in
// one index, adds only the piece around that index and the piece around its id.

#ifndef PENSTOCK_RUNTIME_RUNNER_STORAGE_PIECES_H_
#define PENSTOCK_RUNTIME_RUNNER_STORAGE_PIECES_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "penstock/runtime/runner/storage/connection.h"

namespace penstock::runner::internal {

// The table `pieces`. Write in a transaction, and read in the query that gave
// the row. Reading fails with DataLoss if the row or a piece is damaged.
class Pieces {
 public:
  using Ids = std::unordered_set<int64_t>;

  explicit Pieces(Connection& connection) : connection_(connection) {}

  // Fold() returns the short form that a row holds in place of `bytes`.
  absl::StatusOr<std::string> Fold(std::string_view bytes);
  absl::StatusOr<std::string> Unfold(std::string_view folded);

  // These do the same for a list, and make one piece of each item.
  absl::StatusOr<std::string> FoldList(const std::vector<std::string>& items);
  absl::StatusOr<std::vector<std::string>> UnfoldList(std::string_view folded);

  // These add to `used` the pieces that a row needs.
  absl::Status Mark(std::string_view folded, Ids& used);
  absl::Status MarkList(std::string_view folded, Ids& used);
  absl::Status DeleteAllBut(const Ids& used);

 private:
  // Stores a piece unless it is there, and appends its id to `ids`.
  absl::Status Put(std::string_view piece, std::string& ids);
  absl::StatusOr<std::vector<std::string>> Get(std::string_view ids);

  Connection& connection_;
  // The ids of pieces by digest, which hold while the epoch is `epoch_`.
  std::unordered_map<std::string, int64_t> known_;
  int64_t epoch_ = 0;
};

}  // namespace penstock::runner::internal

#endif  // PENSTOCK_RUNTIME_RUNNER_STORAGE_PIECES_H_
