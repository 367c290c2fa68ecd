#include "penstock/runtime/analysis/accumulators/keys.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "penstock/runtime/analysis/graph/large_vectors.h"

namespace penstock::analysis::internal::analyzers {
namespace {

constexpr size_t kMaxKeys = size_t{1} << 30;
// A key's slot is prefetched this many keys before it is looked up.
constexpr size_t kAhead = 16;
// This many keys are looked up together, so that their cache misses overlap.
constexpr size_t kKeyGroup = 128;

template <typename T>
uint64_t ReadAt(std::string_view text, size_t offset) {
  T value;
  std::memcpy(&value, text.data() + offset, sizeof value);
  return uint64_t{value} << (8 * offset);
}

// Returns the first 8 bytes of `text`, padded with zeros. It uses overlapping
// reads, since a copy of unknown size would be a call to memcpy.
uint64_t HeadOf(std::string_view text) {
  const size_t size = text.size();
  if (size >= 8) return ReadAt<uint64_t>(text, 0);
  if (size >= 4)
    return ReadAt<uint32_t>(text, 0) | ReadAt<uint32_t>(text, size - 4);
  if (size >= 2)
    return ReadAt<uint16_t>(text, 0) | ReadAt<uint16_t>(text, size - 2);
  return size == 1 ? ReadAt<uint8_t>(text, 0) : 0;
}

[[gnu::noinline]] uint32_t HashOfText(std::string_view text) {
  return static_cast<uint32_t>(XXH3_64bits(text.data(), text.size()));
}

// Each round spreads every bit over the two halves of a product.
uint32_t HashOfHead(uint64_t head) {
  for (const uint64_t odd : {0x9E37'79B9'7F4A'7C15U, 0xD6E8'FEB8'6659'FD93U}) {
    const auto product = static_cast<unsigned __int128>(head) * odd;
    head = static_cast<uint64_t>(product ^ (product >> 64));
  }
  return static_cast<uint32_t>(head);
}

}  // namespace

void KeyList::CopyTo(size_t id, Array& array) const {
  array.type().kind == Kind::kText ? array.AddText(Text(id))
                                   : array.AddInteger(Integer(id));
}

uint32_t KeyList::Store(std::string_view long_text) {
  text_.append(long_text);
  ends_.push_back(text_.size());
  return static_cast<uint32_t>(kShort + ends_.size() - 1);
}

[[gnu::always_inline]] inline KeyList::Key KeyList::KeyOf(
    std::string_view text) {
  const uint64_t head = HeadOf(text);
  if (text.size() > kShort) return {head, HashOfText(text), Store(text)};
  return {head, HashOfHead(head), static_cast<uint32_t>(text.size())};
}

void KeyList::Add(std::string_view text) { keys_.push_back(KeyOf(text)); }

template <typename TextAt>
void KeyList::AddEach(size_t count, TextAt text_at) {
  const size_t before = size();
  keys_.resize(before + count);
  Key* const keys = keys_.data() + before;
  for (size_t i = 0; i < count; ++i) keys[i] = KeyOf(text_at(i));
}

void KeyList::AddEach(const Cells& cells, Kind kind) {
  if (kind != Kind::kText) {
    return AddEach(cells.size, [cells](size_t i) {
      static constexpr int64_t kNull = 0;
      return BytesOf(cells.Has(i) ? cells.values<int64_t>()[i] : kNull);
    });
  }
  AddEach(cells.size, [cells](size_t i) {
    return cells.Has(i) ? cells.Text(i) : std::string_view("");
  });
}

void KeyList::AddEach(const std::string_view* dictionary,
                      std::span<const uint32_t> codes) {
  AddEach(codes.size(), [=](size_t i) { return dictionary[codes[i]]; });
}

void KeyList::Reserve(size_t keys) { ReserveLarge(keys_, keys); }

void KeyList::Add(const KeyList& from, size_t id) {
  Key& key = keys_.emplace_back(from.keys_[id]);
  if (key.place > kShort) key.place = Store(from.Text(id));
}

void KeyList::Clear() {
  keys_.clear();
  text_.clear();
  ends_.resize(1);
}

void KeyList::Save(Encoder& out) const {
  out.Put<uint64_t>(size());
  for (size_t id = 0; id < size(); ++id) out.Put(Text(id));
}

void KeyList::Load(Decoder& in) {
  const size_t count = in.GetCount(sizeof(uint64_t));
  keys_.reserve(count);
  for (size_t id = 0; id < count; ++id) Add(in.GetText());
}

void KeyListIndex::Reserve(size_t keys, const KeyList& list) {
  if (2 * keys <= slots_.size()) return;
  // The list has all the hashes, so the old slots can go first.
  slots_ = std::vector<uint32_t>();
  // A small table grows by more, since it is cheap to be sparse.
  constexpr size_t kSmall = 1 << 14;
  ResizeLarge(slots_, std::bit_ceil(2 * keys) * (keys <= kSmall ? 4 : 1));
  uint32_t* const slots = slots_.data();
  const auto mask = static_cast<uint32_t>(slots_.size() - 1);
  for (uint32_t id = 0; id < list.size(); ++id) {
    if (id + kAhead < list.size())
      __builtin_prefetch(&slots[list.keys_[id + kAhead].hash & mask]);
    const uint32_t hash = list.keys_[id].hash;
    uint32_t place = hash & mask;
    while (slots[place] != 0) place = (place + 1) & mask;
    slots[place] = (hash & ~mask) | (id + 1);
  }
}

absl::Status KeyListIndex::Insert(const KeyList& from, size_t first,
                                  std::span<uint32_t> ids, KeyList& list) {
  if (list.size() + ids.size() > kMaxKeys) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "there are too many distinct values: the limit is about ", kMaxKeys));
  }
  Reserve(list.size() + ids.size(), list);
  list.Reserve(list.size() + ids.size());
  for (size_t done = 0; done < ids.size(); done += kKeyGroup) {
    InsertGroup(from, first + done,
                ids.subspan(done, std::min(kKeyGroup, ids.size() - done)),
                list);
  }
  return absl::OkStatus();
}

