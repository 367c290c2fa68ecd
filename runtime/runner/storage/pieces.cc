#include "penstock/runtime/runner/storage/pieces.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "penstock/sdk/base/digest.h"
#include "penstock/sdk/base/status.h"

namespace penstock::runner::internal {
namespace {

using ::penstock::internal::Digest;
using ::penstock::internal::ShortDigest;

// The folded form is a checksum of the rest, a digit that says how many times
// the bytes were cut, and then the bytes or the ids.
constexpr size_t kChecksumBytes = 16;
constexpr size_t kMaxUncutBytes = 1024;
constexpr size_t kMinPieceBytes = 256;
constexpr size_t kMaxPieceBytes = 4096;
constexpr size_t kMaxKnownPieces = 1 << 17;

// A scrambled number for each value of a byte.
constexpr std::array<uint64_t, 256> kGears = [] {
  std::array<uint64_t, 256> gears = {};
  uint64_t state = 1;
  for (uint64_t& gear : gears) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    gear = state ^ (state >> 29);
  }
  return gears;
}();

// The hash depends on the last 64 bytes only. A piece ends where the hash
// starts with a zero byte.
size_t FirstPieceSize(std::string_view bytes) {
  const size_t end = std::min(bytes.size(), kMaxPieceBytes);
  uint64_t hash = 0;
  for (size_t at = kMinPieceBytes - 64; at < end; ++at) {
    hash = (hash << 1) + kGears[static_cast<uint8_t>(bytes[at])];
    if (at >= kMinPieceBytes && hash >> 56 == 0) return at + 1;
  }
  return end;
}

// An id has 7 bits in a byte, the lowest first. The top bit says "more".
void AppendId(int64_t id, std::string& ids) {
  for (; id >= 0x80; id >>= 7) ids += static_cast<char>(id | 0x80);
  ids += static_cast<char>(id);
}

std::vector<int64_t> ParseIds(std::string_view bytes) {
  std::vector<int64_t> ids;
  uint64_t id = 0;
  unsigned shift = 0;
  for (const char byte : bytes) {
    id |= static_cast<uint64_t>(byte & 0x7f) << (shift % 64);
    shift += 7;
    if ((byte & 0x80) != 0) continue;
    ids.push_back(static_cast<int64_t>(std::exchange(id, 0)));
    shift = 0;
  }
  return ids;
}

struct Folded {
  int cuts = 0;
  std::string bytes;
};

absl::StatusOr<Folded> ParseFolded(std::string_view folded) {
  if (folded.size() <= kChecksumBytes ||
      !folded.starts_with(ShortDigest(folded.substr(kChecksumBytes)))) {
    return absl::DataLossError("a row has the wrong checksum");
  }
  return Folded{folded[kChecksumBytes] - '0',
                std::string(folded.substr(kChecksumBytes + 1))};
}

}  // namespace

absl::StatusOr<std::string> Pieces::Fold(std::string_view bytes) {
  char cuts = '0';
  std::string level;
  for (; bytes.size() > kMaxUncutBytes; ++cuts) {
    std::string ids;
    while (!bytes.empty()) {
      const size_t size = FirstPieceSize(bytes);
      PENSTOCK_RETURN_IF_ERROR(Put(bytes.substr(0, size), ids));
      bytes.remove_prefix(size);
    }
    level = std::move(ids);
    bytes = level;
  }
  const std::string rest = cuts + std::string(bytes);
  return ShortDigest(rest) + rest;
}

absl::StatusOr<std::string> Pieces::Unfold(std::string_view folded) {
  PENSTOCK_ASSIGN_OR_RETURN(Folded level, ParseFolded(folded));
  for (; level.cuts > 0; --level.cuts) {
    PENSTOCK_ASSIGN_OR_RETURN(const auto pieces, Get(level.bytes));
    level.bytes = absl::StrJoin(pieces, "");
  }
  return std::move(level.bytes);
}

absl::StatusOr<std::string> Pieces::FoldList(
    const std::vector<std::string>& items) {
  std::string ids;
  for (const std::string& item : items)
    PENSTOCK_RETURN_IF_ERROR(Put(item, ids));
  return Fold(ids);
}

absl::StatusOr<std::vector<std::string>> Pieces::UnfoldList(
    std::string_view folded) {
  PENSTOCK_ASSIGN_OR_RETURN(const std::string ids, Unfold(folded));
  return Get(ids);
}

absl::Status Pieces::Mark(std::string_view folded, Ids& used) {
  PENSTOCK_ASSIGN_OR_RETURN(Folded level, ParseFolded(folded));
  for (; level.cuts > 0; --level.cuts) {
    for (const int64_t id : ParseIds(level.bytes)) used.insert(id);
    if (level.cuts == 1) break;
    PENSTOCK_ASSIGN_OR_RETURN(const auto pieces, Get(level.bytes));
    level.bytes = absl::StrJoin(pieces, "");
  }
  return absl::OkStatus();
}

absl::Status Pieces::MarkList(std::string_view folded, Ids& used) {
  PENSTOCK_RETURN_IF_ERROR(Mark(folded, used));
  PENSTOCK_ASSIGN_OR_RETURN(const std::string ids, Unfold(folded));
  for (const int64_t id : ParseIds(ids)) used.insert(id);
  return absl::OkStatus();
}

absl::Status Pieces::DeleteAllBut(const Ids& used) {
  known_.clear();
  std::vector<int64_t> unused;
  PENSTOCK_RETURN_IF_ERROR(
      connection_.Query("SELECT id FROM pieces", {}, [&](const SqlRow& row) {
        if (!used.contains(row.Integer(0))) unused.push_back(row.Integer(0));
      }));
  for (const int64_t id : unused) {
    PENSTOCK_RETURN_IF_ERROR(
        connection_.Execute("DELETE FROM pieces WHERE id = ?", {id}));
  }
  return absl::OkStatus();
}

absl::Status Pieces::Put(std::string_view piece, std::string& ids) {
  if (epoch_ != connection_.epoch() || known_.size() >= kMaxKnownPieces) {
    known_.clear();
    epoch_ = connection_.epoch();
  }
  const std::string digest = Digest(piece);
  auto found = known_.find(digest);
  if (found == known_.end()) {
    int64_t id = 0;
    bool is_whole = false;
    PENSTOCK_RETURN_IF_ERROR(
        connection_.Query("SELECT id, bytes FROM pieces WHERE digest = ?",
                          {digest}, [&](const SqlRow& row) {
                            id = row.Integer(0);
                            is_whole = row.Bytes(1) == piece;
                          }));
    if (!is_whole) {
      // A damaged piece is mended, so that it does not spoil new rows.
      PENSTOCK_ASSIGN_OR_RETURN(
          id,
          connection_.Insert("REPLACE INTO pieces VALUES (nullif(?, 0), ?, ?)",
                             {id, digest, Connection::Blob{piece}}));
    }
    found = known_.emplace(digest, id).first;
  }
  AppendId(found->second, ids);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> Pieces::Get(std::string_view ids) {
  std::vector<std::string> pieces;
  for (const int64_t id : ParseIds(ids)) {
    bool is_whole = false;
    PENSTOCK_RETURN_IF_ERROR(connection_.Query(
        "SELECT digest, bytes FROM pieces WHERE id = ?", {id},
        [&](const SqlRow& row) {
          is_whole = Digest(pieces.emplace_back(row.Bytes(1))) == row.Bytes(0);
        }));
    if (!is_whole)
      return absl::DataLossError(absl::StrCat("piece ", id, " is damaged"));
  }
  return pieces;
}

}  // namespace penstock::runner::internal
