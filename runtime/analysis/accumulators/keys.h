// Compact storage for many short strings, and a hash table over it.

#ifndef PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_KEYS_H_
#define PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_KEYS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "penstock/runtime/analysis/frame.h"
#include "penstock/runtime/analysis/graph/cells.h"
#include "penstock/runtime/analysis/graph/encoding.h"
#include "penstock/runtime/analysis/types.h"

namespace penstock::analysis::internal::analyzers {

// An integer is stored as its 8 bytes.
inline std::string_view BytesOf(const int64_t& integer) {
  return {reinterpret_cast<const char*>(&integer), sizeof integer};
}

// A list of keys and their hashes. A key's id is its position, from 0. A key of
// up to 8 bytes fits in its 16-byte entry, and a longer one also takes room in
// a shared buffer.
class KeyList {
 public:
  size_t size() const { return keys_.size(); }

  // The result is valid until the list changes.
  std::string_view Text(size_t id) const {
    const Key& key = keys_[id];
    if (key.place <= kShort)
      return {reinterpret_cast<const char*>(&key.head), key.place};
    const size_t index = key.place - kShort;
    return {text_.data() + ends_[index - 1], ends_[index] - ends_[index - 1]};
  }
  int64_t Integer(size_t id) const {
    return static_cast<int64_t>(keys_[id].head);
  }
  // Returns a key's first 8 bytes as a number to sort by. Two keys whose
  // prefixes differ are in the same order as their prefixes.
  uint64_t Prefix(size_t id) const { return __builtin_bswap64(keys_[id].head); }
  void Prefetch(size_t id) const { __builtin_prefetch(&keys_[id]); }
  // Adds the key to an array of text or of integers.
  void CopyTo(size_t id, Array& array) const;

  void Add(std::string_view text);
  void Add(const KeyList& from, size_t id);
  // These add each of a batch, which is quicker. A null gives some key.
  void AddEach(const Cells& cells, Kind kind);
  void AddEach(const std::string_view* dictionary,
               std::span<const uint32_t> codes);
  void Reserve(size_t keys);
  void Clear();

  void Save(Encoder& out) const;
  void Load(Decoder& in);

 private:
  friend class KeyListIndex;

  static constexpr uint32_t kShort = 8;

  struct Key {
    // The first bytes, padded with zeros.
    uint64_t head;
    uint32_t hash;
    // The size of a short key, or kShort plus an index into `ends_`.
    uint32_t place;
  };

  Key KeyOf(std::string_view text);
  template <typename TextAt>
  void AddEach(size_t count, TextAt text_at);
  uint32_t Store(std::string_view long_text);

  std::vector<Key> keys_;
  std::string text_;
  std::vector<size_t> ends_ = {0};
};

// A growing hash table that one thread uses to keep a KeyList free of repeats.
// The caller owns the list. Keys that it already has are indexed on first use.
class KeyListIndex {
 public:
  // Sets `ids` to where `list` has the keys of `from`, from `first` on. Those
  // that it lacks are added.
  absl::Status Insert(const KeyList& from, size_t first,
                      std::span<uint32_t> ids, KeyList& list);

 private:
  void Reserve(size_t keys, const KeyList& list);
  void InsertGroup(const KeyList& from, size_t first, std::span<uint32_t> ids,
                   KeyList& list);

  // The table uses linear probing, has 2^n slots and is at most half full. A
  // free slot is 0. Any other holds an id plus 1 in its low n bits, and the
  // high bits of that key's hash in the rest.
  std::vector<uint32_t> slots_;
};

}  // namespace penstock::analysis::internal::analyzers

#endif  // PENSTOCK_RUNTIME_ANALYSIS_ACCUMULATORS_KEYS_H_