// Whether a key is in its first two slots is hard to predict. So the short keys
// that are there get their ids first, without a branch, and the rest are
// searched for afterwards, when their slots are in the CPU's cache.
void KeyListIndex::InsertGroup(const KeyList& from, size_t first,
                               std::span<uint32_t> ids, KeyList& list) {
  uint32_t* const slots = slots_.data();
  const auto mask = static_cast<uint32_t>(slots_.size() - 1);
  const KeyList::Key* const wanted = from.keys_.data() + first;
  const KeyList::Key* const known = list.keys_.data();
  std::array<uint32_t, kKeyGroup> rest;
  size_t count = 0;
  if (list.size() == 0) {
    for (; count < ids.size(); ++count) rest[count] = count;
  } else {
    const size_t following = from.size() - first - ids.size();
    for (size_t i = 0; i < ids.size(); ++i) {
      if (i < following)
        __builtin_prefetch(&slots[wanted[ids.size() + i].hash & mask]);
      // A slot that is free, or has other bits of a hash, gives no valid id.
      const uint32_t hash = wanted[i].hash;
      const auto id_in = [&](uint32_t place) {
        return (slots[place & mask] ^ (hash & ~mask)) - 1;
      };
      const uint32_t id = std::min(id_in(hash), id_in(hash + 1));
      ids[i] = id & -static_cast<uint32_t>(id < mask);
      __builtin_prefetch(&known[ids[i]]);
    }
    for (size_t i = 0; i < ids.size(); ++i) {
      const KeyList::Key& key = wanted[i];
      const KeyList::Key& other = known[ids[i]];
      rest[count] = i;
      count += ((other.head ^ key.head) | (other.place ^ key.place) |
                (key.place > KeyList::kShort)) != 0;
    }
  }

  for (const uint32_t i : std::span(rest.data(), count)) {
    const KeyList::Key key = wanted[i];
    const auto holds = [&](uint32_t id) {
      const KeyList::Key& other = list.keys_[id];
      return other.head == key.head &&
             (key.place <= KeyList::kShort
                  ? other.place == key.place
                  : list.Text(id) == from.Text(first + i));
    };
    for (uint32_t place = key.hash & mask;; place = (place + 1) & mask) {
      const uint32_t slot = slots[place];
      if (slot == 0) {
        ids[i] = static_cast<uint32_t>(list.size());
        slots[place] = (key.hash & ~mask) | (ids[i] + 1);
        key.place <= KeyList::kShort ? list.keys_.push_back(key)
                                     : list.Add(from, first + i);
        break;
      }
      if (((slot ^ key.hash) & ~mask) == 0 && holds((slot & mask) - 1)) {
        ids[i] = (slot & mask) - 1;
        break;
      }
    }
  }
}

}  // namespace penstock::analysis::internal::analyzers
