// Finds the rows of keys in a table.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TABLE_INDEX_H_
#define PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TABLE_INDEX_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/internal/register.h"

namespace penstock::analysis::internal {

// A read-only hash table over the keys of a fitted table, which are an array of
// text or integers that must outlive it. It takes 8 bytes a key, and the first
// search builds it. Any number of threads may search at once.
class TableIndex {
 public:
  static constexpr size_t kMaxKeys = (size_t{1} << 31) - 1;

  // What one thread keeps between batches.
  struct Memory {
    uint64_t dictionary_id = 0;
    // How many values have come with the dictionary that has this id.
    size_t values_seen = 0;
    bool has_entry_ids = false;
    Block entry_ids;
  };

  // A key that is not in `keys` gets `missing_id` or, if there are
  // `hash_buckets`, one of that many ids after the last row.
  explicit TableIndex(const Array& keys, int64_t missing_id = -1,
                      int64_t hash_buckets = 0)
      : keys_(keys), missing_id_(missing_id), hash_buckets_(hash_buckets) {}

  static bool CanIndex(const Array& keys);

  // Gives an id for each value of `cells`, and some id for a null.
  void Find(const Cells& cells, Memory& memory, int64_t* ids) const;
  int64_t Find(const Register& key) const;

 private:
  // A place in `slots_`, and the bits of the hash that a slot holds.
  struct Probe {
    size_t slot;
    uint32_t tag;
  };

  void BuildOnce() const;
  template <typename K>
  void Build() const;
  template <typename K>
  Probe Start(K key) const;
  void Advance(Probe& probe) const;
  uint32_t Candidate(Probe& probe) const;
  template <typename K>
  uint32_t Search(K key, Probe& probe) const;
  template <typename K>
  int64_t IdOf(K key, uint32_t entry) const;
  template <typename K>
  int64_t FindOne(K key) const;
  template <typename KeyAt>
  void FindEach(size_t count, KeyAt key_at, int64_t* ids) const;
  void FindCoded(const Cells& cells, Memory& memory, int64_t* ids) const;

  const Array& keys_;
  int64_t missing_id_;
  int64_t hash_buckets_;

  mutable std::once_flag once_;
  // Says that `once_` has run, and is cheaper to test.
  mutable std::atomic<bool> built_ = false;
  // A free slot is 0. Any other holds an entry, which is a key's row plus 1, in
  // the bits of `entry_mask_`, and a tag from the key's hash in the rest.
  mutable std::vector<uint32_t> slots_;
  mutable uint32_t entry_mask_ = 0;
};

// A key as messages show it.
std::string QuoteKey(std::string_view key);
std::string QuoteKey(const Array& keys, size_t row);
std::string QuoteKey(const Cells& keys, Kind kind, size_t index);

}  // namespace penstock::analysis::internal

#endif  // PENSTOCK_RUNTIME_ANALYSIS_KERNELS_TABLE_INDEX_H_
