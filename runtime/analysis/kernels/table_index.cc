#include "penstock/runtime/analysis/kernels/table_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>

#include "absl/hash/hash.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/kernels/same_key.h"

namespace penstock::analysis::internal {
namespace {

// This many keys are searched for together, so their cache misses overlap.
constexpr size_t kGroup = 32;
// Fewer keys than this stay in the CPU's cache.
constexpr size_t kCachedKeys = 4096;

template <typename K>
K KeyOf(const Array& keys, size_t row) {
  if constexpr (std::is_same_v<K, int64_t>) {
    return keys.integers()[row];
  } else {
    return keys.Text(row);
  }
}

[[gnu::noinline]] uint64_t StableHash(std::string_view key) {
  return XXH3_64bits(key.data(), key.size());
}
uint64_t StableHash(int64_t key) {
  std::array<char, 20> digits;
  char* begin = digits.data();
  return StableHash(
      {begin, std::to_chars(begin, begin + digits.size(), key).ptr});
}

}  // namespace

bool TableIndex::CanIndex(const Array& keys) {
  return (keys.type() == Type{Kind::kText} ||
          keys.type() == Type{Kind::kInteger}) &&
         keys.size() <= kMaxKeys;
}

template <typename K>
inline TableIndex::Probe TableIndex::Start(K key) const {
  // Each process has its own seed, so that data cannot be chosen to collide.
  const uint64_t hash = absl::HashOf(key);
  return {(hash >> 32) * slots_.size() >> 32,
          static_cast<uint32_t>(hash) & ~entry_mask_};
}

inline void TableIndex::Advance(Probe& probe) const {
  if (++probe.slot == slots_.size()) probe.slot = 0;
}

// Stops at the next entry with the probe's tag, or at a free slot, giving 0.
inline uint32_t TableIndex::Candidate(Probe& probe) const {
  while (slots_[probe.slot] != 0 &&
         (slots_[probe.slot] & ~entry_mask_) != probe.tag)
    Advance(probe);
  return slots_[probe.slot] & entry_mask_;
}

// Stops at the entry of `key`, or at a free slot, giving 0.
template <typename K>
inline uint32_t TableIndex::Search(K key, Probe& probe) const {
  for (;; Advance(probe)) {
    const uint32_t entry = Candidate(probe);
    if (entry == 0 || SameKey(KeyOf<K>(keys_, entry - 1), key)) return entry;
  }
}

template <typename K>
inline int64_t TableIndex::IdOf(K key, uint32_t entry) const {
  if (entry != 0) return entry - 1;
  if (hash_buckets_ == 0) return missing_id_;
  return static_cast<int64_t>(keys_.size() + StableHash(key) % hash_buckets_);
}

template <typename K>
void TableIndex::Build() const {
  const size_t count = keys_.size();
  entry_mask_ = std::bit_ceil(count + 1) - 1;
  // Small tables are sparser: a second probe is a mispredicted branch.
  slots_.resize(std::max(2 * count, 8 * std::min(count, kCachedKeys)) + 1);
  std::array<Probe, kGroup> probes;
  for (size_t first = 0; first < count; first += kGroup) {
    const size_t size = std::min(kGroup, count - first);
    for (size_t i = 0; i < size; ++i) {
      probes[i] = Start(KeyOf<K>(keys_, first + i));
      __builtin_prefetch(&slots_[probes[i].slot]);
    }
    for (size_t i = 0; i < size; ++i) {
      if (Search(KeyOf<K>(keys_, first + i), probes[i]) == 0) {
        slots_[probes[i].slot] = probes[i].tag | (first + i + 1);
      }
    }
  }
}

template <typename K>
[[gnu::always_inline]] inline int64_t TableIndex::FindOne(K key) const {
  Probe probe = Start(key);
  return IdOf(key, Search(key, probe));
}

template <typename KeyAt>
void TableIndex::FindEach(size_t count, KeyAt key_at, int64_t* ids) const {
  using K = decltype(key_at(0));
  if (count == 1 || keys_.size() < kCachedKeys) {
    for (size_t i = 0; i < count; ++i) ids[i] = FindOne(key_at(i));
    return;
  }
  // A search reads a slot, then where the key is, then the key. Each is a loop
  // of its own, so that the cache misses of a group overlap.
  std::array<Probe, kGroup> probes;
  std::array<uint32_t, kGroup> rows;
  for (size_t first = 0; first < count; first += kGroup) {
    const size_t size = std::min(kGroup, count - first);
    for (size_t i = 0; i < size; ++i) {
      probes[i] = Start(key_at(first + i));
      __builtin_prefetch(&slots_[probes[i].slot]);
    }
    for (size_t i = 0; i < size; ++i)
      rows[i] = std::max(Candidate(probes[i]), 1U) - 1;
    for (size_t i = 0; i < size; ++i) {
      if constexpr (std::is_same_v<K, int64_t>) {
        __builtin_prefetch(&keys_.integers()[rows[i]]);
      } else {
        __builtin_prefetch(keys_.Text(rows[i]).data());
      }
    }
    for (size_t i = 0; i < size; ++i) {
      const K key = key_at(first + i);
      ids[first + i] = IdOf(key, Search(key, probes[i]));
    }
  }
}

void TableIndex::FindCoded(const Cells& cells, Memory& memory,
                           int64_t* ids) const {
  if (memory.dictionary_id != cells.dictionary_id) {
    memory.dictionary_id = cells.dictionary_id;
    memory.values_seen = 0;
    memory.has_entry_ids = false;
  }
  memory.values_seen += cells.size;
  // A few rows with a large dictionary do not pay for all of its entries.
  if (memory.values_seen < cells.dictionary_size / 16) {
    return FindEach(cells.size, [&](size_t i) { return cells.Text(i); }, ids);
  }
  auto* entry_ids = memory.entry_ids.Get<int64_t>(cells.dictionary_size);
  if (!memory.has_entry_ids) {
    Find({cells.dictionary_size, cells.dictionary_size, cells.data}, memory,
         entry_ids);
    memory.has_entry_ids = true;
  }
  const int32_t* codes = cells.codes;
  for (size_t i = 0, size = cells.size; i < size; ++i)
    ids[i] = entry_ids[codes[i]];
}

void TableIndex::BuildOnce() const {
  std::call_once(once_, [&] {
    keys_.type().kind == Kind::kText ? Build<std::string_view>()
                                     : Build<int64_t>();
    built_.store(true, std::memory_order_release);
  });
}

int64_t TableIndex::Find(const Register& key) const {
  if (!built_.load(std::memory_order_acquire)) [[unlikely]]
    BuildOnce();
  return keys_.type().kind == Kind::kText ? FindOne(key.Get<std::string_view>())
                                          : FindOne(key.Get<int64_t>());
}

void TableIndex::Find(const Cells& cells, Memory& memory, int64_t* ids) const {
  if (!built_.load(std::memory_order_acquire)) [[unlikely]]
    BuildOnce();
  if (keys_.type().kind != Kind::kText) {
    FindEach(
        cells.size,
        [keys = cells.values<int64_t>()](size_t i) { return keys[i]; }, ids);
  } else if (!cells.codes) {
    FindEach(
        cells.size,
        [keys = cells.values<std::string_view>()](size_t i) { return keys[i]; },
        ids);
  } else {
    FindCoded(cells, memory, ids);
  }
}

std::string QuoteKey(std::string_view key) {
  constexpr size_t kShown = 80;
  return absl::StrCat("\"", absl::Utf8SafeCEscape(key.substr(0, kShown)),
                      key.size() > kShown ? "\"..." : "\"");
}

std::string QuoteKey(const Array& keys, size_t row) {
  return keys.type().kind == Kind::kText ? QuoteKey(keys.Text(row))
                                         : absl::StrCat(keys.integers()[row]);
}

std::string QuoteKey(const Cells& keys, Kind kind, size_t index) {
  return kind == Kind::kText ? QuoteKey(keys.Text(index))
                             : absl::StrCat(keys.values<int64_t>()[index]);
}

}  // namespace penstock::analysis::internal
